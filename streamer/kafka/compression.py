"""Unpacking a compressed Kafka batch, up to a limit on its size."""

from collections.abc import Callable

import cramjam

MAX_UNPACKED_BYTES = 64 * 1024 * 1024
"""Producers fill a batch with a megabyte or so, which some count before they compress it and some after."""
_GROWTH = 8
_XERIAL_MAGIC = b"\x82SNAPPY\0"
_XERIAL_HEADER_BYTES = 16
_OUTPUT_IS_FULL = ("failed to write whole buffer", "is smaller than required")
"""cramjam has one kind of error, so only its message tells a full buffer from damaged input."""


class TooLarge(Exception):
    """The batch unpacks to more than MAX_UNPACKED_BYTES."""


def unpack(codec: int, packed: memoryview, prefix: bytes = b"") -> bytearray:
    """The prefix, followed by the unpacked bytes. Raises TooLarge, or ValueError if they are damaged."""
    if codec not in _CODECS:
        raise ValueError("unknown compression")
    room = len(packed) + 1024
    while room < MAX_UNPACKED_BYTES:
        room = min(room * _GROWTH, MAX_UNPACKED_BYTES)
        unpacked = bytearray(len(prefix) + room)
        try:
            with memoryview(unpacked)[len(prefix) :] as target:
                size = _CODECS[codec](packed, target)
        except cramjam.DecompressionError as error:
            if not any(words in str(error) for words in _OUTPUT_IS_FULL):
                raise ValueError("damaged compression") from None
        else:
            unpacked[: len(prefix)] = prefix
            del unpacked[len(prefix) + size :]
            return unpacked
    raise TooLarge


def _snappy_into(packed: memoryview, target: memoryview) -> int:
    """Java clients write a header and then blocks that each start with their length; others write one bare block."""
    if packed[: len(_XERIAL_MAGIC)] != _XERIAL_MAGIC:
        return cramjam.snappy.decompress_raw_into(packed, target)
    at, size = _XERIAL_HEADER_BYTES, 0
    while at < len(packed):
        end = at + 4 + int.from_bytes(packed[at : at + 4])
        size += cramjam.snappy.decompress_raw_into(packed[at + 4 : end], target[size:])
        at = end
    return size


_CODECS: dict[int, Callable[[memoryview, memoryview], int]] = {
    1: cramjam.gzip.decompress_into,
    2: _snappy_into,
    3: cramjam.lz4.decompress_into,
    4: cramjam.zstd.decompress_into,
}
