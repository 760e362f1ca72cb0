"""Publishing from the command line: posts, labels and vocabulary entries."""

import asyncio
import sys
import threading
from collections import defaultdict
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable, Sequence
from concurrent.futures import Future
from typing import TypeVar

import orjson

from streamer.kafka.partitioner import partition_of
from streamer.kafka.patience import patience
from streamer.kafka.record_batches import Headers
from streamer.kafka.sink import Outgoing, Output, Sink, open_sink
from streamer.kafka.topics import Topic, ensure_topics
from streamer.records.entries import Entry
from streamer.records.labels import Label
from streamer.records.posts import Post
from streamer.settings import Cluster

T = TypeVar("T")

_IN_FLIGHT = 4
_FRAMING_BYTES = 128


def outgoing(item: Post | Label | Entry, headers: Headers) -> Outgoing:
    """The Kafka record for an item. A post's key is its id, so that its later versions follow it in order."""
    return item.id.encode() if type(item) is Post else None, orjson.dumps(item.record()), headers


async def publish(
    cluster: Cluster,
    role: str,
    batches: AsyncIterable[Sequence[Outgoing]],
    on_bad_row: Callable[[str], None] = print,
    on_confirmed: Callable[[int], None] = lambda count: None,
) -> None:
    """Send records to one of our topics, which is created if it is missing, and return once the broker has them all.

    `on_confirmed` hears 0 once we are connected, and then how many more records the broker has, in order. A record
    that is too large for the topic goes to `on_bad_row`, and the others go on. Raises StreamerError if the broker stays
    away, even while no batch comes.
    """
    topics = await ensure_topics(cluster, [role])
    unconfirmed: asyncio.Queue[tuple[Awaitable[None], int]] = asyncio.Queue(_IN_FLIGHT)

    async def confirm_in_order() -> None:
        while True:
            confirmation, count = await unconfirmed.get()
            async with patience(cluster):
                await confirmation
            on_confirmed(count)
            unconfirmed.task_done()

    async with open_sink(cluster, topics) as sink, asyncio.TaskGroup() as tasks:
        on_confirmed(0)
        confirming = tasks.create_task(confirm_in_order())
        async for records in batches:
            fitting = [record for record in records if _fits(record, topics[role], on_bad_row)]
            async with patience(cluster):
                confirmation = await sink.send(_by_key(sink, topics[role], fitting))
            await unconfirmed.put((confirmation, len(fitting)))
        await unconfirmed.join()
        confirming.cancel()


def _fits(record: Outgoing, topic: Topic, on_bad_row: Callable[[str], None]) -> bool:
    key, value = record[0] or b"", record[1] or b""
    if len(key) + len(value) + _FRAMING_BYTES <= topic.max_bytes:
        return True
    start = value[:60].decode(errors="ignore")
    on_bad_row(f"{start}…: the record is over {topic.name}'s limit of {topic.max_bytes:,} bytes")
    return False


def _by_key(sink: Sink, topic: Topic, records: list[Outgoing]) -> Output:
    spread, output = defaultdict(list), sink.output()
    partitions = sink.producer.partition_count(topic.name) or topic.partitions
    for record in records:
        spread[partition_of(record[0], partitions) if record[0] else 0].append(record)
    for partition, some in spread.items():
        output.add(topic, partition, some)
    return output


async def without_blocking(items: Iterable[T]) -> AsyncIterator[T]:
    """The same items, each taken in a thread so that what came before is sent while a pipe is silent.

    The thread is a daemon, as an executor's would hold up Ctrl-C until the pipe spoke.
    """
    iterator = iter(items)

    def take(taken: Future[list[T]], stdin: object = sys.stdin) -> None:
        """It holds `stdin`, since Python aborts if it closes that at exit while this thread is reading it."""
        taken.set_running_or_notify_cancel()
        try:
            taken.set_result([next(iterator)])
        except StopIteration:
            taken.set_result([])
        except Exception as error:
            taken.set_exception(error)

    while True:
        threading.Thread(target=take, args=[taken := Future[list[T]]()], daemon=True).start()
        if not (found := await asyncio.wrap_future(taken)):
            return
        yield found[0]
