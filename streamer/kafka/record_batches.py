"""Reading the records out of the bytes that a broker returns for one partition.

This replaces aiokafka's reader, which stops for good at a marker that compaction has emptied or at a header name that
is not UTF-8, and unpacks a batch whatever its size. It also copies each record, which costs as much as correcting it.
The layout of a batch is in Kafka's documentation, under "Message Format".
"""

import logging
import struct
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from aiokafka import TopicPartition
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatch
from aiokafka.record.legacy_records import LegacyRecordBatch
from aiokafka.record.util import calc_crc32c, decode_varint

from streamer.kafka.compression import MAX_UNPACKED_BYTES, TooLarge, unpack
from streamer.logs import fields
from streamer.records.refusals import Reason

Headers = list[tuple[str, bytes | None]]

log = logging.getLogger(__name__)

_UNPACKED_BYTES_PER_POLL = 16 * 1024 * 1024
_START = struct.Struct(">qi4xb")
"""What every version of a batch starts with: an offset, the length of the rest, and the version."""
_LENGTH_END, _CRC, _ATTRIBUTES, _PRODUCER, _COUNT, _RECORDS = 12, 17, 21, 43, 57, 61
"""Where these fields are in a batch of version 2."""
_CODEC_BITS = 0x07


class KafkaRecord(NamedTuple):
    """A Kafka record. Those from aiokafka's compiled parser have the same fields."""

    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Headers


class Unreadable(NamedTuple):
    """A record with no key or value that stands in for a batch, or the rest of one, which could not be read."""

    first_offset: int
    offset: int
    """The batch's last offset, so that reading goes on after it."""
    timestamp: int
    reason: Reason
    key: None = None
    value: None = None
    headers: Sequence[Any] = ()


class Unpacking:
    """What one consumer remembers across its fetches."""

    def __init__(self) -> None:
        self.unpacked_bytes = 0
        """How much the present poll has unpacked. Past a bound, the other batches are left for the next fetch."""
        self.bad_checksums: dict[TopicPartition, int] = {}
        """The offset of each partition's last batch with a wrong checksum, which is given up if it comes twice."""


