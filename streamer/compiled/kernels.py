"""These decorators compile our inner loops with numba, and keep the machine code between runs.

A `kernel` is called from Python and a `step` from other compiled code. Neither may allocate or return an array: the
caller passes arrays in. That lets numba drop reference counting, which otherwise costs more than the work whenever a
named tuple of arrays is passed on. Code that has to allocate, such as training, is an `allocating_kernel`. Indices are
not checked unless NUMBA_BOUNDSCHECK=1.
"""

import functools
import hashlib
import inspect
import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

as_int = cast(Callable[[Any], int], np.int64)
"""numba's own `int` keeps a value's width and sign, and it compiles a step anew for each such type and each literal."""

_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(rb"^(?:from|import) ((?:streamer|models)[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)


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
    numba.config.CACHE_DIR = str(root / _fingerprint(Path(inspect.getfile(function))))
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
def _fingerprint(module: Path) -> str:
    """Hash all that a kernel in this file can be built from: the file, and those of ours that it imports, however deep.

    numba only notices a change to the kernel's own file, and would run stale code for a step defined in another.
    """
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    files = [module] if module.is_file() else []
    for file in files:
        source, imported = _read_module(file)
        digest.update(source)
        files += [other for other in imported if other not in files]
    return digest.hexdigest()[:16]


@functools.cache
def _read_module(file: Path) -> tuple[bytes, list[Path]]:
    """Return a file's source, and the files of ours that it imports at its top level."""
    source, modules = file.read_bytes(), []
    for module, names in _OWN_IMPORT.findall(source):
        path = _ROOT.joinpath(*module.decode().split("."))
        modules += [f"{path}.py", f"{path}/__init__.py"]
        if path.is_dir():
            modules += [f"{path}/{name}.py" for name in re.findall(r"\w+", names.decode())]
    return source, [path for path in map(Path, dict.fromkeys(modules)) if path.is_file()]


class _CompileNotice(event.Listener):
    """This listener logs, once, that this run is slow to start because it compiles."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("streamer."):
            self.said = True
            logging.getLogger(__name__).warning("Compiling streamer's kernels, which later runs will find ready.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
