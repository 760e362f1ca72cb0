"""This module writes messages and output for a person or a pipe."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CONTROL_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Return a user's text on one line, with no control character that a terminal would act on."""
    return _CONTROL.sub(lambda char: " " if char[0].isspace() else "\ufffd", text)


def note(message: str) -> None:
    """Print a message for the user on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, such as "1 post" or "1,200 posts"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@contextmanager
def progress(title: str, total: int, *, wanted: bool = True) -> Iterator[Callable[..., None]]:
    """Show a progress bar if standard error is a terminal, and yield a function that advances it by some steps."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda steps=1: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total)
        yield lambda steps=1: bar.advance(task, steps)


def json_lines(values: Iterable[Any]) -> bytes:
    """Encode values as JSON Lines."""
    import orjson

    lines, dumps, option = bytearray(), orjson.dumps, orjson.OPT_APPEND_NEWLINE
    for value in values:  # One at a time, as orjson's results each hold a large buffer
        lines += dumps(value, None, option)
    return bytes(lines)


def write_json(lines: bytes) -> None:
    """Write JSON Lines to standard output at once."""
    if sys.stdout.isatty():
        lines = _CONTROL_IN_JSON.sub(lambda char: f"\\u{ord(char[0]):04x}", lines.decode(errors="replace")).encode()
    view = memoryview(lines)
    while view:  # Unbuffered output may take only a part.
        view = view[sys.stdout.buffer.write(view) :]
    sys.stdout.buffer.flush()
