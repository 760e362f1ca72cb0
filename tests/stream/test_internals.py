import asyncio

from aiokafka import TopicPartition

from streamer.settings import Cluster
from streamer.stream.sink import open_sink
from streamer.stream.topics import ensure_topics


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
