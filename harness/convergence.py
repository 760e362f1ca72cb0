"""Checks that workers reach the model of the live labels, whatever happens to them on the way."""

import signal
import threading
import time
from typing import Any

from harness import samples
from harness.rig import Rig
from harness.waiting import until
from harness.worker import Worker
from streamer import Enricher

_SESSION_SECONDS = 10


def checksum_of(labels: list[Any], model: Any = None) -> str:
    """Of a model that has learned only these labels, with no broker."""
    enricher = Enricher(model)
    enricher.learn(labels)
    return str(enricher.model_info()["checksum"])


def learned(rig: Rig, workers: list[Worker], labels: list[Any]) -> None:
    """Wait until each worker's model is that of exactly these labels."""
    rig.drained("feedback")
    expected = checksum_of(labels), len(labels)
    until(lambda: all((info["checksum"], info["examples"]) == expected for info in (w.model() for w in workers)), 30)


def compact(rig: Rig) -> None:
    before = len(rig.records("model-changelog"))
    rig.configure("model-changelog", {"min.compaction.lag.ms": 0, "max.compaction.lag.ms": 1})
    rig.send("model-changelog", [(b"marker:tick", {"version": 1})])  # As workers do each hour
    until(lambda: len(rig.records("model-changelog")) < before, every=0.5)


def converge(rig: Rig, labels: int, rebalances: int) -> dict[str, Any]:
    """Raises AssertionError unless all workers agree with `Enricher.learn` on the surviving labels, shuffled."""
    feedback, live = samples.churn(labels)
    workers = [rig.worker(folder=f"worker-{number}") for number in range(3)]
    rest, over = iter(feedback), threading.Event()

    def trickle() -> None:
        """A hundred labels a second through the faults, and then whatever is left."""
        while not over.wait(0.2):
            rig.send("feedback", [label for _, label in zip(range(20), rest, strict=False)])
        rig.send("feedback", list(rest))

    def writer() -> int:
        """The worker that has the feedback topic."""
        before = [worker.metric("feedback_total") for worker in workers]
        return int(until(lambda: [n for n, w in enumerate(workers) if w.metric("feedback_total") > before[n]])[0])

    (sender := threading.Thread(target=trickle)).start()
    try:
        workers[killed := writer()].kill()
        workers[killed] = rig.worker(folder=f"worker-{killed}")
        (frozen := workers[writer()]).signal(signal.SIGSTOP)
        time.sleep(_SESSION_SECONDS + 3)
        frozen.signal(signal.SIGCONT)
        for number in range(-(-rebalances // 2)):  # Leaving is one, and joining another.
            workers[number % 3].stop()
            workers[number % 3] = rig.worker(folder=f"worker-{number % 3}")
    finally:
        over.set()
        sender.join()
    learned(rig, workers, live)
    learned(rig, workers := [*workers, rig.worker()], live)
    time.sleep(3)  # For any repair, which the changelog's min.compaction.lag.ms of an hour allows for
    compact(rig)
    learned(rig, workers := [*workers, rig.worker()], live)
    return {"workers": len(workers), "records": labels, "live labels": len(live), "checksum": checksum_of(live)}
