"""Labels and vocabulary through Kafka: alike on every worker, kept through anything, and taken back exactly."""

import json

import pytest

from harness import samples
from harness.commands import lines_of
from harness.convergence import checksum_of, compact, converge, learned
from harness.rig import timing
from harness.waiting import until
from streamer import Enricher
from tests.stream import faults


def test_a_label_changes_every_worker_and_its_events_name_the_revision(rig):
    first, second = rig.start_workers(2)
    post = {"id": "p", "text": "The parcel is wonderful"}
    assert first.json("/v1/feedback", post | {"label": " Negative "}) == {"accepted": 1}
    assert rig.end("feedback") == 1
    learned(rig, [first, second], [post | {"label": "negative"}])
    rig.send("posts", [post] * 24)
    rig.drained()
    model = {name: second.model()[name] for name in ("base", "revision", "vocabulary")}
    assert model["revision"] > 0
    assert [(event["sentiment"]["label"], event["model"]) for event in rig.events()] == [("negative", model)] * 24


def test_workers_agree_through_a_kill_a_freeze_rebalances_and_compaction(rig):
    live, workers = converge(rig, labels=6000, rebalances=3, session=4)
    offline = Enricher()
    offline.learn(live)
    probes = samples.posts(50, 9000) + live[:50]
    expected = [event["sentiment"] for event in offline.enrich(probes)]
    assert expected != [event["sentiment"] for event in Enricher().enrich(probes)]
    for worker in workers:
        assert [event["sentiment"] for event in worker.json("/v1/enrich", probes)] == expected
        assert worker.model() == workers[0].model()


def test_wrong_labels_are_taken_back_exactly_and_leave_the_data_folder(rig, tmp_path):
    worker = rig.worker(folder="data", patch=timing(labels_settle=3600))  # It must not take a save of the counts.
    wrong = [label | {"text": f"regrettable {label['text']}"} for label in samples.labels(1000)]
    good = samples.labels(1000, 1000)
    for name, labels in (("wrong.jsonl", wrong), ("good.jsonl", good)):
        (tmp_path / name).write_text("\n".join(map(json.dumps, labels)))
        rig.run("feedback", "send", tmp_path / name)
    learned(rig, [worker], wrong + good)

    def stored():
        return b"".join(path.read_bytes() for path in (tmp_path / "data").rglob("*") if path.is_file())

    until(lambda: b"regrettable" in stored())
    assert "Retracted 1,000" in rig.run("feedback", "retract", "--batch", "wrong.jsonl").stderr
    learned(rig, [worker], good)
    until(lambda: b"regrettable" not in stored())

    exported = rig.run("feedback", "export").stdout
    assert sorted(lines_of(exported), key=lambda label: int(label["id"])) == [g | {"batch": "good.jsonl"} for g in good]
    rig.run("feedback", "retract", "1000", "1001")
    learned(rig, [worker], good[2:])
    assert "Retracted 998" in rig.run("feedback", "retract", tmp_path / "good.jsonl").stderr
    learned(rig, [worker], [])
    rig.run("feedback", "send", input=exported)
    learned(rig, [worker], good)


def test_a_batch_can_be_retracted_before_any_worker_has_seen_it(rig):
    rig.worker().stop()
    rig.run("feedback", "send", "--batch", "b", input='{"text": "one", "label": "positive"}')
    assert "Retracted 1 label" in rig.run("feedback", "retract", "--batch", "b").stderr
    assert "neither a file nor" in rig.run("feedback", "retract", "typo.csv", check=False).stderr
    worker = rig.worker()
    rig.drained("feedback")
    until(lambda: 0 < worker.model()["revision"] == rig.end("model-changelog") - 1)
    learned(rig, [worker], [])


def test_bad_feedback_is_dead_lettered_and_live_accuracy_leaves_out_repeats(rig):
    worker = rig.worker()
    label = {"id": "1", "text": "Wonderful, I love it", "label": "negative"}
    bad = [{"text": "a", "label": "angry"}, {"id": "2", "label": "positive"}, {"text": "a"}, {"text": "a", "label": ""}]
    rig.send("feedback", [label, *bad])
    learned(rig, [worker], [label])
    rig.send("feedback", [label, label | {"id": "3"}])
    learned(rig, [worker], [label, label | {"id": "3"}])

    reasons = ["unknown_label", "text_missing", "label_missing", "label_missing"]
    assert [(why["stage"], why["reason"]) for _, why in rig.letters()] == [("feedback", reason) for reason in reasons]
    assert [worker.metric("feedback_total", outcome=outcome) for outcome in ("learned", "refused")] == [3, 4]
    found = {
        (s.labels["model"], s.labels["result"]): s.value for s in worker.samples("streamer_feedback_predictions_total")
    }
    assert found == {("current", "right"): 1, ("current", "wrong"): 1, ("base", "right"): 0, ("base", "wrong"): 2}


def test_a_starting_worker_scores_nothing_until_it_has_read_the_table(rig):
    first = rig.worker()
    rig.send("feedback", labels := samples.labels(8000))
    learned(rig, [first], labels)
    revision = first.model()["revision"]
    first.stop()
    rig.send("posts", samples.posts(50))
    worker = rig.worker(patch=faults.SLOW_TABLES, wait=False)
    until(lambda: "reading the tables" in worker.request("/readyz")[1])
    assert worker.request("/v1/enrich", {"text": "a"})[0] == 503
    rig.drained()
    assert {event["model"]["revision"] for event in rig.events()} == {revision}
    worker.ready()
    rig.send("feedback", samples.labels(8000, 8000))
    until(lambda: worker.status("/readyz") != 200 or worker.model()["examples"] == 16_000)
    assert worker.status("/readyz") == 200


