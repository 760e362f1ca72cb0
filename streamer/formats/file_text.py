"""This module reads a file's text piece by piece as it arrives, and decompresses it if its name says so."""

import codecs
import gzip
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

from streamer.errors import StreamerError

STDIN = Path("-")
COMPRESSED = (".gz", ".zst")
_PIECE_BYTES = 256 * 1024
"""Large enough to spread the cost of a batch, and small enough that its arrays stay in the processor's cache."""
_ZSTD_WINDOW_LOG = 31
"""Reddit's dumps need the largest."""
_QUOTED = re.compile(r'"[^"]*"')

codecs.register_error("streamer.mark", lambda error: ("\udcff", error.end))


def read_pieces(
    path: Path, encoding: str, on_bytes: Callable[[int], None], on_damage: Callable[[str], None]
) -> Iterator[str]:
    """Yield a file's text in pieces, with \\n for each line end and a lone surrogate for bytes that do not decode.

    `on_bytes` is called with the number of further bytes read. A damaged archive yields what it can, and `on_damage` is
    called with the cause.
    """
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    except LookupError:
        raise StreamerError(f"there is no encoding named {encoding!r}") from None
    return _with_line_feeds(codecs.iterdecode(_byte_pieces(path, on_bytes, on_damage), codec, "streamer.mark"))


def _with_line_feeds(pieces: Iterable[str]) -> Iterator[str]:
    """Normalise line ends. A lone carriage return is one only in a file whose lines end so, and is otherwise text."""
    held, ends_in_cr = "", None
    for piece in chain(pieces, [None]):
        text, held = held + (piece or ""), ""
        if "\r" in text:
            if piece is not None and (cut := max(len(text.rstrip("\r")), len(text) - 2)) < len(text):
                text, held = text[:cut], text[cut:]  # A line feed may follow.
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
        if ends_in_cr is None and ("\n" in text or "\r" in text):
            bare = _QUOTED.sub("", text)
            ends_in_cr = "\r" in text.partition("\n")[0] and bare.count("\r") > bare.count("\n")
        yield text.replace("\r", "\n") if ends_in_cr else text


def _byte_pieces(path: Path, on_bytes: Callable[[int], None], on_damage: Callable[[str], None]) -> Iterator[bytes]:
    with ExitStack() as stack:
        file: Any = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
        content, damage = _decompressed(file, path.suffix.lower())
        position, piece = 0, bytearray()
        try:
            while more := content.read1(_PIECE_BYTES):
                piece += more
                # A decompressor hands over a few kilobytes at a time, which would make batches small.
                if content is file or len(piece) >= _PIECE_BYTES:
                    reached = file.tell() if file.seekable() else position + len(piece)
                    on_bytes(reached - position)
                    yield bytes(piece)
                    position, piece = reached, bytearray()
        except damage as error:
            on_damage(f"the archive is damaged or cut short ({error})")
        yield bytes(piece)


def _decompressed(file: Any, suffix: str) -> tuple[Any, tuple[type[Exception], ...]]:
    """Return a stream of the file's content, and the exceptions that mean it is damaged."""
    if suffix == ".gz":
        return gzip.open(file), (EOFError, gzip.BadGzipFile, zlib.error)
    if suffix == ".zst":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        options = {int(zstd.DecompressionParameter.window_log_max): _ZSTD_WINDOW_LOG}
        return zstd.ZstdFile(file, options=options), (EOFError, zstd.ZstdError)
    return file, ()
