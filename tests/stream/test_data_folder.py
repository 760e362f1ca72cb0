"""A worker whose data folder is full, deleted or unusable."""

import shutil

import psutil
import pytest

from harness import samples
from harness.convergence import learned
from harness.waiting import until

LOG_THROUGH_A_PIPE = """
import os, subprocess
os.dup2((cat := subprocess.Popen(["cat"], stdin=subprocess.PIPE)).stdin.fileno(), 2)
"""
FULL_DISK = f"{LOG_THROUGH_A_PIPE}import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
"""No file can be written, in the data folder or the temporary one, but the log can."""
SMALL_CACHE = "from streamer.state import database as d; d._SCHEMA += 'PRAGMA cache_size = 2;'"
"""Rows go to the file while they are applied, and not only when they are committed."""


def fill_the_disk(worker, folder):
    worker.process.rlimit(psutil.RLIMIT_FSIZE, (100_000, 100_000))


def delete_the_folder(worker, folder):
    shutil.rmtree(folder)


def corrects_amazn(worker):
    return worker.json("/v1/enrich", "amazn")["corrected_text"] == "Amazon"


@pytest.mark.parametrize(
    ("fault", "patch"),
    [(fill_the_disk, ""), (fill_the_disk, SMALL_CACHE), (delete_the_folder, "")],
    ids=["full at a commit", "full in mid-batch", "deleted"],
)
def test_a_running_worker_outlives_its_data_folder(rig, tmp_path, fault, patch):
    worker = rig.worker(folder="data", patch=LOG_THROUGH_A_PIPE + patch)
    feedback, live = samples.churn(3000)
    rig.send("feedback", feedback[:100])
    rig.drained("feedback")
    fault(worker, tmp_path / "data")
    rig.send("feedback", feedback[100:2000])
    until(lambda: "kept in memory" in worker.log())
    rig.send("feedback", feedback[2000:])
    rig.send("vocabulary", [{"word": "amazn", "replacement": "Amazon"}])
    learned(rig, [worker], live)
    until(lambda: corrects_amazn(worker))
    assert not rig.letters() and not list(tmp_path.glob("data/model-*"))  # Or a retracted text would stay there.
    model = worker.model()
    assert worker.stop() == 0
    assert rig.worker(folder="data").model() == model


def test_a_worker_starts_whatever_is_wrong_with_its_data_folder(rig, tmp_path):
    first = rig.worker(folder="kept")
    (tmp_path / "kept/counts").touch()  # In the way of a folder
    rig.send("feedback", labels := samples.labels(500))
    learned(rig, [first], labels)
    assert first.stop() == 0 and "counts cannot be saved" in first.log()
    (tmp_path / "file").touch()
    rig.quick = False  # The imports too must do without a disk.
    patch = f"{FULL_DISK}\n{SMALL_CACHE}"
    workers = [rig.worker(folder=folder, patch=patch, wait=False) for folder in ("kept", "new", "file/below")]
    workers = [worker.ready() for worker in workers]
    rig.send("feedback", more := samples.labels(500, 500))
    learned(rig, workers, labels + more)
    until(lambda: all("kept in memory" in worker.log() for worker in workers))
    assert [worker.stop() for worker in workers] == [0, 0, 0]
