"""Topics that are compacted, widened, deleted or refused, and batches that unpack to far more than their size."""

import asyncio
import json
import time

import cramjam
from aiokafka import AIOKafkaProducer
from aiokafka.record.default_records import DefaultRecordBatch
from aiokafka.record.util import calc_crc32c, encode_varint

from harness import samples
from harness.waiting import until
from tests.stream import faults


def empty_control_batches(kafka, topic):
    count = 0
    for segment in (kafka.folder / "log" / f"{topic}-0").glob("*.log"):
        data = segment.read_bytes()
        while data:
            size = 12 + int.from_bytes(data[8:12])
            count += DefaultRecordBatch(data[:size]).is_control_batch and size == 61
            data = data[size:]
    return count


def test_a_transaction_marker_that_compaction_emptied_is_passed_over(rig, kafka):
    """Compaction keeps the empty shell of a marker that raised its producer's epoch, as a Java client's do."""
    quick = {"min.cleanable.dirty.ratio": "0", "segment.ms": "1", "delete.retention.ms": "1"}
    rig.create("posts", 1, {"cleanup.policy": "compact", **quick})
    fenced, successor = (rig.producer(**{"transactional.id": rig.prefix}) for _ in range(2))
    fenced.init_transactions()
    fenced.begin_transaction()
    fenced.produce(rig.topic("posts"), json.dumps({"id": "aborted", "text": "fine"}), b"a")
    fenced.flush()
    successor.init_transactions()
    sent = []

    def emptied():
        sent.append(len(sent))
        rig.send("posts", [(b"%d" % sent[-1], {"id": sent[-1], "text": "fine"})])
        return empty_control_batches(kafka, rig.topic("posts"))

    until(emptied, every=0.3)
    worker = rig.worker()
    until(lambda: worker.process.poll() is not None or rig.committed() == rig.end("posts"))
    assert samples.ids(rig.events()) == sent, worker.log()


def varint(number):
    encode_varint(number, (written := bytearray()).append)
    return bytes(written)


def zstd_batch(records, megabytes):
    """A batch of records of this many megabytes each, which is never held unpacked."""
    megabyte, packed = bytes(cramjam.zstd.compress(b"a" * 1_000_000)), bytearray()
    for number in range(records):
        start = b"\0\0" + varint(number) + varint(-1) + varint(megabytes * 1_000_000)
        packed += cramjam.zstd.compress(varint(len(start) + megabytes * 1_000_000 + 1) + start)
        packed += megabyte * megabytes + bytes(cramjam.zstd.compress(b"\0"))
    now = int(time.time() * 1000).to_bytes(8)
    checked = b"\0\4" + (records - 1).to_bytes(4) + now + now + b"\xff" * 14 + records.to_bytes(4) + packed
    return (
        bytes(8) + (len(checked) + 9).to_bytes(4) + b"\xff\xff\xff\xff\2" + calc_crc32c(checked).to_bytes(4) + checked
    )


def send_batches(rig, batches):
    async def send():
        async with AIOKafkaProducer(bootstrap_servers=rig.client["bootstrap.servers"]) as producer:
            for data in batches:
                batch = producer.create_batch()
                batch._buffer, batch._relative_offset = data, 1
                await (await producer.send_batch(batch, rig.topic("posts"), partition=0))

    asyncio.run(send())


def test_a_batch_that_unpacks_past_the_limit_is_reported_and_its_partition_goes_on(rig):
    rig.create("posts")
    worker = rig.worker()
    worker.cap_memory(more_bytes=600_000_000)
    rig.send("posts", samples.posts(5))
    send_batches(rig, [zstd_batch(900, 1), zstd_batch(9000, 1)])
    rig.send("posts", samples.posts(5, 5))
    until(lambda: worker.process.poll() is not None or rig.committed() == rig.end("posts"))
    assert samples.ids(rig.events()) == list(range(10)), worker.log()
    letters = [(why["reason"], why["offset"], why["last_offset"], why["truncated"]) for _, why in rig.letters()]
    assert letters == [("batch_too_large", "5", "904", "true"), ("batch_too_large", "905", "9904", "true")]
    assert worker.metric("unreadable_records_total", topic=rig.topic("posts")) == 9900
    assert '"offset": 5, "last_offset": 904' in worker.log()

    send_batches(rig, [zstd_batch(1, 30)] * 40)  # Each is within the limit, and one fetch holds them all.
    rig.send("posts", samples.posts(1, 10))
    until(lambda: worker.process.poll() is not None or rig.committed() == rig.end("posts"))
    assert worker.metric("dead_letters_total", reason="record_too_large") == 40, worker.log()
    assert samples.ids(rig.events()) == list(range(11))


def test_added_partitions_are_read_and_written_with_no_restart(rig):
    rig.create("posts", 2)
    rig.create("enriched", 2)
    rig.worker()
    rig.add_partitions("enriched", 4)
    rig.add_partitions("posts", 4)
    rig.send("posts", samples.posts(10), partition=3)
    rig.drained()
    rig.send("posts", samples.posts(1, 10), partition=3)
    rig.drained()
    assert [record.partition() for record in rig.records("enriched")] == [3] * 11


def test_send_chooses_the_partition_that_a_java_client_would(rig):
    ids = ["x" * length + str(length) for length in range(40)] + ["größe", "日本語", "\x7f\x00"]
    rig.create("posts", 7)
    rig.create("java", 7)
    rig.run("send", input="\n".join(json.dumps({"id": name, "text": "fine"}) for name in ids))
    rig.send("java", [(name.encode(), b"") for name in ids], config={"partitioner": "murmur2_random"})
    ours, theirs = ({r.key(): r.partition() for r in rig.records(role)} for role in ("posts", "java"))
    assert ours == theirs and len(ours) == len(ids)


def test_a_deleted_output_topic_is_named_and_waited_for_without_spinning(rig):
    worker = rig.worker(patch=faults.PRINTS_REQUESTS)
    rig.send("posts", samples.posts(10))
    rig.drained()
    rig.delete("enriched")
    rig.send("posts", samples.posts(10, 10))
    until(lambda: rig.topic("enriched") in worker.request("/readyz")[1])
    started, before = time.monotonic(), worker.log().count("MetadataRequest")
    time.sleep(1)
    assert before and worker.log().count("MetadataRequest") - before < 30 * (time.monotonic() - started)
    assert '"A topic is missing; waiting for it"' in worker.log()
    rig.create("enriched", 4)
    rig.drained()
    assert samples.ids(rig.events()) == list(range(10, 20))
    worker.ready()


def test_a_refused_topic_creation_gives_the_brokers_reason(rig):
    rig.create("x_posts")
    done = rig.run("send", "--posts-topic", rig.topic("x.posts"), input="", check=False)
    assert done.returncode == 1 and "collides with" in done.stderr


def test_feedback_send_refuses_labels_that_the_workers_model_lacks(rig):
    labels = "\n".join(json.dumps({"text": f"post {label}", "label": label}) for label in ("Positive", "pos", "spam"))
    rig.worker().kill()
    done = rig.run("feedback", "send", input=labels, check=False)
    assert done.returncode == 1 and "line 2: the label 'pos' is not one of negative, neutral, positive" in done.stderr
    assert "Sent 1 label" in done.stderr and rig.end("feedback") == 1
