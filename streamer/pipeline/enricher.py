"""`Enricher`, the Python API."""

import threading
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from streamer.errors import StreamerError
from streamer.formats.decoding import repaired
from streamer.formats.lists import read_all, read_post_at
from streamer.pipeline import learning
from streamer.pipeline.events import Event, enriched
from streamer.pipeline.models import BaseModels
from streamer.records.labels import check_label, read_label
from streamer.settings import Cluster
from streamer.state.vocabulary import read_checked_entry


class Enricher:
    """Corrects and scores posts, and learns from labels, with no broker. Threads may share one.

    >>> event = Enricher().enrich(["The servce was terible"])[0]
    >>> event["corrected_text"], event["sentiment"]["label"]
    ('The service was terrible', 'negative')

    A method that is given a record which it cannot use raises a ValueError naming it, and changes nothing.
    """

    def __init__(self, model: str | Path | None = None) -> None:
        """`model` is a folder made by `streamer train`; the default is the shipped model."""
        self._models = BaseModels.load(model)
        self.tables = self._models.empty_tables()
        """The labels and the vocabulary, each as a read-only mapping."""
        self._pipelines = {explain: self._models.enrichment(self.tables, explain=explain) for explain in (False, True)}
        self._lock = threading.Lock()
        self._follows = False
        self._failure: Exception | None = None

    @classmethod
    @asynccontextmanager
    async def following(cls, *, model: str | Path | None = None, **cluster: Any) -> AsyncIterator["Enricher"]:
        """An enricher that keeps up with a running service's labels and vocabulary for as long as the context lasts.

        `cluster` has the service's Kafka settings, such as `brokers` and `prefix`. The context is entered once the
        tables have been read. If they cannot be followed any further, each call raises a StreamerError that says why.
        """
        import asyncio

        from streamer.kafka.changelogs import following

        settings, enricher = Cluster(**cluster), await asyncio.to_thread(cls, model)
        await asyncio.to_thread(enricher._models.warm_up)
        enricher._follows = True
        async with following(settings, enricher.tables, enricher._lock, enricher._fail):
            yield enricher

    def enrich(self, posts: Iterable[str | Mapping[str, Any]], *, explain: bool = False) -> list[Event]:
        """An event for each post, in order. `explain` adds the spans that drove each label."""
        checked = read_all(posts, "post", "text", read_post_at)
        with self._lock:
            self._check_current()
            return list(chain.from_iterable(enriched(self._pipelines[bool(explain)], checked)))

    def learn(self, feedback: Iterable[Mapping[str, Any]]) -> None:
        """Add, replace or retract labels."""
        model = self.tables.model
        labels = read_all(feedback, "label", "text", lambda r, _: check_label(read_label(repaired(r)), model.labels))
        with self._changing():
            learning.learn(self._models.correction(self.tables.vocabulary), model, labels)

    def update_vocabulary(self, entries: Iterable[str | Mapping[str, Any]]) -> None:
        """Protect words and phrases, force corrections, or remove entries."""
        checked = read_all(entries, "entry", "word", lambda record, _: read_checked_entry(record))
        with self._changing():
            learning.update_vocabulary(self.tables.vocabulary, checked)

    def model_info(self) -> dict[str, Any]:
        """What identifies the model as it is now."""
        with self._lock:
            self._check_current()
            return self.tables.info()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        if self._follows:
            raise StreamerError("This enricher follows a service. Send labels and vocabulary to the service's topics.")
        with self._lock:
            yield

    def _fail(self, error: Exception) -> None:
        self._failure = error

    def _check_current(self) -> None:
        if self._failure:
            raise StreamerError(f"This enricher no longer follows the tables: {self._failure}") from self._failure
