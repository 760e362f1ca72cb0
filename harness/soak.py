"""A seeded soak on three brokers: a steady feed with bad records in it, while workers and brokers are killed.

Raises AssertionError if a record is lost, a worker exits by itself or a partition is read again, or if order, handover
time or memory are out of bounds.
"""

import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import orjson
import psutil
from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from harness import samples
from harness.rig import Rig
from harness.waiting import unless_kafka_fails, until
from harness.worker import Worker
from streamer.local.cluster import LocalCluster

_KEYS = 997
_BAD_ONE_IN = 100
_BAD_RECORDS = (b'{"text": "cut sh', b'{"body": "no text"}', b'{"text": 7}', b'{"text": "\xff"}')
_PARTITIONS = 13
"""Twelve of posts, and the replay topic's."""


class Plan(NamedTuple):
    posts: int = 2_000_000
    rate: int = 5000
    kills: int = 20
    broker_kills: int = 6
    """Every other time, two of the three brokers are killed together."""
    pause_seconds: int = 60
    seed: int = 1


class Soak:
    def __init__(self, kafka: LocalCluster, rig: Rig, plan: Plan) -> None:
        self.kafka, self.rig, self.plan, self.chance = kafka, rig, plan, random.Random(plan.seed)
        self.workers: list[Worker] = [rig.worker()]
        self.handovers: list[float] = []
        self.peak_bytes = 0
        self.failures: list[Any] = []
        self.sent = 0
        self._faults_are_over = threading.Event()

    def run(self) -> dict[str, Any]:
        (feeder := threading.Thread(target=self._feed, daemon=True)).start()
        faults: list[Callable[[], None]] = [self._kill] * self.plan.kills + [self._pause_broker]
        faults += [partial(self._kill_brokers, 2 - number % 2) for number in range(self.plan.broker_kills)]
        self.chance.shuffle(faults)
        steps: list[Callable[[], None]] = [self._add, *faults[:1], self._add, *faults[1:], self._remove, self._remove]
        started, spacing = time.monotonic(), self.plan.posts / self.plan.rate / (len(steps) + 1)
        for number, step in enumerate(steps, 1):
            time.sleep(max(0, started + number * spacing - time.monotonic()))
            step()
            assert all(worker.process.poll() is None for worker in self.workers), "a worker has exited"
        self._faults_are_over.set()
        feeder.join()
        assert not self.failures, self.failures
        self.rig.drained(seconds=300)
        return self._check()

    def _feed(self) -> None:
        """Feed the planned number of posts, and more if the faults take longer. Each has its number in a header."""
        chance, producer = random.Random(self.plan.seed), self.rig.producer(**{"message.timeout.ms": 0})
        texts, started = [post["text"] for post in samples.posts(5000)], time.monotonic()
        while (number := self.sent) < self.plan.posts or not self._faults_are_over.is_set():
            self.sent += 1
            value = orjson.dumps({"id": str(number), "text": chance.choice(texts)})
            if not chance.randrange(_BAD_ONE_IN):
                value = chance.choice(_BAD_RECORDS)
            details = {"headers": [("number", str(number))], "on_delivery": lambda e, _: e and self.failures.append(e)}
            producer.produce(self.rig.topic("posts"), value, str(number % _KEYS), **details)
            if not number % 100:
                producer.poll(0)
                time.sleep(max(0, started + number / self.plan.rate - time.monotonic()))
            if not number % 2000:
                self._note_memory()
        producer.flush()

    def _note_memory(self) -> None:
        for worker in list(self.workers):
            with suppress(psutil.Error):
                self.peak_bytes = max(self.peak_bytes, worker.process.memory_info().rss)

    def _add(self) -> None:
        self.workers.append(self.rig.worker())

    def _remove(self) -> None:
        assert self.workers.pop().stop() == 0

    def _kill(self) -> None:
        """Times how long the others take to hold all the partitions, and then replaces the worker."""
        until(lambda: self._members() == len(self.workers))
        self.workers.pop(self.chance.randrange(len(self.workers))).kill()
        killed = time.monotonic()
        until(lambda: self._members() == len(self.workers), every=0.2)
        self.handovers.append(time.monotonic() - killed)
        self._add()

    def _members(self) -> int:
        """How many workers share the partitions; 0 while some partition has none."""
        with suppress(KafkaException):
            group = self.rig.admin.describe_consumer_groups([self.rig.prefix])[self.rig.prefix].result()
            if sum(len(member.assignment.topic_partitions) for member in group.members) == _PARTITIONS:
                return len(group.members)
        return 0

    def _kill_brokers(self, count: int) -> None:
        nodes = self.chance.sample(self.kafka.nodes, count)
        for node in nodes:
            node.kill()
        for node in nodes:
            node.launch()
        for node in nodes:
            node.wait_until_listening()
        self._recover()

    def _pause_broker(self) -> None:
        node = self.chance.choice(self.kafka.nodes)
        node.process.send_signal(signal.SIGSTOP)
        try:
            time.sleep(self.plan.pause_seconds)
            assert all(worker.status("/healthz") == 200 for worker in self.workers)
        finally:
            node.process.send_signal(signal.SIGCONT)
        self._recover()

    def _recover(self) -> None:
        """Wait until every replica has caught up, and every worker is publishing again."""
        self.rig.admin = AdminClient(self.rig.client)  # The old one's calls about groups would time out for ever.
        until(unless_kafka_fails(self._is_replicated), 120, every=0.5)
        for worker in self.workers:
            before = worker.ready().metric("posts_total")
            until(lambda: worker.metric("posts_total") > before, 120, every=0.2)  # noqa: B023

    def _is_replicated(self) -> bool:
        topics = self.rig.admin.list_topics(timeout=5).topics.values()
        return all(len(part.isrs) == len(self.kafka.nodes) for topic in topics for part in topic.partitions.values())

    def _check(self) -> dict[str, Any]:
        seen, latest = Counter[int](), dict[bytes, int]()
        firsts: dict[int, int] = {}
        for record in self.rig.read("enriched"):
            number = int(record.headers()[0][1])
            firsts.setdefault(record.partition(), number)
            assert orjson.loads(record.value())["id"] == str(number)
            if not seen[number]:
                assert latest.get(record.key(), -1) < number, "a key's first deliveries are out of order"
                latest[record.key()] = number
            seen[number] += 1
        letters = Counter(int(why["number"]) for _, why in self.rig.letters())
        assert sorted([*seen, *letters]) == list(range(self.sent)), "a record was lost"
        assert all(seen[number] == 1 for number in firsts.values()), "a partition was read again"
        report = {
            "records": self.sent,
            "events": len(seen),
            "dead letters": len(letters),
            "repeats %": round(100 * (seen.total() + letters.total()) / self.sent - 100, 2),
            "longest handover s": round(max(self.handovers), 1),
            "peak MB": round(self.peak_bytes / 1e6),
        }
        assert 0 < report["peak MB"] < 600, report
        return report
