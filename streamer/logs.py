"""This module writes a worker's log: one JSON object a line, with repeats held back and no post's text."""

import json
import logging
import time
import traceback
from typing import Any

_REPEAT_SECONDS = 60


def log_to_stderr(level: str) -> None:
    """Send the process's log to standard error as JSON, from this level up."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Json())
    handler.addFilter(_Repeats())
    # Libraries never go below warnings: their debug lines quote records.
    logging.basicConfig(level=logging.ERROR if level == "error" else logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("streamer").setLevel(level.upper())
    logging.captureWarnings(True)


def fields(**values: Any) -> dict[str, Any]:
    """Return the `extra` argument that adds these fields to a log call's line."""
    return {"fields": values}


class _Json(logging.Formatter):
    """This formatter writes a log record as one JSON object, with an exception's type and stack but not its message."""

    def format(self, record: logging.LogRecord) -> str:
        """Return the record's line."""
        line = {
            "time": time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created)) + f".{int(record.msecs):03}Z",
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):  # Its message could quote a post.
            frames = traceback.extract_tb(error.__traceback__)
            line |= {"error": type(error).__name__, "stack": [f"{f.filename}:{f.lineno} {f.name}" for f in frames]}
        if repeats := getattr(record, "repeats", 0):
            line["repeats"] = repeats
        return json.dumps(line, default=str)


class _Repeats(logging.Filter):
    """This filter lets each warning or error through once a minute, with the number that were held back."""

    def __init__(self) -> None:
        self._seen: dict[tuple[str, int], tuple[float, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        """Tell whether to write this record, and count it if not."""
        if not logging.WARNING <= record.levelno <= logging.ERROR:
            return True
        place = record.pathname, record.lineno
        quiet_until, held = self._seen.get(place, (0.0, 0))
        if record.created < quiet_until:
            self._seen[place] = quiet_until, held + 1
            return False
        self._seen[place], record.repeats = (record.created + _REPEAT_SECONDS, 0), held
        return True
