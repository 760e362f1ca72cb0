"""Publishing from the command line: posts, labels and vocabulary entries."""

import asyncio
import threading
import zlib
from collections import defaultdict, deque
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable, Sequence
from concurrent.futures import Future
from typing import TypeVar

import orjson

from streamer.feeds.records import Entry, Label, Post
from streamer.settings import Cluster
from streamer.stream.sink import Headers, Outgoing, open_sink
from streamer.stream.topics import ensure_topics

T = TypeVar("T")

_IN_FLIGHT = 4
_FRAMING_BYTES = 128


def outgoing(item: Post | Label | Entry, headers: Headers) -> Outgoing:
    """A post's key is its id, so that its later versions follow it in order."""
    return item.id.encode() if type(item) is Post else None, orjson.dumps(item.record()), headers


async def publish(
    cluster: Cluster, role: str, batches: AsyncIterable[Sequence[Outgoing]], on_bad_row: Callable[[str], None] = print
) -> int:
    """Returns how many records were sent, once the broker has all of them. The topic is created if it is missing.

    A record that is too large for the topic goes to `on_bad_row`, and the others go on.
    """
    topics, count = await ensure_topics(cluster, [role]), 0
    topic, waiting = topics[role], deque[Awaitable[None]]()
    async with open_sink(cluster, topics) as sink:
        async for records in batches:
            spread, output = defaultdict(list), sink.output()
            for record in records:
                key, value = record[0] or b"", record[1] or b""
                if len(key) + len(value) + _FRAMING_BYTES > topic.max_bytes:
                    start = value[:60].decode(errors="ignore")
                    on_bad_row(f"{start}…: the record is over {topic.name}'s limit of {topic.max_bytes:,} bytes")
                else:
                    spread[zlib.crc32(key) % topic.partitions].append(record)  # As librdkafka chooses
            for partition, some in spread.items():
                output.add(topic, partition, some)
            waiting.append(await sink.send([output]))
            count += sum(map(len, spread.values()))
            if len(waiting) > _IN_FLIGHT:
                await waiting.popleft()
        for confirmation in waiting:
            await confirmation
    return count


async def without_blocking(items: Iterable[T]) -> AsyncIterator[T]:
    """Each item is taken in a thread, so that what came before is sent while a pipe is silent.

    The thread is a daemon, as an executor's would hold up Ctrl-C until the pipe spoke.
    """
    iterator = iter(items)

    def take(taken: Future[list[T]]) -> None:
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
