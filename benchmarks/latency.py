"""From producing a post until its event is read back, at steady rates over 12 partitions; and the cost of idling."""

import time
from typing import Any

import numpy as np
import orjson
from confluent_kafka import Consumer, TopicPartition

from benchmarks.texts import distinct_posts, parser_with_data
from harness.rig import Rig, local_rig
from harness.worker import Worker

_WARM_SECONDS = 1


def at_rate(rig: Rig, worker: Worker, posts: list[Any], rate: int, seconds: int) -> tuple[np.ndarray, float]:
    """Each post's latency in ms, and the worker's share of a core. One thread both writes and reads."""
    records = [(post["id"].encode(), orjson.dumps(post)) for post in posts[: rate * seconds]]
    producer, topic = rig.producer(**{"linger.ms": 5 if rate > 1000 else 0}), rig.topic("posts")
    consumer = Consumer(rig.client | {"group.id": "latency", "enable.auto.commit": False, "fetch.wait.max.ms": 100})
    consumer.assign([TopicPartition(part.topic, part.partition, -1) for part in rig.partitions("enriched")])
    consumer.poll(1)
    sent: dict[bytes, float] = {}
    waits: list[float] = []
    cpu, started = worker.cpu_seconds(), time.monotonic()
    while len(waits) < len(records):
        now = time.monotonic()
        for key, value in records[len(sent) : int((now - started) * rate)]:
            sent[key] = now
            producer.produce(topic, value, key)
        producer.poll(0)
        events, now = consumer.consume(5000, 0.001), time.monotonic()
        waits += [now - sent[event.key()] for event in events]
    share = (worker.cpu_seconds() - cpu) / (time.monotonic() - started)
    consumer.close()
    return np.array(waits[rate * _WARM_SECONDS :]) * 1000, share


if __name__ == "__main__":
    posts = distinct_posts(parser_with_data(__doc__).parse_args().data, "tweets")
    with local_rig() as (_, rig):
        worker = rig.worker()
        for _ in range(3):  # For Kafka's JVM to compile its own hot paths
            at_rate(rig, worker, posts, 20_000, 5)
        for rate, seconds in ((100, 20), (1000, 10), (20_000, 5)):
            waits, share = at_rate(rig, worker, posts, rate, seconds)
            median, p99 = np.percentile(waits, [50, 99])
            print(f"{rate:>6,} posts/s: median {median:.1f} ms, p99 {p99:.1f} ms, {share:.0%} of a core")
        cpu = worker.cpu_seconds()
        time.sleep(20)
        print(f"Idle: {(worker.cpu_seconds() - cpu) / 20:.1%} of a core")
