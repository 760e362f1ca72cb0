"""From `streamer send`, or another client, to events and metrics."""

import asyncio
import json
from collections import Counter

import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy
from confluent_kafka import TopicPartition

from harness import samples
from harness.commands import lines_of
from harness.topics import KEPT
from harness.waiting import until
from tests.stream import faults


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def by_id(events):
    return {event["id"]: event | {"created_at": None} for event in events}


def test_the_stream_gives_the_events_of_enrich_and_the_metrics_add_up(rig, tmp_path):
    others = [{"text": "Great!"}, {"text": "Great!"}, {"text": ""}, {"text": "Très bien", "lang": "fr", "stars": 5}]
    feed = write_lines(tmp_path / "feed.jsonl", samples.posts(5000) + others)
    worker = rig.worker()
    rig.run("send", feed)
    rig.drained()

    events = rig.events()
    assert len(events) == 5004
    assert by_id(events) == by_id(lines_of(rig.run("enrich", feed).stdout))
    assert by_id(events) == by_id(lines_of(rig.run("tail", "--no-follow").stdout))
    counted = {(s.labels["source"], s.labels["sentiment"]): s.value for s in worker.samples("streamer_posts_total")}
    assert +Counter(counted) == Counter((e["source"], (e["sentiment"] or {"label": "none"})["label"]) for e in events)
    for source in ("social", "newsroom"):
        words, errors = (sum(e["spelling"][n] for e in events if e["source"] == source) for n in ("words", "errors"))
        assert worker.metric("words_total", source=source) == words
        assert worker.metric("spelling_errors_total", source=source) == errors
        assert worker.metric("spelling_error_ratio", source=source) == pytest.approx(errors / words)


def test_an_event_keeps_the_key_headers_and_partition_and_is_stamped_when_written(rig):
    rig.create("posts", 5, KEPT)
    rig.create("enriched", 3)
    headers = [("trace", b"abc"), ("trace", None)]
    rig.send("posts", [(b"k", {"text": "Great!"})] * 2, partition=4, headers=headers, timestamp=1_777_888_800_123)
    rig.worker()
    rig.drained()

    records = rig.records("enriched")
    assert [(r.key(), r.headers(), r.partition()) for r in records] == [(b"k", headers, 1)] * 2
    assert all(record.timestamp()[1] != 1_777_888_800_123 for record in records)
    assert [(event["id"], event["source"], event["created_at"]) for event in rig.events()] == [
        (f"{rig.prefix}.posts:4:{offset}", "unknown", "2026-05-04T10:00:00.123Z") for offset in (0, 1)
    ]


async def send_with_latin_1_header_name(rig, batches, compression):
    """Python clients refuse to, so this takes the slow builder of aiokafka and a name that misleads it."""

    class Name(str):
        def encode(self, encoding):
            return super().encode("latin-1")

    async with AIOKafkaProducer(bootstrap_servers=rig.client["bootstrap.servers"]) as producer:
        for posts in batches:
            batch = producer.create_batch()
            batch._builder = _DefaultRecordBatchBuilderPy(2, compression, 0, -1, -1, -1, 10_000)
            for post in posts:
                name = Name("größe" if post["id"] == 3 else "size")
                batch.append(key=None, value=json.dumps(post).encode(), timestamp=None, headers=[(name, b"9")])
            await (await producer.send_batch(batch, rig.topic("posts"), partition=0))


@pytest.mark.parametrize("compression", [0, _DefaultRecordBatchBuilderPy.CODEC_LZ4])
def test_a_header_name_that_is_not_utf_8_costs_no_post(rig, compression):
    rig.create("posts")
    batches = [[{"id": number, "text": "fine"} for number in batch] for batch in ([0, 1], [2, 3, 4], [5])]
    asyncio.run(send_with_latin_1_header_name(rig, batches, compression))
    rig.worker()
    rig.drained()
    assert [(json.loads(r.value())["id"], r.headers()) for r in rig.records("enriched")] == [
        (str(number), [(r"gr\xf6\xdfe" if number == 3 else "size", b"9")]) for number in range(6)
    ]


def test_a_tombstone_among_good_posts_is_passed_on_in_order(rig):
    worker = rig.worker()
    rig.send("posts", [(b"k", {"text": "one"}), (b"k", None), (b"k", {"text": "two"})])
    rig.drained()
    assert [r.value() and json.loads(r.value())["text"] for r in rig.records("enriched")] == ["one", None, "two"]
    assert worker.metric("skipped_total", reason="tombstone") == 1


def test_compressed_input_of_each_kind(rig):
    rig.worker()
    for number, codec in enumerate(["gzip", "snappy", "lz4", "zstd"]):
        rig.send("posts", samples.posts(100, 100 * number), config={"compression.type": codec}, partition=0)
    rig.drained()
    assert samples.ids(rig.events()) == list(range(400))


