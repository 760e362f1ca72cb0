"""This module runs three Apache Kafka nodes on loopback, for trying out what happens when a broker fails."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NoReturn, Self

from streamer.local.kafka import HOST, LocalKafka, free_port

_NODES = 3
_REPLICATED = {
    "default.replication.factor": _NODES,
    "min.insync.replicas": 2,
    "offsets.topic.num.partitions": _NODES,
    "offsets.topic.replication.factor": _NODES,
    "transaction.state.log.min.isr": 2,
    "transaction.state.log.replication.factor": _NODES,
}


class LocalCluster:
    """This is a Kafka cluster whose nodes are each a broker and a controller, with a replica of every partition.

    It runs for as long as its context. Any one node may be stopped or killed, and started again.
    """

    def __init__(
        self,
        folder: Path,
        port: int = 0,
        say: Callable[[str], None] = lambda message: None,
        *,
        config: Mapping[str, object] | None = None,
    ) -> None:
        """The nodes listen on this port and the next two. Port 0 takes free ones."""
        self.folder = folder.resolve()
        controllers = {node_id: free_port() for node_id in range(1, _NODES + 1)}
        voters = ",".join(f"{node_id}@{HOST}:{controller}" for node_id, controller in controllers.items())
        self.nodes = [
            LocalKafka(
                folder / f"node-{node_id}",
                port and port + node_id - 1,
                say,
                config={**_REPLICATED, "node.id": node_id, "controller.quorum.voters": voters, **(config or {})},
                controller_port=controller,
            )
            for node_id, controller in controllers.items()
        ]
        self.address = ",".join(node.address for node in self.nodes)

    def __enter__(self) -> Self:
        with ExitStack() as on_failure:
            for node in self.nodes:
                node.launch()
                on_failure.callback(node.kill)
            for node in self.nodes:
                node.wait_until_listening()
            on_failure.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        """Kill the nodes, since the last to stop would wait in vain for the others to take over its partitions."""
        for node in self.nodes:
            node.kill()

    def wait(self) -> NoReturn:
        """Wait until every node has ended, and raise a StreamerError that says why the last one did."""
        for node in self.nodes[:-1]:
            node.process.wait()
        self.nodes[-1].wait()
