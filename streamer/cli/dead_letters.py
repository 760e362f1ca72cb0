"""The `streamer dead-letters` commands list refused records and send them again."""

from collections import Counter

import click

from streamer.cli.options import json_unless_terminal
from streamer.cli.running import run
from streamer.cli.settings_file import cluster_options
from streamer.cli.terminal import counted, json_lines, note, printable, write_json
from streamer.settings import Cluster

_SHOWN_CHARS = 70


@click.group("dead-letters")
def command() -> None:
    """See why records were refused, or send them again."""


@command.command("list")
@json_unless_terminal("letters")
@cluster_options
def show(as_json: bool, cluster: Cluster) -> None:
    """Show the refused records that have not been sent again."""
    from streamer.kafka.replay import waiting_letters

    reasons = Counter[str]()

    async def show_all() -> None:
        async for _, pairs in waiting_letters(cluster):
            letters = [letter.as_json() for _, letter in pairs]
            reasons.update(letter["reason"] for letter in letters)
            if as_json:
                write_json(json_lines(letters))
                continue
            for letter in letters:
                place = f"{letter['topic']}:{letter['partition']}:{letter['offset']}"
                click.echo(printable(f"{place:<26} {letter['reason']:<18} {(letter['value'] or '')[:_SHOWN_CHARS]}"))

    run(show_all)
    by_reason = "".join(f", {number:,} {reason}" for reason, number in reasons.most_common()).replace(",", ":", 1)
    note(f"{counted(reasons.total(), 'dead letter')}{by_reason}.")


@command.command("replay")
@cluster_options
def send_again(cluster: Cluster) -> None:
    """Send each waiting dead letter to the workers again, once. First fix the cause of their refusal."""
    from streamer.kafka.replay import replay

    sent, truncated = run(lambda: replay(cluster))
    note(f"Sent {counted(sent, 'dead letter')} again.")
    if truncated:
        note(f"Passed over {truncated:,} whose records could not be copied, and are whole only on their own topics.")
