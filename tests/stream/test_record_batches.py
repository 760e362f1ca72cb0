"""Reading fetched bytes, against batches that aiokafka's builders wrote."""

import tracemalloc

import pytest
from aiokafka import TopicPartition
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.legacy_records import LegacyRecordBatchBuilder

from streamer.kafka import compression
from streamer.kafka.record_batches import FetchedRecords, Unpacking

GZIP, SNAPPY, LZ4, ZSTD = 1, 2, 3, 4
FORMS = [(2, codec) for codec in (GZIP, SNAPPY, LZ4, ZSTD)] + [(1, GZIP), (1, SNAPPY)]


def batch(first, values, version=2, codec=0):
    if version == 2:
        builder = DefaultRecordBatchBuilder(2, codec, 0, -1, -1, -1, 10**9)
        for number, value in enumerate(values):
            builder.append(number, 1000, None, value, [])
    else:
        builder = LegacyRecordBatchBuilder(version, codec, 10**9)
        for number, value in enumerate(values):
            builder.append(number, 1000, None, value)
    return (first if version == 2 else first + len(values) - 1).to_bytes(8) + builder.build()[8:]


def read(data, offset=0, unpacking=None):
    records = FetchedRecords(TopicPartition("posts", 0), bytes(data), offset, [], unpacking or Unpacking())
    return [(record.offset, getattr(record, "reason", record.value)) for record in records], records.next_fetch_offset


@pytest.mark.parametrize(("version", "codec"), [(2, 0), *FORMS])
def test_reading_starts_inside_a_batch_and_stops_before_a_cut_one(version, codec):
    values = [b"a" * 100_000, b"b", b"c" * 100_000]
    data = batch(10, values, version, codec) + batch(13, [b"d"]) + batch(14, [b"e"])[:-1]
    assert read(data, 11) == ([(11, values[1]), (12, values[2]), (13, b"d")], 14)


@pytest.mark.parametrize(("version", "codec"), FORMS)
@pytest.mark.parametrize("megabytes", [2, 20])
def test_each_codec_is_held_to_the_limit(monkeypatch, version, codec, megabytes):
    monkeypatch.setattr(compression, "MAX_UNPACKED_BYTES", 1_000_000)
    data = batch(0, [b"a" * 1_000_000] * megabytes, version, codec)
    tracemalloc.start()
    try:
        assert read(data) == ([(megabytes - 1, "batch_too_large")], megabytes)
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()


def test_a_damaged_batch_is_fetched_once_more_before_it_is_given_up():
    damaged, unpacking = batch(1, [b"b", b"c"]).replace(b"b", b"x") + batch(3, [b"d"]), Unpacking()
    assert read(batch(0, [b"a"]) + damaged, 0, unpacking) == ([(0, b"a")], 1)
    assert read(damaged, 1, unpacking) == ([(2, "bad_batch"), (3, b"d")], 4)
