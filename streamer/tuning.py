"""Interpreter settings for a process that is ours and handles many posts."""

import ctypes
import gc

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_BYTES = 64 << 20


def collect_rarely() -> None:
    """Posts and events hold no cycles, so the default collections, every 700 objects, would only cost time."""
    gc.freeze()
    gc.set_threshold(200_000)
    gc.enable()


def reuse_memory() -> None:
    """Each batch frees some megabytes. glibc would give them back, and the system would clear them for the next."""
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_MMAP_THRESHOLD, _KEPT_BYTES // 2)
        set_option(_M_TRIM_THRESHOLD, _KEPT_BYTES)


def release_memory() -> None:
    """Give back what loading, compiling or saving has freed, which glibc would keep for itself."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
