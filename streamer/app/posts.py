"""The agents' work on posts: from Kafka records to a corrected batch, and from that to the records of its events."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import orjson
from aiokafka import TopicPartition

from streamer.app.handler import Handler, Piece, TooMuchText
from streamer.app.metrics import Metrics
from streamer.formats.messages import posts_in
from streamer.formats.reader import OWN_FORM_READER, Reader
from streamer.kafka.batches import InputBatch, Part
from streamer.kafka.dead_letters import as_first_sent
from streamer.kafka.record_batches import Unreadable
from streamer.kafka.sink import Output, Sink
from streamer.pipeline.batch import PostBatch
from streamer.pipeline.events import events_of
from streamer.pipeline.stage import Stage
from streamer.records.posts import Post
from streamer.records.refusals import Refused, Skipped
from streamer.records.times import kafka_time
from streamer.settings import Layout

_PAGE_CHARS_AT_A_TIME = 1_000_000
"""A page of retweets holds far more text than its size suggests, so a batch of pages is split by this."""


class Draft(NamedTuple):
    """What the correction agent passes to the sentiment agent."""

    posts: PostBatch
    parts: list[Part]
    """The record of each post, in order, with any tombstones between them."""
    output: Output
    """The dead letters so far."""


class PostHandler(Handler):
    """Turns the records of the topics of posts into events."""

    def __init__(self, sink: Sink, metrics: Metrics, good_label: str, inputs: Mapping[str, Layout]) -> None:
        """`inputs` has the layout of each topic of posts."""
        super().__init__(sink, metrics, good_label)
        self._readers = {topic: Reader(layout) for topic, layout in inputs.items()}

    def stage(self, origin: TopicPartition) -> str:
        return "read"

    def piece_of(self, batch: InputBatch) -> Piece:
        """The whole batch, with each replayed dead letter as it was on the topic that it first came from."""
        parts: list[Part] = []
        for part in batch.parts:
            parts += as_first_sent(*part) if part[0].topic == self.sink.topics["replay"].name else [part]
        return Piece(batch, parts)

    def correct(self, correction: Stage, piece: Piece) -> Draft:
        """Read the piece's posts, and correct them."""
        posts, from_pages, output = list[Post](), list[int](), self.sink.output()
        kept = [(origin, self._read(origin, records, posts, from_pages, output)) for origin, records in piece.parts]
        if len(from_pages) > 1 and sum(from_pages) > _PAGE_CHARS_AT_A_TIME:
            raise TooMuchText
        return Draft(correction.process(PostBatch(posts)), kept, output)

    def score(self, correction: Stage, sentiment: Stage, piece: Piece) -> Output:
        """Score the piece's draft, and encode its events. Half of a piece has no draft, and is corrected again."""
        draft = piece.result or self.correct(correction, piece)
        scored = sentiment.process(draft.posts)
        values, topic = map(orjson.dumps, events_of(scored)), self.sink.topics["enriched"]
        for origin, records in draft.parts:
            outgoing = ((r.key, None if r.value is None else next(values), r.headers) for r in records)
            draft.output.add(topic, origin.partition, outgoing)
        if times := [records[0].timestamp for _, records in draft.parts if records]:
            draft.output.when_confirmed.append(partial(self._count, scored, min(times)))
        return draft.output

    def _count(self, scored: PostBatch, oldest: int) -> None:
        self.metrics.count_posts(scored)
        self.metrics.latency.observe(max(0.0, time.time() - oldest / 1000))

    def _read(
        self, origin: TopicPartition, records: list[Any], posts: list[Post], from_pages: list[int], output: Output
    ) -> list[Any]:
        """Add to `posts`, and return the record of each. `from_pages` gets the length of each record of many posts."""
        reader, place, kept = self._readers.get(origin.topic, OWN_FORM_READER), f"{origin.topic}:{origin.partition}", []
        for record in records:
            if record.value is None:
                self.account_for_no_value(output, origin, record)
                if type(record) is not Unreadable:
                    kept.append(record)
                continue
            try:
                found = posts_in(record, reader)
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
                if len(found) > 1:
                    from_pages.append(sum(len(post.text) for post in found))
        return kept
