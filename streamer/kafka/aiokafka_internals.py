"""Our Kafka clients: aiokafka's, with the changes that reach into its private parts.

They were checked against the version that pyproject.toml pins. Each change is made to one of our own objects, and none
to a class or module of aiokafka's, so other clients in the same process behave as aiokafka documents.
"""

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Iterable
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.client import AIOKafkaClient
from aiokafka.conn import CloseReason
from aiokafka.producer.sender import SendProduceReqHandler
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.protocol.group import HeartbeatRequest, JoinGroupRequest, SyncGroupRequest
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.record.memory_records import MemoryRecords

from streamer.kafka.record_batches import FetchedRecords, Unpacking, restamp
from streamer.logs import fields

log = logging.getLogger(__name__)

_METADATA_PAUSE_SECONDS = 0.1
_SEQUENCE_NUMBERS, _EPOCHS = 2**31, 2**15
_PARTITION_OVERHEAD_BYTES = 300
"""What a request needs beside each batch, for the topic's name and the partition."""
_FORGOTTEN = (errors.OutOfOrderSequenceNumber, errors.UnknownProducerId, errors.InvalidProducerEpoch)
_ALSO_RETRIABLE = (9, 13)
"""REPLICA_NOT_AVAILABLE and NETWORK_EXCEPTION, which Kafka's protocol calls retriable and aiokafka does not."""


def _with_globals(method: Any, **replacements: Any) -> Any:
    """A copy of one of aiokafka's functions in which these names of its module mean something else."""
    return FunctionType(method.__code__, method.__globals__ | replacements)


class _Client(AIOKafkaClient):
    """The connections and cluster metadata under a consumer, producer or admin client."""

    _refreshed = -math.inf
    _refresh = _with_globals(
        AIOKafkaClient._metadata_update, MetadataRequest=partial(MetadataRequest, allow_auto_topic_creation=False)
    )
    """Asking about a deleted topic must not make the broker create it again with the wrong configuration."""

    async def _metadata_update(self, *arguments: Any) -> Any:
        """While a topic or a leader is missing, aiokafka would ask again and again with no pause."""
        await asyncio.sleep(self._refreshed + _METADATA_PAUSE_SECONDS - time.monotonic())
        self._refreshed = time.monotonic()
        return await self._refresh(*arguments)

    async def _get_conn(self, *arguments: Any, **options: Any) -> Any:
        """uvloop raises RuntimeError at a write to a connection that was reset, and aiokafka expects OSError."""
        try:
            connection = await super()._get_conn(*arguments, **options)
        except RuntimeError:  # It was reset during its handshake.
            return None
        if connection and (not connection._writer or connection._writer.is_closing()):
            connection.close(reason=CloseReason.CONNECTION_BROKEN)
            return None
        return connection

    async def send(self, node_id: int, request: Any, **options: Any) -> Any:
        """Raise those errors of a group's coordinator that aiokafka misreads. It then looks for the coordinator again.

        It takes an error in an answer about offsets for "no offset", and some passing errors for fatal ones.
        """
        response = await super().send(node_id, request, **options)
        if type(request) is OffsetFetchRequest:
            codes = [getattr(response, "error_code", 0), *(p[-1] for _, parts in response.topics for p in parts)]
            if any(codes):
                raise errors.for_code(next(filter(None, codes)))()
        elif type(request) in (JoinGroupRequest, SyncGroupRequest, HeartbeatRequest):
            error = errors.for_code(response.error_code)
            if error.retriable or (error is errors.RebalanceInProgressError and type(request) is JoinGroupRequest):
                raise error()
        return response


class Admin(AIOKafkaAdminClient):
    """An admin client that stops as the others do."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._client.__class__ = _Client

    async def stop(self) -> None:
        await self.close()


class Consumer(AIOKafkaConsumer):
    """A consumer whose records come from `record_batches`, and have only the fields of its `KafkaRecord`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._client.__class__ = _Client
        self._unpacking = Unpacking()

    async def start(self) -> None:
        def records(partition: TopicPartition, fetched: _Fetched, aborted: Any, offset: int, *_: Any) -> FetchedRecords:
            return FetchedRecords(partition, fetched.data, offset, aborted or [], self._unpacking)

        await super().start()
        fetch = _with_globals(self._fetcher._proc_fetch_request, MemoryRecords=_Fetched, PartitionRecords=records)
        self._fetcher._proc_fetch_request = MethodType(fetch, self._fetcher)

    async def getmany(self, *partitions: TopicPartition, **options: Any) -> Any:
        self._unpacking.unpacked_bytes = 0
        return await super().getmany(*partitions, **options)


