"""The `streamer broker` command runs a local Kafka."""

from contextlib import suppress
from pathlib import Path

import click

from streamer.cli.options import option
from streamer.cli.terminal import note

kafka_port_option = option(
    "--kafka-port",
    type=click.IntRange(0, 65535),
    default=9092,
    show_default=True,
    help="On 127.0.0.1; 0 takes a free one.",
)


@click.command("broker")
@kafka_port_option
@option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where Kafka keeps its topics. Default: in the user's data folder.",
)
@option(
    "--nodes",
    type=click.Choice([1, 3]),
    default=1,
    show_default=True,
    help="Three nodes listen on consecutive ports, keep their own topics, and go on if one is killed.",
)
def command(kafka_port: int, data_dir: Path | None, nodes: int) -> None:
    """Run Apache Kafka on this machine, until Ctrl-C."""
    import platformdirs

    from streamer.local.cluster import LocalCluster
    from streamer.local.kafka import LocalKafka

    root = data_dir or platformdirs.user_data_path("streamer")
    kafka = (
        LocalKafka(root / "kafka", kafka_port, note)
        if nodes == 1
        else LocalCluster(root / "kafka-cluster", kafka_port, note)
    )
    with suppress(KeyboardInterrupt), kafka:
        note(f"Kafka is listening on {kafka.address}, with its data in {kafka.folder}. Ctrl-C stops it.")
        kafka.wait()
