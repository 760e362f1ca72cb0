"""Checks that workers reach the model of the live labels, whatever happens to them on the way."""

import signal
import threading
import time
from functools import partial
from typing import Any

from harness import samples
from harness.rig import Rig, timing
from harness.waiting import until
from harness.worker import Worker
from streamer import Enricher
from streamer.timing import DEFAULT_TIMING


def checksum_of(labels: list[Any], model: Any = None) -> str:
    """Of a model that has learned only these labels, with no broker."""
    enricher = Enricher(model)
    enricher.learn(labels)
    return str(enricher.model_info()["checksum"])


def learned(rig: Rig, workers: list[Worker], labels: list[Any], model=None) -> None:
    """Wait until each worker's model is that of exactly these labels."""
    rig.drained("feedback")
    expected = checksum_of(labels, model), len(labels)
    until(lambda: all((info["checksum"], info["examples"]) == expected for info in (w.model() for w in workers)))


def compact(rig: Rig) -> None:
    before = len(rig.records("model-changelog"))
    rig.configure("model-changelog", {"min.compaction.lag.ms": 0, "max.compaction.lag.ms": 1})
    rig.send("model-changelog", [(b"marker:tick", {"version": 1})])  # As workers do each hour
    until(lambda: len(rig.records("model-changelog")) < before, every=0.5)


def converge(rig, labels, rebalances, session=DEFAULT_TIMING.session):
    """Send labels through a kill, a freeze, rebalances and compaction, and return the live labels and the workers.

    Raises AssertionError unless all workers agree with `Enricher.learn` on the live labels, shuffled.
    """
    start = partial(rig.worker, patch=timing(session=session))
    feedback, live = samples.churn(labels)
    workers = [start(folder=f"worker-{number}", wait=False) for number in range(3)]
    workers = [worker.ready() for worker in workers]
    rest, over = iter(feedback), threading.Event()

    def trickle() -> None:
        """A hundred labels a second through the faults, and then whatever is left."""
        while not over.wait(0.2):
            rig.send("feedback", [label for _, label in zip(range(20), rest, strict=False)])
        rig.send("feedback", list(rest))

    def writer(among):
        """Wait until one of these workers handles feedback, and return its place among them."""
        before = [worker.metric("feedback_total") for worker in among]
        return until(lambda: [n for n, w in enumerate(among) if w.metric("feedback_total") > before[n]], every=0.2)[0]

    (sender := threading.Thread(target=trickle)).start()
    try:
        workers[killed := writer(workers)].kill()
        workers[killed] = start(folder=f"worker-{killed}")
        (frozen := workers[writer(workers)]).signal(signal.SIGSTOP)
        writer([worker for worker in workers if worker is not frozen])
        frozen.signal(signal.SIGCONT)
        for number in range(-(-rebalances // 2)):  # Leaving is one, and joining another.
            workers[number % 3].stop()
            workers[number % 3] = start(folder=f"worker-{number % 3}")
    finally:
        over.set()
        sender.join()
    learned(rig, workers, live)
    learned(rig, workers := [*workers, start()], live)
    time.sleep(3)  # For any repair, which the changelog's min.compaction.lag.ms of an hour allows for
    compact(rig)
    learned(rig, workers := [*workers, start()], live)
    return live, workers
