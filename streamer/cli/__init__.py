"""This package is the command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import errno
from typing import Any

import click

from streamer.cli import (
    broker,
    dead_letters,
    demo,
    enrich,
    evaluate_sentiment,
    evaluate_spelling,
    feedback,
    run,
    sample,
    send,
    tail,
    train,
    vocabulary,
)
from streamer.cli.inputs import BAD_ROWS
from streamer.cli.running import interrupt_on_signals
from streamer.cli.terminal import counted, printable
from streamer.errors import StreamerError


class _Commands(click.Group):
    """This is the top-level command group, which turns errors and bad rows into a message and an exit status."""

    def invoke(self, context: click.Context) -> Any:
        """Run a command, and report a fault in the input or the set-up as one line rather than a traceback."""
        try:
            super().invoke(context)
        except StreamerError as error:
            raise click.ClickException(printable(str(error))) from None
        except OSError as error:
            if error.errno == errno.EPIPE or not error.strerror:
                raise
            raise click.ClickException(printable(f"{error.filename or 'Failed'}: {error.strerror}")) from None
        if bad_rows := context.meta.get(BAD_ROWS):
            raise click.ClickException(f"Left out {counted(bad_rows, 'bad row')}, listed above.")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="streamer")
def main() -> None:
    """Spelling correction and sentiment for a live feed of posts and reviews.

    Each setting is also a variable: --http-port is STREAMER_HTTP_PORT.
    """
    interrupt_on_signals()


@main.group()
def evaluate() -> None:
    """Score the models on labelled files."""


for module in (demo, broker, run, enrich, send, sample, tail, feedback, vocabulary, dead_letters, train):
    main.add_command(module.command)
for module in (evaluate_sentiment, evaluate_spelling):
    evaluate.add_command(module.command)
