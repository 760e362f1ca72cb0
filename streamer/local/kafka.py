"""This module runs one Apache Kafka node on loopback, for `streamer broker`, the demo, tests and benchmarks."""

import ctypes
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NoReturn, Self

from streamer.errors import StreamerError
from streamer.local.java import find_java, kafka_classpath

HOST = "127.0.0.1"
_CLUSTER_ID = "c3RyZWFtZXItbG9jYWwtMQ"
_JVM = ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
_ONE_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "auto.create.topics.enable": "false",
    "group.initial.rebalance.delay.ms": 0,
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
}
_START_SECONDS = 120
_STOP_SECONDS = 15
_PR_SET_PDEATHSIG = 1


def free_port() -> int:
    """Return a loopback port to listen on. It is left in TIME_WAIT, so the system does not hand it out again soon."""
    with socket.create_server((HOST, 0)) as server, socket.create_connection(address := server.getsockname()):
        server.accept()[0].close()
        return int(address[1])


def die_with_parent() -> None:
    """Have Linux kill this process when its parent dies, even by SIGKILL. Pass it as a child's `preexec_fn`."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


class LocalKafka:
    """This is one Kafka node in a child process. As a context manager, it starts and stops.

    Its data stays in `folder`, and outlives a restart. `say` is called with progress messages for the user.
    """

    def __init__(
        self,
        folder: Path,
        port: int = 0,
        say: Callable[[str], None] = lambda message: None,
        *,
        config: Mapping[str, object] | None = None,
        listeners: Mapping[str, int] | None = None,
        format_options: Sequence[str] = (),
        controller_port: int = 0,
    ) -> None:
        """Port 0 takes a free one. `listeners` has the port of each further protocol, such as SASL_SSL."""
        self.folder, self.port, self._say = folder.resolve(), port or free_port(), say
        self.address = f"{HOST}:{self.port}"
        self.log = self.folder / "kafka.log"
        self._listeners = {"PLAINTEXT": self.port, **(listeners or {})}
        self._config, self._format_options, self._controller_port = config or {}, format_options, controller_port

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def start(self) -> None:
        """Start the node and wait until it takes connections. Raises StreamerError, which says what to do."""
        self.launch()
        self.wait_until_listening()

    def launch(self) -> None:
        """Start the node's process without waiting for it, since a node of a cluster needs the others to come up."""
        try:
            socket.create_server((HOST, self.port)).close()
        except (OSError, OverflowError):
            raise StreamerError(
                f"Port {self.port} is taken. Choose another with --kafka-port or, if a Kafka runs there already, "
                f"use it with `streamer run --brokers {self.address}`."
            ) from None
        java = [find_java(self._say), *_JVM, "-cp", kafka_classpath(self._say)]
        self.folder.mkdir(parents=True, exist_ok=True)
        config = self._write_config()
        self.log.write_bytes(b"")
        if not (self.folder / "log" / "meta.properties").exists():
            storage = ["kafka.tools.StorageTool", "format", "-t", _CLUSTER_ID, "-c", config, *self._format_options]
            if self._spawn([*java, *storage]).wait():
                raise self.failure()
        self.process = self._spawn([*java, "kafka.Kafka", config])

    def wait_until_listening(self) -> None:
        """Wait until a launched node answers. If it does not, kill it and raise StreamerError."""
        try:
            self._wait_for_an_answer()
        except BaseException:
            self.kill()
            raise

    def stop(self) -> None:
        """Stop the node cleanly, or kill it if that takes too long."""
        self.process.terminate()
        try:
            self.process.wait(_STOP_SECONDS)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            self.kill()

    def kill(self) -> None:
        """End the node at once, as a crash would."""
        self.process.kill()
        self.process.wait()

    def wait(self) -> NoReturn:
        """Wait until the node ends by itself, and raise a StreamerError that says why."""
        self.process.wait()
        raise self.failure()

    def failure(self) -> StreamerError:
        """Return an error that says, from the node's log, why it ended by itself."""
        lines = self.log.read_text(errors="replace").splitlines()
        if any("Failed to acquire lock" in line for line in lines):
            return StreamerError(f"Another Kafka is using {self.folder}. Stop it, or choose another --data-dir.")
        cause = next((line for line in lines if "Exception" in line or "Error" in line), "it gave no reason")
        return StreamerError(f"Kafka stopped: {cause[:300]}. Its log is {self.log}.")

    def _spawn(self, command: list[str]) -> subprocess.Popen[bytes]:
        """Start a process in a session of its own, so that Ctrl-C reaches only us and Kafka is the last to stop."""
        with self.log.open("ab") as log:
            return subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=die_with_parent,
            )

    def _write_config(self) -> str:
        listeners = ",".join(f"{protocol}://{HOST}:{port}" for protocol, port in self._listeners.items())
        controller = f"{HOST}:{self._controller_port or free_port()}"
        config = {
            **_ONE_NODE,
            "log.dirs": self.folder / "log",
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "controller.quorum.voters": f"1@{controller}",
            **self._config,
        }
        path = self.folder / "server.properties"
        path.write_text("".join(f"{name}={_escaped(value)}\n" for name, value in config.items()))
        return str(path)

    def _wait_for_an_answer(self) -> None:
        """Ask for Kafka's API versions until it answers, since it binds its port well before it has started."""
        request, deadline = bytes.fromhex("0000000a 0012 0000 00000000 ffff"), time.monotonic() + _START_SECONDS
        while self.process.poll() is None:
            if time.monotonic() > deadline:
                raise StreamerError(f"Kafka did not start in {_START_SECONDS} seconds. Its log is {self.log}.")
            try:
                with socket.create_connection((HOST, self.port), timeout=1) as connection:
                    connection.sendall(request)
                    if connection.recv(4):
                        return
            except OSError:
                time.sleep(0.05)
        raise self.failure()


def _escaped(value: object) -> str:
    """Escape a value for a properties file, which Java reads as Latin-1 with backslash escapes in UTF-16."""
    units = memoryview(str(value).encode("utf-16")).cast("H")[1:]
    return "".join(chr(unit) if 32 <= unit < 127 and unit != ord("\\") else f"\\u{unit:04x}" for unit in units)
