"""Interpreter settings for a process that is ours and handles many posts."""

import ctypes
import gc

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_BYTES = 64 << 20


def collect_rarely() -> None:
    """Make garbage collections rare. Posts and events hold no cycles, so frequent ones would only cost time."""
    gc.freeze()
    gc.set_threshold(200_000)
    gc.enable()


def tune_for_batches() -> None:
    """Collect rarely, and keep the megabytes that each batch frees. The system would clear them again for the next."""
    collect_rarely()
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_MMAP_THRESHOLD, _KEPT_BYTES // 2)
        set_option(_M_TRIM_THRESHOLD, _KEPT_BYTES)


def release_memory() -> None:
    """Give back what loading, compiling or saving has freed, which glibc would keep for itself."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
