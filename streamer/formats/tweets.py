"""This module finds a tweet's whole text, since its `text` field is cut short if it is long or is a retweet."""

from collections.abc import Mapping
from copy import copy, deepcopy
from typing import Any

from streamer.formats.fields import objects, take_text
from streamer.records.values import Record

_OWN_TEXT = ("extended_tweet.full_text", "note_tweet.text", "full_text", "text")
_RETWEETED_TEXT = tuple(f"retweeted_status.{path}" for path in _OWN_TEXT)
WHOLE_TEXT_FIELDS = frozenset(
    {"extended_tweet", "note_tweet", "retweeted_status", "referenced_tweets", *_OWN_TEXT[:2], *_RETWEETED_TEXT}
)
"""The fields that may hold a longer text. A tweet that was flattened to CSV has whole paths as its columns' names."""


def own_text(tweet: Record) -> Any:
    """Return the longest form of a v2 tweet's own text, without modifying the tweet."""
    return _take_own_text(tweet | {"note_tweet": copy(tweet.get("note_tweet"))})


def take_whole_text(tweet: Record, included: Mapping[str, Any] = {}) -> Any:
    """Remove and return the whole text. A retweet gives the original's, from inside itself or from `included`."""
    own, original = _take_own_text(tweet), take_text(tweet, *_RETWEETED_TEXT)
    for reference in objects(tweet.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            original = _take_own_text(reference) or included.get(str(reference.get("id"))) or original
    return original or own


def with_whole_text(record: Record) -> Record:
    """Return a record in our own form, with the whole text in place of the cut one if it is a raw tweet."""
    fields = WHOLE_TEXT_FIELDS.intersection(record)
    # With `original_text` or `full_text` beside it, `text` was put there by a layout and is not the tweet's.
    if fields and "text" in record and "original_text" not in record and "full_text" not in record:
        record |= {name: deepcopy(record[name]) for name in fields}  # A Python caller still holds them.
        record["text"] = take_whole_text(record)
    return record


def _take_own_text(tweet: Any) -> Any:
    return take_text(tweet, *_OWN_TEXT)
