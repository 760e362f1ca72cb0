"""Taking values out of a record by dotted path, and putting a record in streamer's own form together."""

from collections.abc import Callable
from typing import Any

from streamer.feeds.records import POST_FIELDS, Record


def canonical(name: str) -> str:
    """A field's name however it was typed: `Created At` is `created_at`."""
    return "_".join(name.casefold().replace("-", " ").split())


def take(record: Any, path: str, absent: Any = None) -> Any:
    """Remove and return the value at a path such as `review.body` or `items.0.text`."""
    if isinstance(record, dict) and path in record:
        return record.pop(path)
    first, dot, rest = path.partition(".")
    if isinstance(record, list) and first.isdecimal() and int(first) < len(record):
        return take(record[int(first)], rest, absent) if dot else record[int(first)]
    return take(record.get(first), rest, absent) if dot and isinstance(record, dict) else absent


def take_first(record: Any, *paths: str) -> Any:
    """The first value that is not null. The others are removed too, being other forms of the same thing."""
    return next((value for value in [take(record, path) for path in paths] if value is not None), None)


def joined_text(parts: list[Any], clean: Callable[[str], str] = str) -> Any:
    """A title and a body as one text. If a part is not a string, that part, for the post's reader to refuse."""
    present = [part for part in parts if part is not None]
    if not all(isinstance(part, str) for part in present):
        return next(part for part in present if not isinstance(part, str))
    return "\n".join(clean(part) for part in present if part) if present else None


def joined_id(parts: list[Any]) -> Any:
    """Several values as one id, or None if one is missing."""
    if len(parts) == 1:
        return parts[0]
    return None if None in parts or "" in parts else "/".join(map(str, parts))


def with_fields(rest: Record, **ours: Any) -> Record:
    """`rest` with our fields set. A value of its own under one of those names is kept as `original_<name>`."""
    for name, value in ours.items():
        if name in rest:
            rest[f"original_{name}"] = rest.pop(name)
        rest[name] = value
    return rest


def platform_post(rest: Record, **ours: Any) -> Record:
    """As `with_fields`, where none of our names can be trusted to mean what it means to us."""
    return with_fields(rest, **(dict.fromkeys(POST_FIELDS) | ours))
