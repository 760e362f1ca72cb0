"""Decorators that compile our inner loops with numba, and keep the machine code between runs.

A `kernel` is called from Python and a `step` from other compiled code. Neither may allocate or return an array: the
caller passes arrays in. That lets numba drop reference counting, which otherwise costs more than the work whenever a
named tuple of arrays is passed on. Code that has to allocate, such as training, is an `allocating_kernel`.
Indices are not checked unless NUMBA_BOUNDSCHECK=1.
"""

import functools
import hashlib
import inspect
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent


def step(function: F) -> F:
    """Compile a function that only kernels and other steps call. Inlining it saves copying named tuples."""
    return cast(F, numba.njit(function, _nrt=False, error_model="numpy", no_cpython_wrapper=True, forceinline=True))


def kernel(function: F) -> F:
    """Compile, on its first call, a function that allocates nothing."""
    return _cached(function, _nrt=False)


def allocating_kernel(function: F) -> F:
    """Compile, on its first call, a function that may create arrays."""
    return _cached(function)


def same_types(compiled: F) -> F:
    """Call a kernel whose arguments have the same types every time, without checking that they do.

    numba takes longer to work out the type of a named tuple of arrays than we take over a short text.
    """
    entry = None

    def call(*arguments: Any) -> Any:
        nonlocal entry
        entry = entry or cast(Any, compiled).compile(tuple(map(numba.typeof, arguments)))
        return entry(*arguments)

    return cast(F, call)


def _cached(function: F, **options: bool) -> F:
    compiled = numba.njit(function, error_model="numpy", nogil=True, **options)
    users_choice = numba.config.CACHE_DIR
    root = Path(users_choice or platformdirs.user_cache_path("streamer") / "kernels")
    numba.config.CACHE_DIR = str(root / _fingerprint(Path(inspect.getfile(function)).parent))
    try:
        compiled.enable_caching()
        # On a full disk the next run compiles again, where numba would fail this one.
        compiled._cache._guard_against_spurious_io_errors = lambda: suppress(OSError)
    except RuntimeError:
        pass  # No folder is writable, so every run compiles.
    finally:
        numba.config.CACHE_DIR = users_choice
    return cast(F, compiled)


@functools.cache
def _fingerprint(folder: Path) -> str:
    """Identify all that a kernel in this folder can be built from.

    numba only notices a change to the kernel's own file, and would run stale code for a step defined in another.
    """
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for path in (
        Path(__file__),
        _PACKAGE / "prefetch.py",
        *sorted(_PACKAGE.glob("text/*.py")),
        *sorted(folder.glob("*.py")),
    ):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class _CompileNotice(event.Listener):
    """Says once why this run is slow to start."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("streamer."):
            self.said = True
            logging.getLogger(__name__).warning("Compiling streamer's kernels, which later runs will find ready.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
