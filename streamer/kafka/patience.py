"""Waiting for a broker that does not answer, and giving up in time."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from aiokafka.errors import KafkaError

from streamer.errors import StreamerError
from streamer.settings import Cluster

T = TypeVar("T")

log = logging.getLogger(__name__)

NOTICE_SECONDS = 5.0
_RETRY_SECONDS = 0.2


@asynccontextmanager
async def patience(cluster: Cluster) -> AsyncIterator[None]:
    """Guard a wait for Kafka: say so if it is long, and end it with a StreamerError after `--kafka-timeout`."""
    how_long = f"for up to {cluster.kafka_timeout} s" if cluster.kafka_timeout else "until it does"
    message = "Kafka at %s is not answering; waiting %s."
    notice = asyncio.get_running_loop().call_later(NOTICE_SECONDS, log.warning, message, cluster.brokers, how_long)
    try:
        async with asyncio.timeout(cluster.kafka_timeout or None):
            yield
    except TimeoutError:
        raise StreamerError(
            f"Kafka at {cluster.brokers} has not answered for {cluster.kafka_timeout} s. See --kafka-timeout."
        ) from None
    finally:
        notice.cancel()


async def retried(cluster: Cluster, ask: Callable[[], Awaitable[T]]) -> T:
    """The answer to a request, which is sent again while a broker is away or a coordinator is loading or moving."""
    cause = ""
    try:
        async with patience(cluster):
            while True:
                try:
                    return await ask()
                except (KafkaError, TimeoutError) as error:
                    if isinstance(error, KafkaError) and not error.retriable:
                        raise
                    cause = f" The last try gave {str(error) or type(error).__name__}."
                await asyncio.sleep(_RETRY_SECONDS)
    except StreamerError as error:
        raise StreamerError(f"{error}{cause}") from None