class _Fetched:
    """aiokafka's MemoryRecords, and the bytes that it hides."""

    def __init__(self, data: bytes) -> None:
        self.data, parser = data, MemoryRecords(data)
        self.has_next, self.size_in_bytes = parser.has_next, parser.size_in_bytes


class Producer(AIOKafkaProducer):
    """An idempotent producer that retries for as long as it takes, in requests of at most `request_bytes`."""

    def __init__(self, topics: Iterable[str], request_bytes: int, **options: Any) -> None:
        """It keeps its metadata of these topics up to date. A single record may be larger than `request_bytes`."""
        super().__init__(enable_idempotence=True, max_batch_size=request_bytes, **options)
        self.client.__class__ = _Client
        self._topics, self._request_bytes = list(topics), request_bytes
        accumulator, sender = self._message_accumulator, self._sender
        accumulator._batch_ttl = math.inf  # Else it drops a batch whose partition has no leader for a while.
        self._drain_all, accumulator.drain_by_nodes = accumulator.drain_by_nodes, self._drain
        self._txn_manager.increment_sequence_number = self._increment_sequence_number
        produce = _with_globals(sender._send_produce_req, SendProduceReqHandler=_ProduceHandler)
        sender._send_produce_req = MethodType(produce, sender)

    async def start(self) -> None:
        await super().start()
        await self.client.set_topics(self._topics)

    def partition_count(self, topic: str) -> int:
        """How many partitions the topic had when the broker was last asked; 0 if there was no such topic."""
        return len(self.client.cluster.partitions_for_topic(topic) or ())

    def _drain(self, ignore_nodes: set[int], muted_partitions: set[TopicPartition]) -> Any:
        """aiokafka would put a batch of every partition in one request, and retry one that is too large for ever."""
        sizes, held_back = Counter[int](), set()
        for partition, batches in self._message_accumulator._batches.items():
            if partition not in muted_partitions:
                leader = self.client.cluster.leader_for_partition(partition)
                size = batches[0]._builder.size() + _PARTITION_OVERHEAD_BYTES
                if sizes[leader] and sizes[leader] + size > self._request_bytes:
                    held_back.add(partition)
                else:
                    sizes[leader] += size
        return self._drain_all(ignore_nodes, muted_partitions | held_back)

    def _increment_sequence_number(self, partition: TopicPartition, increment: int) -> None:
        """After 2**31 records on a partition the number must wrap to 0. aiokafka's goes negative."""
        numbers = self._txn_manager._sequence_numbers
        numbers[partition] = (numbers[partition] + increment) % _SEQUENCE_NUMBERS


class _ProduceHandler(SendProduceReqHandler):
    """Sends one produce request, and decides which of its failed batches to send again."""

    def _can_retry(self, error: Any, batch: Any) -> bool:
        if isinstance(error, _FORGOTTEN) and self._sender._txn_manager.transactional_id is None:
            return self._start_afresh(batch)
        return bool(error.retriable) or getattr(error, "errno", None) in _ALSO_RETRIABLE

    def _start_afresh(self, batch: Any) -> bool:
        """Take a new epoch, in which each partition's sequence starts at 0, as Java's producer does (KIP-360).

        The broker did not write this batch, and a partition has one in flight at a time, so order is kept.
        """
        manager = self._sender._txn_manager
        if batch.tp in manager._sequence_numbers:  # Otherwise the epoch is already new to this partition.
            if manager.producer_epoch + 1 == _EPOCHS:
                return False
            log.warning(
                "The broker has forgotten our producer, which starts afresh", extra=fields(topic=batch.tp.topic)
            )
            manager._pid_and_epoch = manager._pid_and_epoch._replace(epoch=manager.producer_epoch + 1)
            manager._sequence_numbers.clear()
        restamp(batch.get_data_buffer(), manager.producer_id, manager.producer_epoch)
        manager._sequence_numbers[batch.tp] = batch.record_count
        return True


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
