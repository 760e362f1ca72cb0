"""Interpreter settings for a process that is ours and handles many posts."""

import ctypes
import gc


def collect_rarely() -> None:
    """Posts and events hold no cycles, so the default collections, every 700 objects, would only cost time."""
    gc.freeze()
    gc.set_threshold(200_000)
    gc.enable()


def release_memory() -> None:
    """Give back what loading, compiling or saving has freed, which glibc would keep for itself."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
