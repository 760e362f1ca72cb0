"""This module formats an event as a line for a person to read."""

from typing import Any

import click

from streamer.cli.terminal import printable

_COLOURS = {"negative": "red", "positive": "green"}


def event_line(event: dict[str, Any]) -> str:
    """Return an event's source, its label and score, and its text with each correction shown as [wrong→right]."""
    sentiment, text, at, pieces = event["sentiment"], event["text"], 0, []
    for edit in event["corrections"]:
        marked = f"[{edit['original']}→{edit['replacement']}]"
        pieces += [printable(text[at : edit["start_char"]]), click.style(printable(marked), fg="yellow")]
        at = edit["end_char"]
    label = sentiment["label"] if sentiment else f"({event['lang'] if text.strip() else 'empty'})"
    score = f"{sentiment['scores'][label]:.2f}" if sentiment else ""
    verdict = click.style(f"{printable(label):<8} {score:>4}", fg=_COLOURS.get(label))
    source = click.style(printable(event["source"])[:12].ljust(12), dim=True)
    return f"{source} {verdict}  {''.join(pieces)}{printable(text[at:])}"
