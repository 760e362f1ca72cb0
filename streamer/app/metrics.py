"""Every metric of a worker. docs/metrics.md is checked against this file."""

import hashlib
import random
import time
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

import numpy as np
import prometheus_client
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric

from streamer.pipeline.batch import PostBatch
from streamer.records.refusals import Reason, Skip
from streamer.records.times import kafka_time
from streamer.state.tables import Tables

MAX_SOURCES = 100
MAX_SOURCE_CHARS = 64
OTHER_SOURCE = "other"
UNSCORED_LABEL = "none"
WINDOW_SECONDS = 300
OLD_SECONDS = 3600
WORDS, ERRORS, OLD = -3, -2, -1
"""A source's row of counts has its posts by sentiment, and then these."""
_LATENCY_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)
_AGES_PER_BATCH = 8
_DIGEST_CHARS = 12
_SOURCE_OF = attrgetter("source")


def spaced(size: int, most: int) -> tuple[slice, int]:
    """At most this many evenly spaced items of a list, from a random start, and how many each stands for."""
    stride = -(-size // most) or 1
    return slice(int(random.random() * stride), None, stride), stride


def source_label(source: str) -> str:
    """A label value of bounded length that is this source's alone, and is the same on every worker."""
    if len(source) <= MAX_SOURCE_CHARS and source != OTHER_SOURCE:
        return source
    digest = hashlib.sha256(source.encode(errors="surrogatepass")).hexdigest()
    return f"{source[:MAX_SOURCE_CHARS]}~{digest[:_DIGEST_CHARS]}"


class _Rows(dict[str, int]):
    """The row of each source that has a label value of its own. Sources come from outside, so they are capped."""

    def __init__(self, named: Sequence[str], on_new: Callable[[str], None]) -> None:
        self._on_new, self._room = on_new, 0 if named else MAX_SOURCES
        self.most = (len(named) or MAX_SOURCES) + 1
        self.labels: dict[str, int] = {}
        """The row of each label value, in the order of the rows."""
        for source in named:
            self[source] = self._row(source_label(source))

    def __missing__(self, source: str) -> int:
        if len(self) >= self._room:
            return self._row(OTHER_SOURCE)
        return self.setdefault(source, self._row(source_label(source)))

    def _row(self, label: str) -> int:
        if label not in self.labels:
            self.labels[label] = len(self.labels)
            self._on_new(label)
        return self.labels[label]


class Metrics:
    """A worker's Prometheus metrics, and the last five minutes of its counts by source."""

    def __init__(self, tables: Tables, sources: Sequence[str] = (), clock: Callable[[], float] = time.time) -> None:
        """`sources` are the only ones with a label value of their own; if empty, the first ones seen are."""
        prometheus_client.disable_created_metrics()
        self.registry = registry = CollectorRegistry()

        def counter(name: str, help: str, *labels: str) -> Counter:
            return Counter(f"streamer_{name}", help, labels, registry=registry)

        def gauge(name: str, help: str, *labels: str) -> Gauge:
            return Gauge(f"streamer_{name}", help, labels, registry=registry)

        self.posts = counter("posts", "Events that the broker has confirmed.", "source", "sentiment")
        self.words = counter("words", "Words checked for spelling.", "source")
        self.spelling_errors = counter("spelling_errors", "Corrections that were not forced.", "source")
        self.old_posts = counter("old_posts", "Posts written over an hour ago, estimated from a sample.", "source")
        self.skipped = counter("skipped", "Records that are ordinary but are not posts.", "reason")
        self.dead_letters = counter("dead_letters", "Records refused.", "reason")
        self.feedback = counter("feedback", "Feedback records handled.", "outcome")
        self.predictions = counter(
            "feedback_predictions", "New labels, scored before being learned.", "model", "result"
        )
        self.offset_resets = counter("offset_resets", "Times that the offset to read was no longer in Kafka.", "topic")
        self.unreadable_records = counter(
            "unreadable_records",
            "Records in Kafka batches that were passed over, because they were damaged or unpacked past the limit.",
            "topic",
        )
        self.stray_records = counter("stray_records", "Records in a changelog that are not rows of its table.", "topic")
        self.agent_failures = counter("agent_failures", "Batches on which an agent raised an error.", "agent")
        self.lag = gauge("lag_records", "Records on this worker's partitions that are not yet handled.", "topic")
        self.lag_seconds = gauge("lag_seconds", "How old the records being handled are; 0 if caught up.", "topic")
        self.ready = gauge("ready", "1 if /readyz passes.")
        self.latency = Histogram(
            "streamer_batch_latency_seconds",
            "From the Kafka timestamp of a batch's oldest post until the broker confirmed its events.",
            buckets=_LATENCY_BUCKETS,
            registry=registry,
        )
        self._tables, self.clock = tables, clock
        self.sentiments = (*tables.model.labels, UNSCORED_LABEL)  # UNSCORED, being -1, picks the last.
        self.watchers: list[Callable[[PostBatch], None]] = []
        """Each is shown every batch that is counted."""
        self._cells: list[Counter] = []
        """The counter of each cell of the sources' rows."""
        self._rows = _Rows(sources, self._add_source)
        self._ring = np.zeros((WINDOW_SECONDS, self._rows.most, len(self.sentiments) - WORDS), np.int64)
        self._ring_seconds = np.full(WINDOW_SECONDS, -WINDOW_SECONDS)
        for metric, values in ((self.skipped, Skip), (self.dead_letters, Reason)):
            for value in values:
                metric.labels(value)
        for agent in ("correction", "sentiment", "feedback"):
            self.agent_failures.labels(agent)
        for outcome in ("learned", "retracted", "refused"):
            self.feedback.labels(outcome)
        for model in ("current", "base"):
            self.predictions.labels(model, "right")
            self.predictions.labels(model, "wrong")
        ProcessCollector(registry=registry)
        registry.register(self)

    def count_posts(self, scored: PostBatch) -> None:
        """Count a batch whose events the broker has confirmed."""
        posts, corrections, second = scored.posts, scored.corrections, int(self.clock())
        _, sources, width = self._ring.shape
        rows = np.fromiter(map(self._rows.__getitem__, map(_SOURCE_OF, posts)), np.int64, len(posts))
        cells = np.bincount(rows * width + scored.classes % len(self.sentiments), minlength=sources * width)
        counts = cells.reshape(sources, width)
        counts[:, WORDS] = np.bincount(rows, corrections.words, sources)
        counts[:, ERRORS] = np.bincount(rows, corrections.errors, sources)
        recently = kafka_time((second - OLD_SECONDS) * 1000) or ""
        some, weight = spaced(len(posts), _AGES_PER_BATCH)
        for post in posts[some]:
            if post.created_at and post.created_at < recently:
                counts[self._rows[post.source], OLD] += weight
        (changed,) = cells.nonzero()
        for cell, count in zip(changed.tolist(), cells[changed].tolist(), strict=True):
            self._cells[cell].inc(count)
        if self._ring_seconds[slot := second % WINDOW_SECONDS] == second:
            counts += self._ring[slot]
        self._ring[slot], self._ring_seconds[slot] = counts, second
        for watcher in self.watchers:
            watcher(scored)

    def recent(self) -> tuple[int, list[str], np.ndarray]:
        """This second, the sources, and their rows of counts for each second of the window that ends with it."""
        now = int(self.clock())
        seconds = np.arange(now - WINDOW_SECONDS, now) + 1
        counts = self._ring[seconds % WINDOW_SECONDS, : len(self._rows.labels)]
        counts[self._ring_seconds[seconds % WINDOW_SECONDS] != seconds] = 0
        return now, list(self._rows.labels), counts

    def collect(self) -> Iterator[Metric]:
        """The metrics that are worked out when scraped."""
        _, sources, counts = self.recent()
        help = "Spelling errors per word on this worker in the last five minutes."
        ratio = GaugeMetricFamily("streamer_spelling_error_ratio", help, labels=["source"])
        for source, row in zip(sources, counts.sum(axis=0).tolist(), strict=True):
            if row[WORDS]:
                ratio.add_metric([source], row[ERRORS] / row[WORDS])
        yield ratio
        info = GaugeMetricFamily("streamer_model_info", "Always 1; names the base model.", labels=["base"])
        info.add_metric([self._tables.model.base], 1)
        yield info
        labels, vocabulary = self._tables
        for name, help, value in (
            ("model_revision", "The model changelog's last applied offset.", labels.revision),
            ("vocabulary_revision", "The vocabulary changelog's last applied offset.", vocabulary.revision),
            ("model_examples", "Live labels.", labels.learner.examples),
            ("model_ignored_labels", "Stored labels whose class the base model lacks.", labels.ignored.total()),
        ):
            yield GaugeMetricFamily(f"streamer_{name}", help, value)

    def _add_source(self, source: str) -> None:
        self._cells += [self.posts.labels(source, sentiment) for sentiment in self.sentiments]
        self._cells += [metric.labels(source) for metric in (self.words, self.spelling_errors, self.old_posts)]
