"""All that reaches into aiokafka 0.14's private parts."""

import math
from collections.abc import Iterable
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.consumer.fetcher import PartitionRecords

_SEQUENCE_NUMBERS = 2**31


def hand_over_plain_records() -> None:
    """Consumers give records as they were parsed: `offset`, `timestamp`, `key`, `value` and a list of `headers`.

    Copying each into a ConsumerRecord costs as much as correcting its spelling.
    """
    PartitionRecords._consumer_record = lambda self, partition, record: record


def fill(batch: Any, records: Iterable[Any], timestamp: int) -> Any:
    """Append (key, value, headers) records to a producer's batch, and return the first that does not fit, or None.

    `batch.append` takes twice as long. An empty batch takes a record of any size.
    """
    append, count, left_over = batch._builder.append, batch._relative_offset, None
    for key, value, headers in records:
        if append(count, timestamp, key, value, headers) is None:
            left_over = key, value, headers
            break
        count += 1
    batch._relative_offset = count
    return left_over


def never_give_up(producer: AIOKafkaProducer) -> None:
    """Mend two ways in which an idempotent producer fails in time.

    It drops a batch whose partition has had no leader for a request timeout, where we want to wait. And its sequence
    numbers go negative after 2**31 records on a partition, which Kafka refuses; they should wrap to 0.
    """
    producer._message_accumulator._batch_ttl = math.inf
    manager = producer._txn_manager

    def increment_sequence_number(partition: object, increment: int) -> None:
        manager._sequence_numbers[partition] = (manager._sequence_numbers[partition] + increment) % _SEQUENCE_NUMBERS

    manager.increment_sequence_number = increment_sequence_number
