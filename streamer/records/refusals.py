"""This module holds the limits on input, and the fixed lists of reasons for which a record is refused or skipped."""

from enum import StrEnum

from streamer.errors import StreamerError

MAX_RECORD_BYTES = 1024 * 1024
MAX_TEXT_CHARS = 65_536
MAX_NAME_CHARS = 2048
"""For an id, a source or a label."""
MAX_NESTING = 200
MAX_PAGE_POSTS = 10_000
MAX_PAGE_CHARS = 3_000_000
"""For all texts of one record, where each retweet repeats its original. A hundred of X's longest posts fit."""


class Reason(StrEnum):
    """A reason says why a record was refused. Dead letters, metrics and HTTP errors show its value."""

    BAD_UTF8 = "bad_utf8"
    BAD_JSON = "bad_json"
    BAD_ROW = "bad_row"
    NOT_AN_OBJECT = "not_an_object"
    RECORD_TOO_LARGE = "record_too_large"
    TOO_DEEP = "too_deep"
    TEXT_MISSING = "text_missing"
    TEXT_NOT_A_STRING = "text_not_a_string"
    TEXT_TOO_LONG = "text_too_long"
    BAD_ID = "bad_id"
    BAD_SOURCE = "bad_source"
    AMBIGUOUS_TIME = "ambiguous_time"
    LABEL_MISSING = "label_missing"
    UNKNOWN_LABEL = "unknown_label"
    BAD_ENTRY = "bad_entry"
    BATCH_TOO_LARGE = "batch_too_large"
    BAD_BATCH = "bad_batch"
    OUTPUT_TOO_LARGE = "output_too_large"
    INTERNAL_ERROR = "internal_error"


class Skip(StrEnum):
    """A skip reason says which kind of ordinary feed record, other than a post, was passed over."""

    TOMBSTONE = "tombstone"
    DELETE = "delete"
    KEEP_ALIVE = "keep_alive"
    NOT_A_POST = "not_a_post"


class Refused(StreamerError, ValueError):
    """This error means that one record cannot be used. The records around it are still processed."""

    def __init__(self, reason: Reason, message: str, field: str | None = None, index: int | None = None) -> None:
        super().__init__(message)
        self.reason, self.field, self.index = reason, field, index


class Skipped(Exception):
    """This exception means that a record is valid but holds no post, so it is counted and passed over."""

    def __init__(self, reason: Skip) -> None:
        self.reason = reason


def record_too_large() -> Refused:
    """Return the refusal for a record that is over the size limit."""
    return Refused(Reason.RECORD_TOO_LARGE, f"the record is over the limit of {MAX_RECORD_BYTES:,} bytes")
