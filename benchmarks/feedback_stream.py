"""Feedback on real Kafka: the time from a label to its effect, and a table of a million labels."""

import shutil
import statistics
import threading
import time
from pathlib import Path
from typing import Any

import orjson

from benchmarks.stream import peak_bytes
from benchmarks.texts import distinct_posts, parser_with_data
from harness.rig import Rig, local_rig
from harness.samples import LABELS
from harness.waiting import until
from harness.worker import Worker


def label_to_effect(first: Worker, second: Worker, posts: list[Any]) -> list[float]:
    """From sending a label to one worker until the other gives the text that label, each way round."""
    seconds = []
    for number, post in enumerate(posts):
        sender, scorer = (first, second) if number % 2 else (second, first)

        def label_now() -> Any:
            return (scorer.json("/v1/enrich", post)["sentiment"] or {}).get("label")  # noqa: B023

        if before := label_now():
            label, started = LABELS[LABELS.index(before) - 1], time.monotonic()
            sender.json("/v1/feedback", post | {"label": label})
            until(lambda: label_now() == label, every=0.001)  # noqa: B023
            seconds.append(time.monotonic() - started)
    return seconds


def burst(rig: Rig, worker: Worker, posts: list[Any], count: int) -> None:
    """Send the labels at once, and meanwhile time single posts through the same worker."""
    labels = (
        {"id": n, "text": f"{posts[n % len(posts)]['text']} {n // len(posts)}", "label": LABELS[n % 3]}
        for n in range(count)
    )
    producer = rig.producer(**{"enable.idempotence": False, "linger.ms": 0})
    producer.list_topics(rig.topic("posts"))
    expected, waits, started = worker.model()["examples"] + count, [], time.monotonic()
    (sender := threading.Thread(target=rig.send, args=("feedback", labels))).start()
    while worker.metric("model_examples") < expected:
        end, sent = rig.end("enriched"), time.monotonic()
        producer.produce(rig.topic("posts"), orjson.dumps(posts[0]))
        until(lambda: rig.end("enriched") > end, every=0.01)  # noqa: B023
        waits.append(time.monotonic() - sent)
        assert worker.status("/readyz") == 200
        time.sleep(0.3)
    sender.join()
    print(f"{count:,} labels learned at {count / (time.monotonic() - started):,.0f} a second, within {_mb(worker)} MB")
    print(f"A post meanwhile: median {statistics.median(waits):.2f} s, longest {max(waits):.2f} s")


def start(rig: Rig, what: str, checksum: str) -> Worker:
    started = time.monotonic()
    worker = rig.worker(folder="data")
    print(f"Ready {what}: {time.monotonic() - started:.1f} s, within {_mb(worker)} MB")
    assert worker.model()["checksum"] == checksum
    return worker


def _mb(worker: Worker) -> int:
    return round(peak_bytes(worker.process) / 1e6)


def main(data: Path, count: int) -> None:
    posts = distinct_posts(data, "tweets")
    with local_rig() as (_, rig):
        worker, other = rig.worker(folder="data"), rig.worker()
        seconds = label_to_effect(worker, other, posts[:100])
        print(f"Label to effect: median {statistics.median(seconds):.3f} s, longest {max(seconds):.3f} s")
        other.stop()
        burst(rig, worker, posts, count)
        checksum = worker.model()["checksum"]
        worker.stop()
        start(rig, "from the data folder", checksum).stop()
        print(f"The folder: {sum(path.stat().st_size for path in (rig.folder / 'data').rglob('*')) / 1e6:.0f} MB")
        shutil.rmtree(rig.folder / "data" / "counts")
        start(rig, "from its rows alone, as with a new base model", checksum).stop()
        shutil.rmtree(rig.folder / "data")
        start(rig, "with no folder", checksum)


if __name__ == "__main__":
    parser = parser_with_data(__doc__)
    parser.add_argument("--labels", type=int, default=1_000_000)
    options = parser.parse_args()
    main(options.data, options.labels)
