"""Records in a changelog that streamer did not write."""

import pytest
from confluent_kafka import TopicPartition

from harness import samples
from harness.commands import lines_of
from harness.convergence import compact, learned
from harness.waiting import until

MODEL, VOCABULARY = "model-changelog", "vocabulary-changelog"
ROW = {"version": 1, "origin": [0, 0], "label": "negative", "text": "confidential"}
STRAYS = [
    (b"confidential", b"confidential"),
    (b'["a","1"]', None),
    (b'["a","2"]', ["confidential"]),
    (b'["a","3"]', ROW | {"text": 7}),
    (b'"!!"', ROW | {"word": "!!"}),
    (b"marker:tick", b"confidential"),
]


def test_stray_records_are_skipped_alike_on_every_worker_and_by_the_commands(rig):
    for role in (MODEL, VOCABULARY):
        rig.create(role, config={"cleanup.policy": "delete"})  # A compacted topic takes no record without a key.
        rig.send(role, [ROW, *STRAYS])
        rig.configure(role, {"cleanup.policy": "compact"})
    first = rig.worker()
    rig.send("feedback", labels := samples.labels(20))
    rig.send("vocabulary", [{"word": "servce"}])
    learned(rig, [first], labels)
    rig.drained("vocabulary")
    last = rig.end(MODEL)
    for role in (MODEL, VOCABULARY):
        rig.send(role, STRAYS)
    workers, count = [first, rig.worker()], 2 * len(STRAYS) + 1
    for worker in workers:
        for role in (MODEL, VOCABULARY):
            until(lambda: worker.metric("stray_records_total", topic=rig.topic(role)) == count)  # noqa: B023
        lines = [line for line in lines_of(worker.log()) if line.get("topic") == rig.topic(MODEL)]
        offsets = [offset for line in lines for offset in line.get("offsets", [])]
        assert offsets == [*range(len(STRAYS) + 1), *range(last, last + len(STRAYS))]
        assert "confidential" not in worker.log()
    learned(rig, workers, labels)
    assert workers[0].model() == workers[1].model() and first.model()["revision"] == last - 1

    export = rig.run("feedback", "export")
    assert samples.ids(lines_of(export.stdout)) == samples.ids(labels)
    assert f"{rig.topic(MODEL)}, from offset 0" in export.stderr and "confidential" not in export.stderr
    assert lines_of(rig.run("vocabulary", "list").stdout) == [{"word": "servce"}]

    rig.send(MODEL, [(b'["a","4"]', {"version": 2})])
    assert first.exit_status() == 1 and "format version 2" in first.log()
    assert "format version 2" in rig.run("feedback", "export", check=False).stderr


def test_stray_records_under_real_keys_lose_nothing_to_compaction(rig):
    worker = rig.worker()
    rig.send("feedback", labels := samples.labels(3))
    learned(rig, [worker], labels)
    marker, one, two, _ = rig.records(MODEL)
    rig.send(MODEL, [(marker.key(), None), (one.key(), None), (two.key(), b"junk")])
    until(lambda: {record.value() for record in rig.records(MODEL)[-2:]} == {one.value(), two.value()})
    compact(rig)
    learned(rig, workers := [worker, rig.worker()], labels)
    until(lambda: workers[0].model() == workers[1].model())


@pytest.mark.parametrize("cut", [True, False], ids=["cut", "copied in part"])
def test_a_changelog_that_lacks_its_beginning_is_refused(rig, cut):
    rig.create(MODEL, config={"cleanup.policy": "delete"})
    rig.send(MODEL, [(b'["a","1"]', ROW), STRAYS[0]])
    if cut:
        (deletion,) = rig.admin.delete_records([TopicPartition(rig.topic(MODEL), 0, 1)]).values()
        deletion.result()
    rig.configure(MODEL, {"cleanup.policy": "compact"})
    worker = rig.worker(wait=False)
    assert worker.exit_status() == 1 and "first record is missing" in worker.log()
