"""These helpers take values out of a record by dotted path, and assemble a record in streamer's own form."""

from collections.abc import Callable
from typing import Any

from streamer.records.values import ABSENT, Record, is_null


def canonical(name: str) -> str:
    """Normalise a field's name, so that `Created At` becomes `created_at`."""
    return "_".join(name.casefold().replace("-", " ").split())


def take(record: Any, path: str, absent: Any = None) -> Any:
    """Remove and return the value at a path such as `review.body` or `items.0.text`."""
    if record is None:
        return absent
    if isinstance(record, dict) and (path in record or "." not in path):
        return record.pop(path, absent)
    first, dot, rest = path.partition(".")
    if isinstance(record, list) and first.isdecimal() and int(first) < len(record):
        return take(record[int(first)], rest, absent) if dot else record[int(first)]
    return take(record.get(first), rest, absent) if isinstance(record, dict) else absent


def take_first(record: Record, first: str, second: str) -> Any:
    """Remove two alternative fields, and return the first that is not null."""
    value, other = record.pop(first, None), record.pop(second, None)
    return other if value is None else value


def take_text(record: Any, *paths: str) -> Any:
    """Remove each form of one text, and return the first that is not empty. Null gives "", and no field gives None."""
    texts = ["" if is_null(text) else text for path in paths if (text := take(record, path, ABSENT)) is not ABSENT]
    return next((text for text in texts if text != ""), "" if texts else None)


def objects(value: Any) -> list[Record]:
    """Return the JSON objects in a list, or none if the value is not a list."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def joined_text(parts: list[Any], clean: Callable[[str], str] = str) -> Any:
    """Join a title and a body with a line break. A part that is not a string is returned instead, to be refused."""
    text = None
    for part in parts:
        if isinstance(part, str):
            text = f"{text}\n{clean(part)}" if text and part else text or clean(part)
        elif part is not None:
            return part
    return text


def joined_id(parts: list[Any]) -> Any:
    """Join several values into one id with slashes, or return None if one is missing."""
    if len(parts) == 1:
        return parts[0]
    return None if None in parts or "" in parts else "/".join(map(str, parts))


def with_fields(rest: Record, ours: Record) -> Record:
    """Set our fields in `rest` and return it. A value that it had under such a name moves to `original_<name>`.

    A text of None was not found, and is left out, since null would read as an empty text.
    """
    for name in ours:
        if name in rest:
            rest[f"original_{name}"] = rest.pop(name)
    rest.update(ours)
    if rest.get("text", "") is None and "text" in ours:
        del rest["text"]
    return rest


def platform_post(rest: Record, *, id: Any, created_at: Any, text: Any, lang: Any = None) -> Record:
    """Assemble a platform's post. The payload's own `source` and the like are kept as `original_<name>`."""
    return with_fields(rest, {"id": id, "source": None, "created_at": created_at, "lang": lang, "text": text})
