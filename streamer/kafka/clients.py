"""Kafka clients for the user's cluster, which say in one line why they cannot connect."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Awaitable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

from aiokafka.errors import KafkaError

from streamer.errors import StreamerError
from streamer.kafka.aiokafka_internals import Admin, Consumer, Producer
from streamer.settings import Cluster

CONNECT_SECONDS = 15
_STOP_SECONDS = 0.7
FETCH_BYTES = 4 * 1024 * 1024


def admin(cluster: Cluster) -> AbstractAsyncContextManager[Admin]:
    """A client for questions about topics and groups."""
    return _started(Admin(**_connection(cluster)), cluster)


def consumer(cluster: Cluster, **options: Any) -> AbstractAsyncContextManager[Consumer]:
    """A consumer that never commits by itself, and never sees an aborted transaction."""
    ours = {"enable_auto_commit": False, "isolation_level": "read_committed", "fetch_max_bytes": FETCH_BYTES}
    return _started(Consumer(**_connection(cluster), **(ours | options)), cluster)


def producer(
    cluster: Cluster, topics: Iterable[str], request_bytes: int, **options: Any
) -> AbstractAsyncContextManager[Producer]:
    """A producer that waits for all replicas, keeps order through retries, and retries while the broker is away."""
    return _started(Producer(topics, request_bytes, **_connection(cluster), **options), cluster)


@asynccontextmanager
async def _started(client: Any, cluster: Cluster) -> AsyncIterator[Any]:
    """Start a client, and stop it when the context ends. Raises StreamerError, with the cause, if it cannot connect."""
    causes, logger = _Causes(), logging.getLogger("aiokafka")
    try:
        logger.addFilter(causes)
        try:
            await asyncio.wait_for(causes.catch(client.start()), CONNECT_SECONDS)
        except (KafkaError, OSError, RuntimeError, ValueError) as error:
            raise StreamerError(_why_not(cluster, causes.last or str(error))) from None
        finally:
            logger.removeFilter(causes)
        yield client
    finally:
        # All that matters has been awaited by now, and a broker that is away must not hold up the exit.
        stopping = asyncio.ensure_future(client.stop())
        await asyncio.wait([stopping], timeout=_STOP_SECONDS)
        stopping.add_done_callback(lambda task: task.cancelled() or task.exception())
        stopping.cancel()


class _Causes(logging.Filter):
    """Takes the cause of a failed start out of aiokafka's log, since the error says only "Unable to bootstrap"."""

    last = ""
    _task: asyncio.Task[Any] | None = None

    async def catch(self, start: Awaitable[None]) -> None:
        """Start a client. Only the lines of this task are held back, so other clients log as usual."""
        self._task = asyncio.current_task()
        await start

    def filter(self, record: logging.LogRecord) -> bool:
        if (
            not self._task
            or record.levelno < logging.WARNING
            or asyncio.current_task(self._task.get_loop()) is not self._task
        ):
            return True
        arguments = record.args if isinstance(record.args, tuple) else ()
        self.last = next((str(value) for value in arguments if isinstance(value, Exception)), self.last)
        return False


def _why_not(cluster: Cluster, cause: str) -> str:
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        advice = "Check --ssl-ca-file, and that the certificate names this host."
    elif "sasl" in cause.lower():
        advice = "Check --sasl-username, the password and --sasl-mechanism."
    elif "Errno" in cause and "SSL" not in cause and "reset" not in cause:
        advice = "Check --brokers; `streamer broker` starts a local one."
    else:
        advice = (
            f"Check that this port speaks {_protocol(cluster)} (--security-protocol), and wants no more credentials."
        )
    return f"Cannot connect to Kafka at {cluster.brokers}: {cause.rstrip('.') or 'it did not answer'}. {advice}"


def _protocol(cluster: Cluster) -> str:
    by_certificate = "SSL" if cluster.ssl_ca_file or cluster.ssl_cert_file else "PLAINTEXT"
    return cluster.security_protocol or ("SASL_SSL" if cluster.sasl_username else by_certificate)


def _connection(cluster: Cluster) -> dict[str, Any]:
    protocol = _protocol(cluster)
    servers = [server.strip() for server in cluster.brokers.split(",")]
    options: dict[str, Any] = {"bootstrap_servers": servers, "client_id": "streamer", "security_protocol": protocol}
    if protocol.endswith("SSL"):
        options["ssl_context"] = _ssl_context(cluster)
    if protocol.startswith("SASL"):
        if not (cluster.sasl_username and cluster.sasl_password):
            raise StreamerError(
                f"{protocol} needs --sasl-username, and STREAMER_SASL_PASSWORD or --sasl-password-file."
            )
        options |= {"sasl_plain_username": cluster.sasl_username, "sasl_plain_password": cluster.sasl_password}
        options["sasl_mechanism"] = cluster.sasl_mechanism
    return options


def _ssl_context(cluster: Cluster) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=cluster.ssl_ca_file)
    except OSError as error:
        raise StreamerError(f"Cannot read the CA certificate {cluster.ssl_ca_file}: {error.strerror}.") from None
    if cluster.ssl_cert_file:
        try:
            context.load_cert_chain(cluster.ssl_cert_file, cluster.ssl_key_file, cluster.ssl_key_password or "")
        except OSError as error:
            raise StreamerError(
                f"Cannot load the client certificate {cluster.ssl_cert_file} and its key: {error.strerror}. "
                "Check --ssl-key-file and the key's password."
            ) from None
    return context
