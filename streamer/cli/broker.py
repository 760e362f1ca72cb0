"""`streamer broker`"""

from contextlib import suppress
from pathlib import Path

import click

from streamer.cli.options import option
from streamer.cli.running import interrupt_on_signals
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
    help="Where Kafka keeps its topics, under kafka/. Default: in the user's data folder.",
)
def command(kafka_port: int, data_dir: Path | None) -> None:
    """Run a one-node Apache Kafka on this machine, until Ctrl-C."""
    import platformdirs

    from streamer.local.kafka import LocalKafka

    interrupt_on_signals()
    folder = (data_dir or platformdirs.user_data_path("streamer")) / "kafka"
    with suppress(KeyboardInterrupt), LocalKafka(folder, kafka_port, note) as kafka:
        note(f"Kafka is listening on {kafka.address}, with its data in {kafka.folder}. Ctrl-C stops it.")
        kafka.process.wait()
        raise kafka.failure()