class FetchedRecords:
    """An iterator over one partition's share of a fetch, without transaction markers and aborted records."""

    def __init__(
        self,
        partition: TopicPartition,
        data: bytes,
        offset: int,
        aborted: Sequence[tuple[int, int]],
        unpacking: Unpacking,
    ) -> None:
        """`aborted` has the producer and first offset of each aborted transaction, as the broker lists them."""
        self._partition, self._unpacking = partition, unpacking
        self.next_fetch_offset = offset
        """The offset after all that has been returned or passed over. aiokafka reads it by this name."""
        self._records = self._read(data, sorted(aborted, key=lambda transaction: -transaction[1]))

    def __iter__(self) -> Iterator[Any]:
        return self._records

    def __next__(self) -> Any:
        return next(self._records)

    def _read(self, data: bytes, aborted: list[tuple[int, int]]) -> Iterator[Any]:
        aborting: set[int] = set()
        for raw, version in _split(data):
            batch: Any = DefaultRecordBatch(raw) if version >= 2 else LegacyRecordBatch(raw, version)
            if self._unpacking.unpacked_bytes > _UNPACKED_BYTES_PER_POLL:
                return
            if not batch.validate_crc():
                if self._unpacking.bad_checksums.get(self._partition) != self.next_fetch_offset:
                    self._unpacking.bad_checksums[self._partition] = self.next_fetch_offset
                    return
                yield self._give_up(batch, Reason.BAD_BATCH)
                continue
            while aborted and version >= 2 and aborted[-1][1] < batch.next_offset:
                aborting.add(aborted.pop()[0])
            if batch.is_control_batch:
                if any(marker.key[2:4] == b"\0\0" for marker in batch):
                    aborting.discard(batch.producer_id)
            elif not (aborting and batch.is_transactional and batch.producer_id in aborting):
                yield from self._records_of(batch, raw, version)
            self.next_fetch_offset = max(self.next_fetch_offset, batch.next_offset)

    def _records_of(self, batch: Any, raw: Any, version: int) -> Iterator[Any]:
        try:
            if version < 2:
                self._check_old_batch(raw, version)
            elif batch.compression_type:
                header = bytearray(raw[:_RECORDS])
                header[_ATTRIBUTES + 1] &= ~_CODEC_BITS
                batch = DefaultRecordBatch(raw := self._unpack(batch.compression_type, raw[_RECORDS:], bytes(header)))
            try:
                for record in batch:
                    if record.offset >= self.next_fetch_offset:
                        self.next_fetch_offset = record.offset + 1
                        yield record
            except UnicodeDecodeError:
                for record in _with_escaped_header_names(batch, raw):
                    if record.offset >= self.next_fetch_offset:
                        self.next_fetch_offset = record.offset + 1
                        yield record
        except TooLarge:
            yield self._give_up(batch, Reason.BATCH_TOO_LARGE)
        except (CorruptRecordException, ValueError, IndexError):
            if self.next_fetch_offset < batch.next_offset:
                yield self._give_up(batch, Reason.BAD_BATCH)

    def _check_old_batch(self, raw: memoryview, version: int) -> None:
        """Before Kafka 0.11 a compressed batch was the value of one record with no key, which aiokafka unpacks."""
        if codec := raw[_START.size] & _CODEC_BITS:
            self._unpack(codec, raw[26 + 8 * version :], b"")

    def _unpack(self, codec: int, packed: memoryview, prefix: bytes) -> Any:
        self._unpacking.unpacked_bytes += MAX_UNPACKED_BYTES  # This much work stays counted if the batch is refused.
        unpacked = unpack(codec, packed, prefix)
        self._unpacking.unpacked_bytes += len(unpacked) - MAX_UNPACKED_BYTES
        return unpacked

    def _give_up(self, batch: Any, reason: Reason) -> Unreadable:
        first = max(self.next_fetch_offset, getattr(batch, "base_offset", 0))
        last = max(first, batch.next_offset - 1)
        (topic, partition), self.next_fetch_offset = self._partition, last + 1
        place = fields(topic=topic, partition=partition, offset=first, last_offset=last, reason=reason)
        log.warning("Passed over offsets %d to %d of %s:%d (%s)", first, last, topic, partition, reason, extra=place)
        return Unreadable(first, last, getattr(batch, "max_timestamp", -1), reason)


def restamp(batch: bytearray, producer_id: int, epoch: int) -> None:
    """Make a finished batch the first of this producer's epoch."""
    struct.pack_into(">qhi", batch, _PRODUCER, producer_id, epoch, 0)
    struct.pack_into(">I", batch, _CRC, calc_crc32c(bytes(batch[_ATTRIBUTES:])))


def _split(data: bytes) -> Iterator[tuple[Any, int]]:
    """Each whole batch, with its version. A broker may cut the last one short."""
    view, start = memoryview(data), 0
    while start + _START.size <= len(data):
        _, length, version = _START.unpack_from(data, start)
        if (end := start + _LENGTH_END + length) > len(data):
            return
        yield view[start:end], version
        start = end


def _with_escaped_header_names(batch: Any, raw: Any) -> Iterator[KafkaRecord]:
    """The records of an unpacked batch, parsed slowly, with a backslash escape for each stray byte of a header name."""
    data, at = bytearray(raw), _RECORDS

    def number() -> int:
        nonlocal at
        value, at = decode_varint(data, at)
        return int(value)

    def string() -> bytes | None:
        nonlocal at
        if (size := number()) < 0:
            return None
        at += size
        return bytes(data[at - size : at])

    for _ in range(int.from_bytes(data[_COUNT:_RECORDS])):
        _length, _attributes, time_delta, offset_delta = number(), number(), number(), number()
        key, value = string(), string()
        headers = [((string() or b"").decode(errors="backslashreplace"), string()) for _ in range(number())]
        timestamp = batch.max_timestamp if batch.timestamp_type else batch.first_timestamp + time_delta
        yield KafkaRecord(batch.base_offset + offset_delta, timestamp, key, value, headers)
