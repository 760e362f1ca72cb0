"""`/activity`: all that the dashboard shows, in one answer. Its form is private to the page."""

import secrets
import socket
from typing import Any

import numpy as np
from aiohttp import web
from prometheus_client import Counter, Gauge

from streamer.app.http.backend import Backend
from streamer.app.http.responses import json_response
from streamer.app.http.samples import CommonCorrections, FeedSample
from streamer.app.metrics import ERRORS, WINDOW_SECONDS, WORDS
from streamer.records.entries import Entry
from streamer.records.refusals import Refused
from streamer.state.database import DatabaseError
from streamer.state.vocabulary import entry_key

CHARTED_SOURCES = 6
LISTED_CORRECTIONS = 8


class Activity:
    """The handler of `/activity`."""

    def __init__(self, backend: Backend) -> None:
        self._tables, self._metrics, self._probes = backend.tables, backend.metrics, backend.probes
        clock = self._metrics.clock
        self._feed, self._corrections = FeedSample(clock), CommonCorrections(clock)
        self._metrics.watchers += self._feed.see, self._corrections.see
        self._started = int(clock())
        self._run = secrets.token_hex(4)
        """Tells the page that the posts' numbers have started again."""

    async def answer(self, request: web.Request) -> web.Response:
        """`run` and `after` name the last post that the page has; `source` is one to chart although it is not busy."""
        query, (model, vocabulary) = request.query, self._tables
        after = query.get("after", "")[:18] if query.get("run") == self._run else ""
        response = json_response(
            {
                "run": self._run,
                "host": socket.gethostname(),
                "not_ready": self._probes.not_ready(),
                "labels": model.labels,
                "model": {
                    "base": model.base,
                    "revision": model.revision,
                    "vocabulary": vocabulary.revision,
                    "examples": model.learner.examples,
                },
                "lag": {
                    "records": sum(_values(self._metrics.lag).values()),
                    "seconds": max(_values(self._metrics.lag_seconds).values(), default=0),
                },
                "accuracy": self._accuracy(),
                "history": self._history(query.get("source")),
                "posts": self._feed.after(int(after) if after.isdecimal() else 0),
                "corrections": [
                    {"word": word, "replacement": replacement, "count": count, "protected": self._is_protected(word)}
                    for (word, replacement), count in self._corrections.commonest(LISTED_CORRECTIONS)
                ],
            }
        )
        response.headers["Cache-Control"] = "no-store"
        return response

    def _history(self, chosen: str | None) -> dict[str, Any]:
        """Counts for each whole second up to `end`."""
        now, sources, counts = self._metrics.recent()
        counts = counts[max(0, WINDOW_SECONDS - 1 - (now - self._started)) : -1]
        posts = counts[:, :, :WORDS].sum(axis=(0, 2))
        busiest = [row for row in np.argsort(-posts, kind="stable")[:CHARTED_SOURCES].tolist() if posts[row]]
        return {
            "end": now,
            "sources": sorted(sources),
            "all": _series(counts.sum(axis=1)),
            "chosen": _series(counts[:, sources.index(chosen)]) if chosen in sources else None,
            "busiest": [{"source": sources[row], **_series(counts[:, row])} for row in sorted(busiest)],
        }

    def _accuracy(self) -> dict[str, float]:
        counts = _values(self._metrics.predictions)
        current, base = counts["current", "right"], counts["base", "right"]
        return {"tested": current + counts["current", "wrong"], "current": current, "base": base}

    def _is_protected(self, word: str) -> bool:
        try:
            return not self._tables.vocabulary[entry_key(Entry(word))].replacement
        except (KeyError, Refused, DatabaseError):
            return False


def _series(counts: np.ndarray) -> dict[str, Any]:
    """`posts` has a list for each label, and a last one for posts that were not scored."""
    columns = counts.T.tolist()
    return {"posts": columns[:WORDS], "words": columns[WORDS], "errors": columns[ERRORS]}


def _values(metric: Counter | Gauge) -> dict[tuple[str, ...], float]:
    return {tuple(sample.labels.values()): sample.value for family in metric.collect() for sample in family.samples}
