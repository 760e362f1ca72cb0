"""Interpreter settings for a process that is ours and handles many posts."""

import gc


def collect_rarely() -> None:
    """Posts and events hold no cycles, so the default collections, every 700 objects, would only cost time."""
    gc.freeze()
    gc.set_threshold(200_000)
    gc.enable()