def test_a_stale_row_written_over_a_newer_one_is_repaired_before_compaction(rig):
    worker = rig.worker()
    label = {"id": "1", "text": "It is what it is", "label": "negative"}
    for name in ("negative", "positive"):
        rig.send("feedback", [label | {"label": name}])
        learned(rig, [worker], [label | {"label": name}])
    _, old, new = rig.records("model-changelog")
    rig.send("model-changelog", [(old.key(), old.value())])
    until(lambda: rig.records("model-changelog")[-1].value() == new.value())
    compact(rig)
    learned(rig, [worker, rig.worker()], [label | {"label": "positive"}])


def test_a_retracted_text_leaves_an_idle_changelog(rig):
    worker = rig.worker(patch=faults.QUICK_TICKS)
    for label, live in (("negative", 1), (None, 0)):
        worker.json("/v1/feedback", {"text": "regrettable", "label": label})
        until(lambda: worker.model()["examples"] == live)  # noqa: B023

    def is_there():
        return any(b"regrettable" in record.value() for record in rig.records("model-changelog"))

    assert is_there()
    rig.configure("model-changelog", {"min.compaction.lag.ms": 0, "max.compaction.lag.ms": 500})
    until(lambda: not is_there(), every=0.5)


def test_labels_on_a_recreated_feedback_topic_still_win(rig):
    worker = rig.worker()
    rig.send("feedback", labels := samples.labels(20))
    learned(rig, [worker], labels)
    worker.stop()
    rig.delete("feedback")
    worker = rig.worker()
    rig.send("feedback", [labels[-1] | {"label": None}])
    learned(rig, [worker], labels[:-1])


def test_a_kept_data_folder_is_rebuilt_when_the_changelog_was_recreated(rig):
    worker = rig.worker(folder="data")
    rig.send("feedback", labels := samples.labels(20))
    learned(rig, [worker], labels)
    worker.stop()
    rig.delete("model-changelog")
    other = rig.worker()
    rig.send("feedback", labels := samples.labels(50, 100))
    learned(rig, [other, rig.worker(folder="data")], labels)


def test_two_workers_given_one_folder_do_not_corrupt_it(rig):
    workers = [rig.worker(folder="data"), rig.worker(folder="data")]
    feedback, live = samples.churn(1500)
    rig.send("feedback", feedback)
    learned(rig, workers, live)
    for worker in workers:
        worker.stop()
    learned(rig, [last := rig.worker(folder="data")], live)
    assert "rebuilt" not in last.log() and "Counting" not in last.log()


def test_a_new_base_model_and_a_rollback_keep_every_label(rig, tmp_path):
    worker = rig.worker(folder="data")
    rig.send("feedback", labels := samples.labels(300))
    learned(rig, [worker], labels)
    worker.stop()
    two_classes = [label for label in labels if label["label"] != "neutral"]
    (tmp_path / "train.jsonl").write_text("\n".join(map(json.dumps, two_classes)))
    rig.run("train", tmp_path / "train.jsonl", "--out", tmp_path / "model")

    worker = rig.worker("--model", tmp_path / "model", folder="data")
    assert worker.model()["checksum"] == checksum_of(two_classes, tmp_path / "model")
    assert worker.model()["ignored"] == {"neutral": 300 - len(two_classes)} and "ignored" in worker.log()
    worker.stop()
    learned(rig, [rig.worker(folder="data")], labels)


def test_a_new_product_name_stops_counting_as_a_typo_on_every_worker(rig):
    workers = rig.start_workers(2)

    def corrected_as(expected):
        until(lambda: all(w.json("/v1/enrich", "my servce from amazn")["corrected_text"] == expected for w in workers))

    rig.run("vocabulary", "add", "amazn", "--replacement", "Amazon")
    corrected_as("my service from Amazon")
    workers[0].json("/v1/vocabulary", {"word": "Servce"})
    corrected_as("my servce from Amazon")
    assert workers[1].json("/v1/enrich", "my servce from amazn")["spelling"]["errors"] == 0
    listed = lines_of(rig.run("vocabulary", "list").stdout)
    assert listed == [{"word": "amazn", "replacement": "Amazon"}, {"word": "Servce"}]
    rig.run("vocabulary", "remove", "SERVCE")
    corrected_as("my service from Amazon")
    assert rig.worker().json("/v1/enrich", "amazn")["corrected_text"] == "Amazon"


def test_readiness_fails_when_a_table_stops_advancing(rig):
    worker = rig.worker(patch=faults.STUCK_TABLES)
    rig.send("feedback", samples.labels(1))
    until(lambda: "stopped advancing" in worker.request("/readyz")[1])


@pytest.mark.parametrize(
    ("role", "partitions", "policy", "cause"),
    [
        ("model-changelog", 1, "compact,delete", "exactly 'compact'"),
        ("feedback", 2, "delete", "exactly one"),
    ],
)
def test_a_topic_that_would_lose_labels_is_refused(rig, role, partitions, policy, cause):
    rig.create(role, partitions, {"cleanup.policy": policy})
    worker = rig.worker(wait=False)
    assert worker.exit_status() == 1 and cause in worker.log()
