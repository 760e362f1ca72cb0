"""The topics of one service, written and read through a Kafka client that is independent of ours."""

import uuid
from contextlib import closing

import orjson
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewPartitions,
    NewTopic,
    OffsetSpec,
)

from harness.waiting import unless_kafka_fails, until

KEPT = {"retention.ms": "-1"}
"""For a topic that gets records with old timestamps."""


class Topics:
    """The topics under a new prefix. Each is named by its role, such as "posts"."""

    def __init__(self, address):
        self.prefix = f"t{uuid.uuid4().hex[:8]}"
        self.client = {"bootstrap.servers": address, "log_level": 0}
        self.admin = AdminClient(self.client)

    def topic(self, role):
        return f"{self.prefix}.{role}"

    def create(self, role, partitions=1, config=None):
        def created():
            topic = NewTopic(self.topic(role), partitions, config=config or {})
            return self.admin.create_topics([topic])[topic.topic].result() is None

        until(unless_kafka_fails(created))  # A topic that was just deleted lingers for a moment.
        until(lambda: self.partitions(role))

    def delete(self, role):
        self.admin.delete_topics([self.topic(role)])[self.topic(role)].result()

    def configure(self, role, config):
        changes = [ConfigEntry(k, str(v), incremental_operation=AlterConfigOpType.SET) for k, v in config.items()]
        resource = ConfigResource("topic", self.topic(role), incremental_configs=changes)
        self.admin.incremental_alter_configs([resource])[resource].result()

    def add_partitions(self, role, total):
        self.admin.create_partitions([NewPartitions(self.topic(role), total)])[self.topic(role)].result()
        until(lambda: len(self.partitions(role)) == total)

    def partitions(self, role):
        found = self.admin.list_topics(self.topic(role), timeout=30).topics[self.topic(role)]
        return [TopicPartition(self.topic(role), number) for number in sorted(found.partitions)]

    def producer(self, **config):
        ours = {"enable.idempotence": True, "message.max.bytes": 8_000_000, "queue.buffering.max.messages": 0}
        return Producer(self.client | ours | config)

    def send(self, role, values, *, config=None, **details):
        """Each value is JSON, bytes or None; or a pair of a key and one of those."""
        producer, failures = self.producer(**(config or {})), []
        producer.list_topics(self.topic(role), 30)  # Or it would connect only half a second later.
        for item in values:
            key, value = item if isinstance(item, tuple) else (None, item)
            data = value if value is None or isinstance(value, bytes) else orjson.dumps(value)
            producer.produce(self.topic(role), data, key, on_delivery=lambda e, _: e and failures.append(e), **details)
        assert producer.flush(120) == 0 and not failures, failures

    def read(self, role):
        """Every record that the topic holds now, in order within each partition."""
        consumer = Consumer(
            self.client
            | {"group.id": "reader", "enable.partition.eof": True, "fetch.wait.max.ms": 10, "enable.auto.commit": False}
        )
        partitions, ended = self.partitions(role), set()
        consumer.list_topics(self.topic(role), 30)
        consumer.assign([TopicPartition(partition.topic, partition.partition, -2) for partition in partitions])
        try:
            while len(ended) < len(partitions):
                for message in consumer.consume(10_000, 0.02):
                    if message.error():
                        ended.add(message.partition())
                    else:
                        yield message
        finally:
            consumer.close()

    def records(self, role):
        return list(self.read(role))

    def events(self):
        return [orjson.loads(record.value()) for record in self.read("enriched") if record.value()]

    def letters(self):
        """Each dead letter's record, with our headers by their short names."""
        return [
            (record, {k.removeprefix("streamer.error."): (v or b"").decode() for k, v in record.headers()})
            for record in self.read("dead-letters")
        ]

    def end(self, role):
        """The sum of the topic's end offsets."""

        def answer():
            ends = self.admin.list_offsets({partition: OffsetSpec.latest() for partition in self.partitions(role)})
            return [sum(end.result().offset for end in ends.values())]

        return until(unless_kafka_fails(answer))[0]

    def committed(self, role="posts"):
        """The sum of the topic's committed offsets."""
        group = self.topic("feedback") if role in ("feedback", "vocabulary") else self.prefix

        def answer():
            # librdkafka's admin call for this crashes the process if the broker has just restarted.
            with closing(Consumer(self.client | {"group.id": group, "enable.auto.commit": False})) as consumer:
                found = consumer.committed(self.partitions(role), 30)
            return None if any(partition.error for partition in found) else [sum(max(0, p.offset) for p in found)]

        return until(unless_kafka_fails(answer))[0]

    def drained(self, role="posts", seconds=90):
        """Wait until all of the topic is committed."""
        until(unless_kafka_fails(lambda: self.committed(role) == self.end(role)), seconds, every=0.1)
