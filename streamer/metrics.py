"""Every metric of a worker. docs/metrics.md is checked against this file."""

import time
from collections import Counter as Tally
from collections import deque
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import prometheus_client
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric

from streamer.enricher import Enricher
from streamer.events import Scored
from streamer.feeds.refusals import Reason, Skip

MAX_SOURCES = 100
MAX_SOURCE_CHARS = 64
OTHER_SOURCE = "other"
UNSCORED_LABEL = "none"
ERROR_WINDOW_SECONDS = 300
_LATENCY_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)


class Metrics:
    def __init__(self, enricher: Enricher, sources: Sequence[str] = (), clock: Callable[[], float] = time.time) -> None:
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
        self.skipped = counter("skipped", "Records that are ordinary but are not posts.", "reason")
        self.dead_letters = counter("dead_letters", "Records refused.", "reason")
        self.feedback = counter("feedback", "Feedback records handled.", "outcome")
        self.predictions = counter(
            "feedback_predictions", "New labels, scored before being learned.", "model", "result"
        )
        self.offset_resets = counter("offset_resets", "Times that the offset to read was no longer in Kafka.", "topic")
        self.lag = gauge("lag_records", "Records on this worker's partitions that are not yet handled.", "topic")
        self.lag_seconds = gauge("lag_seconds", "How old the records being handled are; 0 if caught up.", "topic")
        self.ready = gauge("ready", "1 if /readyz passes.")
        self.latency = Histogram(
            "streamer_batch_latency_seconds",
            "From the Kafka timestamp of a batch's oldest post until the broker confirmed its events.",
            buckets=_LATENCY_BUCKETS,
            registry=registry,
        )
        self._enricher, self._clock = enricher, clock
        self._sentiments = (*enricher.classifier.labels, UNSCORED_LABEL)  # UNSCORED, being -1, picks the last.
        self._sources: dict[str, tuple[list[Counter], Counter, Counter]] = {}
        self._room = 0 if sources else MAX_SOURCES
        self._recent: deque[tuple[int, Tally[str], Tally[str]]] = deque(maxlen=ERROR_WINDOW_SECONDS)
        """Each second's words and errors by source."""
        for source in sources:
            self._add_source(source[:MAX_SOURCE_CHARS])
        for metric, values in ((self.skipped, Skip), (self.dead_letters, Reason)):
            for value in values:
                metric.labels(value)
        for outcome in ("learned", "retracted", "refused"):
            self.feedback.labels(outcome)
        for model in ("current", "base"):
            self.predictions.labels(model, "right")
            self.predictions.labels(model, "wrong")
        ProcessCollector(registry=registry)
        registry.register(self)

    def count_posts(self, scored: Scored) -> None:
        """Call once the broker has confirmed these posts' events."""
        now, corrections = int(self._clock()), scored.corrected.corrections
        if not self._recent or self._recent[-1][0] != now:
            self._recent.append((now, Tally(), Tally()))
        _, recent_words, recent_errors = self._recent[-1]
        numbers: dict[str, int] = {}
        rows = np.array([numbers.setdefault(post.source, len(numbers)) for post in scored.corrected.posts], np.int64)
        width = len(self._sentiments)
        posts = np.bincount(rows * width + scored.classes % width, minlength=len(numbers) * width).reshape(-1, width)
        words, errors = np.bincount(rows, corrections.words), np.bincount(rows, corrections.errors)
        for source, counts, said, misspelt in zip(
            numbers, posts.tolist(), words.tolist(), errors.tolist(), strict=True
        ):
            label = self.source_label(source)
            by_sentiment, word_count, error_count = self._sources[label]
            for metric, count in zip((*by_sentiment, word_count, error_count), (*counts, said, misspelt), strict=True):
                if count:
                    metric.inc(count)
            recent_words[label] += said
            recent_errors[label] += misspelt

    def source_label(self, source: str) -> str:
        """Sources come from outside, so their number and length are capped."""
        source = source[:MAX_SOURCE_CHARS]
        if source not in self._sources:
            source = source if len(self._sources) < self._room else OTHER_SOURCE
            self._add_source(source)
        return source

    def collect(self) -> Iterator[Metric]:
        """The metrics that are worked out when scraped."""
        words, errors, since = Tally[str](), Tally[str](), self._clock() - ERROR_WINDOW_SECONDS
        for second, said, misspelt in self._recent:
            if second > since:
                words.update(said)
                errors.update(misspelt)
        help = "Spelling errors per word on this worker in the last five minutes."
        ratio = GaugeMetricFamily("streamer_spelling_error_ratio", help, labels=["source"])
        for source, count in (+words).items():
            ratio.add_metric([source], errors[source] / count)
        yield ratio
        info = GaugeMetricFamily("streamer_model_info", "Always 1; names the base model.", labels=["base"])
        info.add_metric([self._enricher.base], 1)
        yield info
        labels, vocabulary = self._enricher.label_table, self._enricher.vocabulary_table
        for name, help, value in (
            ("model_revision", "The model changelog's last applied offset.", labels.revision),
            ("vocabulary_revision", "The vocabulary changelog's last applied offset.", vocabulary.revision),
            ("model_examples", "Live labels.", labels.learner.examples),
            ("model_ignored_labels", "Stored labels whose class the base model lacks.", labels.ignored.total()),
        ):
            yield GaugeMetricFamily(f"streamer_{name}", help, value)

    def _add_source(self, source: str) -> None:
        if source not in self._sources:
            by_sentiment = [self.posts.labels(source, sentiment) for sentiment in self._sentiments]
            self._sources[source] = by_sentiment, self.words.labels(source), self.spelling_errors.labels(source)
