"""This module decodes JSON as feeds really write it, into values that can be encoded again."""

import json
import re
from typing import Any

import orjson

from streamer.records.refusals import MAX_NESTING, MAX_RECORD_BYTES, Reason, Refused, record_too_large

_SURROGATE = re.compile("[\ud800-\udfff]")
_EXACT = frozenset({str, int, bool, type(None)})
_OUTLINE = bytes.maketrans(b"123456789{", b"000000000[")
_LONG_NUMBER = b"0" * 20
_INTEGERS = range(-(2**63), 2**64)


def decode(data: bytes, limit: int = MAX_RECORD_BYTES) -> Any:
    """Parse one JSON record of at most `limit` bytes. Raises Refused."""
    if len(data) > limit:
        raise record_too_large()
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        pass  # The standard library also takes NaN and half an emoji.
    else:
        if _is_flat(value) or (type(value) is list and all(map(_is_flat, value))) or _is_safe_for_orjson(data):
            return value
    try:
        return repaired(json.loads(text_of(data), strict=False))
    except RecursionError:
        raise too_deep() from None
    except Refused:
        raise
    except ValueError as error:
        raise bad_json(error) from None


def _is_flat(value: Any) -> bool:
    return _EXACT.issuperset(map(type, value.values())) if type(value) is dict else type(value) in _EXACT


def _is_safe_for_orjson(data: bytes) -> bool:
    """Tell whether orjson's result is safe to use: it rounds integers past 64 bits, and reads deeper than it writes."""
    outline = data.translate(_OUTLINE)
    return _LONG_NUMBER not in outline and (len(data) < 2 * MAX_NESTING or outline.count(b"[") <= MAX_NESTING)


def text_of(data: bytes) -> str:
    """Decode UTF-8 bytes, with or without a byte-order mark. Raises Refused."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refused(Reason.BAD_UTF8, f"byte {error.start + 1} is not valid UTF-8") from None


def repaired(value: Any, depth: int = 1) -> Any:
    """Return a copy that orjson can encode: a lone surrogate becomes U+FFFD, and an integer past 64 bits a string."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, int):
        return value if value in _INTEGERS else str(value)
    if not isinstance(value, dict | list):
        return value
    if depth > MAX_NESTING:
        raise too_deep()
    if isinstance(value, list):
        return [repaired(item, depth + 1) for item in value]
    return {repaired(name): repaired(item, depth + 1) for name, item in value.items()}


def check_decoded(text: str) -> None:
    """Raise Refused if a file's text holds the mark that `read_pieces` leaves for bytes it could not decode."""
    if not text.isascii() and _SURROGATE.search(text):
        raise Refused(Reason.BAD_UTF8, "some bytes are not valid in the file's encoding")


def bad_json(error: ValueError) -> Refused:
    """Return the refusal for a JSON parser's error."""
    return Refused(Reason.BAD_JSON, f"not valid JSON ({getattr(error, 'msg', 'a number is too long')})")


def too_deep() -> Refused:
    """Return the refusal for a record that is nested past the limit."""
    return Refused(Reason.TOO_DEEP, f"the record is nested more than {MAX_NESTING} deep")
