"""What release 0.3.0 stored opens whole. README.md says how the archive was made."""

import json
import tarfile
from pathlib import Path

import pytest

from harness.commands import lines_of
from harness.convergence import learned
from streamer import Enricher

PRINTS_WHAT_IT_APPLIES = """
from streamer.kafka import changelogs
real = changelogs.apply_records
changelogs.apply_records = lambda *arguments: print("applying records", flush=True) or real(*arguments)
"""


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(Path(__file__).with_name("0.3.0.tar.xz")) as archive:
        archive.extractall(tmp_path / "stored", filter="data")
    return tmp_path / "stored"


@pytest.fixture
def answers(stored):
    return json.loads((stored / "answers.json").read_bytes())


@pytest.mark.parametrize("method", ["weighted", "nb-ld"])
def test_a_model_folder_gives_the_same_scores(stored, answers, method):
    expected = answers["scores"][method]
    for event in Enricher(stored / method).enrich(list(expected)):
        then, now = expected[event["text"]], event["sentiment"]
        assert (now["label"], now["scores"]) == (then["label"], pytest.approx(then["scores"], abs=1.5e-4))


def test_workers_take_over_the_labels_and_vocabulary_with_the_data_folder_and_without(rig, stored, answers):
    for role in ("model-changelog", "vocabulary-changelog"):
        rig.create(role, config={"cleanup.policy": "compact", "min.compaction.lag.ms": "3600000"})
        records = lines_of((stored / f"{role}.jsonl").read_text())
        rig.send(role, [(key.encode(), value.encode()) for key, value in records])

    kept, fresh = workers = [
        rig.worker("--model", stored / "weighted", folder=stored / name, patch=PRINTS_WHAT_IT_APPLIES)
        for name in ("data", "empty")
    ]
    assert "applying records" not in kept.log() and "applying records" in fresh.log()
    assert kept.model() == fresh.model() and fresh.metric("stray_records_total") == 0
    for name in answers["model"].keys() - {"base", "checksum"}:  # Those two change with the shipped spelling model.
        assert kept.model()[name] == answers["model"][name]
    assert lines_of(rig.run("feedback", "export").stdout) == answers["export"]
    assert lines_of(rig.run("vocabulary", "list").stdout) == answers["vocabulary"]
    for worker in workers:
        for text, label in answers["labelled"].items():
            assert worker.json("/v1/enrich", text)["sentiment"]["label"] == label
        for text, corrected in answers["corrected"].items():
            assert worker.json("/v1/enrich", text)["corrected_text"] == corrected

    rig.send("feedback", [label | {"label": None} for label in answers["export"]])
    learned(rig, workers, [], stored / "weighted")