def test_aborted_posts_never_appear_and_markers_and_gaps_leave_no_lag(rig):
    rig.create("posts", 1, {"cleanup.policy": "compact", "max.compaction.lag.ms": "1", "segment.ms": "1"})
    producer = rig.producer(**{"transactional.id": rig.prefix})
    producer.init_transactions()
    for number, key, commit in [(0, b"a", True), (1, b"b", False), (2, b"a", True), (3, b"c", True), (4, b"d", False)]:
        producer.begin_transaction()
        producer.produce(rig.topic("posts"), json.dumps({"id": number, "text": "fine"}), key)
        producer.flush()
        producer.commit_transaction() if commit else producer.abort_transaction()
    until(lambda: len(rig.records("posts")) == 2)
    worker = rig.worker()
    rig.drained()
    assert samples.ids(rig.events()) == [2, 3]
    until(lambda: [s.value for s in worker.samples("streamer_lag_records", topic=rig.topic("posts"))] == [0])


def test_an_offset_that_is_no_longer_retained_resumes_from_the_earliest_and_says_so(rig):
    rig.create("posts")
    first = rig.worker()
    rig.send("posts", samples.posts(10))
    rig.drained()
    first.stop()
    rig.send("posts", samples.posts(20, 10))
    for deletion in rig.admin.delete_records([TopicPartition(rig.topic("posts"), 0, 20)]).values():
        deletion.result()
    worker = rig.worker("--start", "latest")
    rig.drained()
    assert samples.ids(rig.events()) == [*range(10), *range(20, 30)]
    assert worker.metric("offset_resets_total", topic=rig.topic("posts")) == 1
    assert "no longer in Kafka" in worker.log()


@pytest.mark.parametrize(("start", "expected"), [("latest", [2, 3]), ("2026-05-04T10:00:00Z", [1, 2, 3])])
def test_start_positions_a_group_only_once(rig, start, expected):
    rig.create("posts", 2, KEPT)
    rig.send("posts", samples.posts(1), partition=0, timestamp=1_777_888_799_000)
    rig.send("posts", samples.posts(1, 1), partition=0, timestamp=1_777_888_801_000)
    rig.worker("--start", start).stop()
    rig.add_partitions("posts", 3)
    rig.send("posts", samples.posts(1, 2), partition=1)
    rig.send("posts", samples.posts(1, 3), partition=2)
    rig.worker("--start", "latest")
    rig.drained()
    assert samples.ids(rig.events()) == expected


def test_several_topics_each_with_its_own_layout(rig, tmp_path):
    config = tmp_path / "streamer.toml"
    config.write_text(f"""
        format = "mastodon"
        metric-source = "twitter"
        [[inputs]]
        topic = "{rig.topic("tweets")}"
        format = "twitter-v1"
        [[inputs]]
        topic = "{rig.topic("shop")}"
        source = "shop"
        text_field = ["review.title", "review.body"]
        id_field = "sku"
        [[inputs]]
        topic = "{rig.topic("lines")}"
        format = "text"
    """)
    for role in ("tweets", "shop", "lines"):
        rig.create(role)
    worker = rig.worker("--config", config)
    rig.send("tweets", [{"id_str": "1", "text": "a &amp; b"}, {"delete": {}}, b"\r\n"])
    rig.send("shop", [{"sku": 2, "review": {"title": "Good", "body": "Works"}}])
    rig.send("lines", [b"{plain words}"])
    rig.run("send", "--config", config, input='{"uri": "toot", "content": "<p>1 &amp;lt; 2</p>"}')
    for role in ("tweets", "shop", "lines", "posts"):
        rig.drained(role)

    assert {event["id"]: (event["source"], event["text"]) for event in rig.events()} == {
        "1": ("twitter", "a & b"),
        "2": ("shop", "Good\nWorks"),
        f"{rig.prefix}.lines:0:0": ("unknown", "{plain words}"),
        "toot": ("mastodon", "1 &lt; 2"),
    }
    assert not rig.letters()
    assert [worker.metric("skipped_total", reason=reason) for reason in ("delete", "keep_alive")] == [1, 1]
    assert [worker.metric("posts_total", source=source) for source in ("twitter", "other")] == [1, 3]


def test_send_leaves_out_only_what_the_topic_would_refuse(rig):
    rig.create("posts", 1, {"max.message.bytes": "5000"})
    done = rig.run("send", "--format", "text", input="one\n" + "long " * 2000 + "\ntwo", check=False)
    assert done.returncode == 1 and "stdin:2:" in done.stderr and "limit of 5,000 bytes" in done.stderr
    assert [json.loads(record.value())["text"] for record in rig.records("posts")] == ["one", "two"]


def test_many_pages_of_retweets_are_worked_on_a_few_at_a_time(rig):
    """Together they hold 30 million characters, which in one step would outlast the session."""
    original = {"id": "0", "text": "The parcel came on time and the service was good. " * 200}
    retweet = {"text": "RT", "referenced_tweets": [{"type": "retweeted", "id": "0"}]}
    pages = [
        {"data": [retweet | {"id": str(100 * page + n)} for n in range(100)], "includes": {"tweets": [original]}}
        for page in range(30)
    ]
    rig.create("posts")
    rig.send("posts", pages)
    worker = rig.worker("--format", "twitter-v2", patch=faults.bug("correct", "sum(map(len, texts)) > 3_000_000"))
    worker.cap_memory(more_bytes=300_000_000)
    rig.drained()
    assert [int(event["id"]) for event in rig.events()] == list(range(3000))
    assert worker.metric("agent_failures_total") == 0
