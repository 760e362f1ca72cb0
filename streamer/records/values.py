"""This module holds the checks on a record's values that posts and labels share."""

from typing import Any

from streamer.records.refusals import MAX_NAME_CHARS, MAX_TEXT_CHARS, Reason, Refused

Record = dict[str, Any]
"""A decoded JSON object."""

UNKNOWN_SOURCE = "unknown"
ABSENT: Any = object()
"""Stands for a field that a record lacks, where that differs from null."""


def is_null(value: Any) -> bool:
    """Tell whether a value is null, or the NaN that data frames write for it."""
    return value is None or (isinstance(value, float) and value != value)


def read_text(value: Any) -> str:
    """Return a text field as a string, which is empty for null. Raises Refused."""
    if is_null(value):
        return ""
    if value is ABSENT:
        raise Refused(Reason.TEXT_MISSING, "there is no text", "text")
    if not isinstance(value, str):
        raise Refused(Reason.TEXT_NOT_A_STRING, "text is not a string", "text")
    if len(value) > MAX_TEXT_CHARS:
        raise Refused(Reason.TEXT_TOO_LONG, f"text is over the limit of {MAX_TEXT_CHARS:,} characters", "text")
    return str(value)


def read_name(value: Any, field: str, reason: Reason) -> str:
    """Return an id, source or label as a string: "" for null or NaN, and "7" for 7.0. Raises Refused."""
    if value is None or value != value:
        return ""
    if isinstance(value, dict | list):
        raise Refused(reason, f"{field} is neither a string nor a number", field)
    name = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if len(name) > MAX_NAME_CHARS:
        raise Refused(reason, f"{field} is over the limit of {MAX_NAME_CHARS:,} characters", field)
    return name
