"""The work on posts: from records to posts for the correction agent, and from scores to the records of events."""

import time
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import orjson
from aiokafka import TopicPartition

from streamer.app.handler import Work
from streamer.app.metrics import Metrics
from streamer.formats.decoding import decode, text_of
from streamer.formats.reader import OWN_FORM_READER, Reader
from streamer.kafka.batches import Part
from streamer.kafka.dead_letters import as_first_sent
from streamer.kafka.sink import OWN_FORM, Output, Sink
from streamer.pipeline.enricher import Enricher
from streamer.pipeline.events import Corrected, Scored
from streamer.records.posts import Post
from streamer.records.refusals import MAX_RECORD_BYTES, Refused, Skip, Skipped, record_too_large
from streamer.records.times import kafka_time
from streamer.settings import Layout


class Draft(NamedTuple):
    """A batch between the two agents."""

    corrected: Corrected
    parts: list[Part]
    """The record of each post, in order, with any tombstones between them."""
    output: Output


class PostWork(Work):
    def __init__(self, enricher: Enricher, sink: Sink, metrics: Metrics, inputs: Mapping[str, Layout]) -> None:
        """`inputs` has the layout of each topic of posts."""
        super().__init__(enricher, sink, metrics)
        self._readers = {topic: Reader(layout) for topic, layout in inputs.items()}

    def stage(self, origin: TopicPartition) -> str:
        return "read"

    def process(self, parts: list[Part]) -> Output:
        return self.score(self.correct(parts))

    def outputs(self, parts: list[Part]) -> list[Output]:
        return super().outputs(list(self._origins(parts)))

    def correct(self, parts: list[Part]) -> Draft:
        posts, output = list[Post](), self.sink.output()
        kept = [(origin, self._read(origin, records, posts, output)) for origin, records in self._origins(parts)]
        return Draft(self.enricher.correct(posts), kept, output)

    def score(self, draft: Draft) -> Output:
        scored = self.enricher.score(draft.corrected)
        values, topic = map(orjson.dumps, scored.events()), self.sink.topics["enriched"]
        for origin, records in draft.parts:
            outgoing = ((r.key, None if r.value is None else next(values), r.headers) for r in records)
            draft.output.add(topic, origin.partition, outgoing)
        if times := [records[0].timestamp for _, records in draft.parts if records]:
            draft.output.when_confirmed.append(partial(self._count, scored, min(times)))
        return draft.output

    def _count(self, scored: Scored, oldest: int) -> None:
        self.metrics.count_posts(scored)
        self.metrics.latency.observe(max(0.0, time.time() - oldest / 1000))

    def _origins(self, parts: list[Part]) -> Iterator[Part]:
        for part in parts:
            yield from as_first_sent(*part) if part[0].topic == self.sink.topics["replay"].name else [part]

    def _read(self, origin: TopicPartition, records: list[Any], posts: list[Post], output: Output) -> list[Any]:
        """Add to `posts`, and return the record of each."""
        reader, place, kept = self._readers.get(origin.topic, OWN_FORM_READER), f"{origin.topic}:{origin.partition}", []
        for record in records:
            if (value := record.value) is None:
                if self.is_tombstone(output, origin, record):
                    kept.append(record)
                continue
            try:
                found = reader.posts(decode(value)) if reader.is_plain else _posts_in_layout(reader, record)
            except Skipped as skipped:
                self.skip(output, skipped.reason)
            except Refused as refusal:
                self.refuse(output, origin, record, refusal.reason)
            else:
                for post in found:
                    post.id = post.id or f"{place}:{record.offset}"
                    post.created_at = post.created_at or kafka_time(record.timestamp)
                    posts.append(post)
                    kept.append(record)
        return kept


def _posts_in_layout(reader: Reader, record: Any) -> list[Post]:
    if OWN_FORM[0] in record.headers:
        return OWN_FORM_READER.posts(decode(record.value))
    if len(record.value) > MAX_RECORD_BYTES:
        raise record_too_large()
    if reader.layout.format == "text":
        return reader.posts({"text": text_of(record.value)})
    if not record.value or record.value.isspace():
        raise Skipped(Skip.KEEP_ALIVE)
    return reader.posts(decode(record.value))
