import json

import pytest

from harness import samples
from harness.commands import lines_of
from harness.topics import KEPT
from streamer.records.refusals import MAX_RECORD_BYTES, MAX_TEXT_CHARS
from tests.stream import faults

BAD = {
    b'{"text": "secret': "bad_json",
    b"": "bad_json",
    b'{"text": "caf\xe9"}': "bad_utf8",
    b'["text"]': "not_an_object",
    b'{"body": "secret"}': "text_missing",
    b'{"text": 5}': "text_not_a_string",
    b'{"text": "a", "id": {}}': "bad_id",
    b'{"text": "%s"}' % (b"a" * (MAX_TEXT_CHARS + 1)): "text_too_long",
    b'{"text": "a", "more": "%s"}' % (b"a" * MAX_RECORD_BYTES): "record_too_large",
    b'{"text": "a", "more": %s}' % (b"[" * 300 + b"]" * 300): "too_deep",
}


def test_a_record_that_is_no_post_is_a_dead_letter_and_its_neighbours_go_on(rig):
    rig.create("posts", 1, {"max.message.bytes": "3000000"})
    worker = rig.worker()
    values = [value for pair in zip(samples.posts(len(BAD)), BAD, strict=True) for value in pair]
    rig.send("posts", [(b"k", value) for value in values], headers=[("trace", b"abc")])
    rig.drained()

    assert samples.ids(rig.events()) == list(range(len(BAD)))
    assert [(record.value(), why["reason"]) for record, why in rig.letters()] == list(BAD.items())
    record, why = rig.letters()[1]
    assert record.key() == b"k"
    assert {
        "trace": "abc",
        "topic": rig.topic("posts"),
        "partition": "0",
        "offset": "3",
        "stage": "read",
    }.items() <= why.items()
    assert worker.metric("dead_letters_total", reason="bad_json") == 2
    assert "secret" not in worker.log()
    assert [letter["reason"] for letter in lines_of(rig.run("dead-letters", "list").stdout)] == list(BAD.values())


@pytest.mark.parametrize("step", ["correct", "score"])
def test_a_record_that_trips_a_bug_is_found_and_can_be_replayed_once(rig, step):
    rig.create("posts", 3, KEPT)
    buggy = rig.worker(patch=faults.bug(step, "'secret words' in texts"))
    posts = [*samples.posts(300), (b"k", {"source": "shop", "text": "secret words"}), *samples.posts(300, 300)]
    rig.send("posts", posts, partition=2, headers=[("trace", b"abc")], timestamp=1_777_888_800_000)
    rig.drained()
    assert [int(event["id"]) for event in rig.events()] == list(range(600))
    ((letter, why),) = rig.letters()
    assert (why["reason"], why["offset"]) == ("internal_error", "300")
    assert "secret" not in buggy.log() and "An agent failed" in buggy.log()
    agent = "correction" if step == "correct" else "sentiment"
    assert buggy.metric("agent_failures_total") == buggy.metric("agent_failures_total", agent=agent) == 1

    rig.send("dead-letters", [(b"k", letter.value())], headers=letter.headers())  # As after a crash
    assert "Sent 1 dead letter again" in rig.run("dead-letters", "replay").stderr
    rig.drained("replay")
    assert rig.letters()[-1][1]["replays"] == "1"

    buggy.stop()
    rig.worker()
    assert "Sent 1 dead letter again" in rig.run("dead-letters", "replay").stderr
    assert "Sent 0 dead letters again" in rig.run("dead-letters", "replay").stderr
    assert rig.run("dead-letters", "list").stdout == ""
    rig.drained("replay")
    assert rig.end("posts") == 601
    *_, last = records = rig.records("enriched")
    event = json.loads(last.value())
    assert (len(records), last.key(), last.headers(), last.partition()) == (601, b"k", [("trace", b"abc")], 2)
    assert (event["id"], event["source"]) == (f"{rig.prefix}.posts:2:300", "shop")
    assert event["created_at"] == "2026-05-04T10:00:00.000Z"


def test_output_too_large_for_the_broker_neither_stalls_nor_vanishes(rig):
    rig.create("posts")
    rig.create("enriched", 1, {"max.message.bytes": "20000"})
    rig.create("dead-letters", 1, {"max.message.bytes": "20000"})
    worker = rig.worker()
    rig.send("posts", [{"text": "long " * 3000}, *samples.posts(500), {"text": "long " * 6000}, *samples.posts(1, 500)])
    rig.drained()
    assert samples.ids(rig.events()) == list(range(501))
    assert worker.metric("posts_total") == 501
    found = [(why["reason"], why["offset"], why.get("truncated")) for _, why in rig.letters()]
    assert found == [("output_too_large", "0", None), ("output_too_large", "501", "true")]
    assert "Passed over 1" in rig.run("dead-letters", "replay").stderr
