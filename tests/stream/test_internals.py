import asyncio
import json

from aiokafka import AIOKafkaConsumer, TopicPartition

from streamer.kafka.reading import read_topic
from streamer.kafka.sink import open_sink
from streamer.kafka.topics import ensure_topics
from streamer.settings import Cluster


def test_the_producers_sequence_number_wraps_as_kafka_expects(rig, kafka):
    async def send_across_the_wrap():
        cluster = Cluster(kafka.address, rig.prefix)
        async with open_sink(cluster, await ensure_topics(cluster, ["replay"])) as sink:
            await sink.deliver("replay", [(None, b"first", [])])
        async with open_sink(cluster, sink.topics) as sink:
            sink.producer._txn_manager._sequence_numbers[TopicPartition(rig.topic("replay"), 0)] = 2**31 - 3
            for _ in range(3):
                await sink.deliver("replay", [(None, b"x", [])] * 2)

    asyncio.run(send_across_the_wrap())
    assert rig.end("replay") == 7


def test_a_producer_that_the_broker_does_not_know_starts_afresh(rig, kafka):
    """A gap in its sequence gets the answer that some brokers give to a producer which they have evicted."""

    async def send_across_gaps():
        cluster = Cluster(kafka.address, rig.prefix)
        async with open_sink(cluster, await ensure_topics(cluster, ["replay", "feedback"])) as sink:
            for number in range(6):
                for role in sink.topics:
                    await sink.deliver(role, [(None, b"%d" % number, [])] * 2)
                for role in list(sink.topics)[: number % 3]:
                    sink.producer._txn_manager._sequence_numbers[TopicPartition(rig.topic(role), 0)] += 100

    asyncio.run(send_across_gaps())
    for role in ("replay", "feedback"):
        assert [int(record.value()) for record in rig.records(role)] == sorted([*range(6)] * 2)


def test_another_client_in_the_process_behaves_as_aiokafka_documents(rig, kafka):
    rig.create("posts")
    rig.send("posts", [(b"k", {"text": "fine"})])

    async def read_with_both():
        cluster, options = Cluster(kafka.address, rig.prefix), {"auto_offset_reset": "earliest"}
        async with open_sink(cluster, topics := await ensure_topics(cluster, ["posts"])):
            ours = [record.value async for _, records in read_topic(cluster, topics["posts"]) for record in records]
            options |= {"bootstrap_servers": kafka.address, "value_deserializer": json.loads}
            async with AIOKafkaConsumer(rig.topic("posts"), **options) as bystander:
                return ours, await bystander.getone()

    ours, theirs = asyncio.run(read_with_both())
    assert ours == [b'{"text":"fine"}']
    assert (theirs.topic, theirs.value, theirs.headers) == (rig.topic("posts"), {"text": "fine"}, ())
