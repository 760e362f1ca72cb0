"""All that reaches into aiokafka 0.14's private parts."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.consumer import fetcher
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import MemoryRecords, _MemoryRecordsPy

_SEQUENCE_NUMBERS = 2**31
_unpack_records = PartitionRecords._unpack_records


def hand_over_plain_records() -> None:
    """Consumers give records as they were parsed: `offset`, `timestamp`, `key`, `value` and a list of `headers`.

    Copying each into a ConsumerRecord costs as much as correcting its spelling.
    """
    PartitionRecords._consumer_record = lambda self, partition, record: record
    PartitionRecords.__iter__ = lambda self: self._records_iterator


def read_any_header_name() -> None:
    """Kafka stores a header name that is not UTF-8, and a consumer would raise at that record on every start.

    The rest of such a fetch goes through aiokafka's slower parser, with a backslash escape for each stray byte.
    """

    def unpack(self: Any) -> Iterator[Any]:
        try:
            yield from _unpack_records(self)
        except UnicodeDecodeError:
            self._records = _EscapedBatches(self._records.data, self.next_fetch_offset)
            yield from _unpack_records(self)

    fetcher.MemoryRecords, PartitionRecords._unpack_records = _Batches, unpack


class _Batches:
    """MemoryRecords, and the bytes that it hides."""

    def __init__(self, data: bytes) -> None:
        self.data, parser = data, MemoryRecords(data)
        self.has_next, self.next_batch, self.size_in_bytes = parser.has_next, parser.next_batch, parser.size_in_bytes


class _EscapedBatches:
    def __init__(self, data: bytes, offset: int) -> None:
        parser, batches = _MemoryRecordsPy(data), deque[Any]()
        while (raw := parser._next_slice) is not None:
            if parser.next_batch().next_offset > offset:
                batches.append(_EscapedBatch(raw))
        self.has_next, self.next_batch = batches.__len__, batches.popleft


class _EscapedBatch(_DefaultRecordBatchPy):
    _buffer: bytearray

    def _maybe_uncompress(self) -> None:
        super()._maybe_uncompress()
        self._buffer = _EscapingBytes(self._buffer)


class _EscapingBytes(bytearray):
    def __getitem__(self, place: Any) -> Any:
        found = super().__getitem__(place)
        return _EscapingBytes(found) if isinstance(place, slice) else found

    def decode(self, encoding: str = "utf-8", errors: str = "backslashreplace") -> str:
        return super().decode(encoding, errors)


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
