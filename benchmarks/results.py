"""Prints results in the form that the docs hold them."""

from collections.abc import Iterable
from typing import Any


def print_table(header: Iterable[Any], lines: Iterable[Iterable[Any]], places: int = 1, title: str = "") -> None:
    """As Markdown, each line as soon as it is known."""

    def show(cells: Iterable[Any]) -> None:
        print("|", " | ".join(f"{c:.{places}f}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)

    if title:
        print(f"{title}\n")
    header = list(header)
    show(header)
    print("|---|" + "--:|" * (len(header) - 1))
    for line in lines:
        show(line)
    print()
