"""Taking values out of a record by dotted path, and putting a record in streamer's own form together."""

from collections.abc import Callable
from typing import Any

from streamer.records.values import ABSENT, Record, is_null


def canonical(name: str) -> str:
    """A field's name however it was typed: `Created At` is `created_at`."""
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
    """The first of two fields that is not null. Both are removed, being forms of the same thing."""
    value, other = record.pop(first, None), record.pop(second, None)
    return other if value is None else value


def take_text(record: Any, *paths: str) -> Any:
    """Remove each form of one text, and return the first that is not empty. Null is empty, and absent is None."""
    texts = ["" if is_null(text) else text for path in paths if (text := take(record, path, ABSENT)) is not ABSENT]
    return next((text for text in texts if text != ""), "" if texts else None)


def objects(value: Any) -> list[Record]:
    """The objects in what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def joined_text(parts: list[Any], clean: Callable[[str], str] = str) -> Any:
    """A title and a body as one text. If a part is not a string, that part, for the post's reader to refuse."""
    text = None
    for part in parts:
        if isinstance(part, str):
            text = f"{text}\n{clean(part)}" if text and part else text or clean(part)
        elif part is not None:
            return part
    return text


def joined_id(parts: list[Any]) -> Any:
    """Several values as one id, or None if one is missing."""
    if len(parts) == 1:
        return parts[0]
    return None if None in parts or "" in parts else "/".join(map(str, parts))


def with_fields(rest: Record, ours: Record) -> Record:
    """`rest` with our fields set. A value of its own under one of those names is kept as `original_<name>`.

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
    """As `with_fields`, where none of our names can be trusted to mean what it means to us."""
    return with_fields(rest, {"id": id, "source": None, "created_at": created_at, "lang": lang, "text": text})
