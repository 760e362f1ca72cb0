"""What the agents do with a record that cannot be used, and with a batch that fails."""

import logging
from abc import ABC, abstractmethod
from functools import partial
from typing import Any

import orjson
from aiokafka import TopicPartition

from streamer.app.metrics import Metrics
from streamer.kafka.batches import Part, halves
from streamer.kafka.dead_letters import Letter, add_letter
from streamer.kafka.record_batches import Unreadable
from streamer.kafka.sink import OWN_FORM, Output, Sink
from streamer.logs import fields
from streamer.pipeline.enricher import Enricher
from streamer.records.refusals import Reason, Refused, Skip

log = logging.getLogger(__name__)


class Work(ABC):
    """Turns records into output. It sends nothing and changes nothing, so any of it can be done again."""

    def __init__(self, enricher: Enricher, sink: Sink, metrics: Metrics) -> None:
        self.enricher, self.sink, self.metrics = enricher, sink, metrics

    @abstractmethod
    def process(self, parts: list[Part]) -> Output:
        """All steps in one go."""

    @abstractmethod
    def stage(self, origin: TopicPartition) -> str:
        """What a dead letter from this partition names as the stage that refused it."""

    def outputs(self, parts: list[Part]) -> list[Output]:
        """The output of these records, in which one that makes `process` fail is a dead letter, found by halving.

        Raises if a known good record fails too, since then the fault is not the record's.
        """
        try:
            return [self.process(parts)]
        except Exception as error:
            if len(parts) == 1 and len(parts[0][1]) == 1:
                return [self._give_up(parts[0][0], parts[0][1][0], error)]
        return [output for half in halves(parts) for output in self.outputs(half)]

    def try_known_good(self, origin: TopicPartition) -> None:
        """Take a record that is at once a post, a label and an entry through the steps for this partition."""
        record = {"text": "The servce was not terible", "label": self.enricher.classifier.labels[0], "word": "streamer"}
        self.process([(origin, [Letter(origin.topic, 0, 0, 0, None, orjson.dumps(record), OWN_FORM)])])

    def refuse(self, output: Output, origin: TopicPartition, record: Any, reason: Reason, stage: str = "") -> None:
        add_letter(output, self.sink.topics["dead-letters"], origin, record, stage or self.stage(origin), reason)
        output.when_confirmed.append(self.metrics.dead_letters.labels(reason).inc)
        if self.stage(origin) == "feedback":
            output.when_confirmed.append(self.metrics.feedback.labels("refused").inc)
        place = fields(topic=origin.topic, partition=origin.partition, offset=record.offset, reason=reason)
        output.when_confirmed.append(partial(log.warning, "A record went to the dead letters", extra=place))

    def skip(self, output: Output, reason: Skip) -> None:
        output.when_confirmed.append(self.metrics.skipped.labels(reason).inc)

    def is_tombstone(self, output: Output, origin: TopicPartition, record: Any) -> bool:
        """Account for a record with no value, which is a tombstone or stands in for a batch that could not be read."""
        if type(record) is not Unreadable:
            self.skip(output, Skip.TOMBSTONE)
            return True
        self.refuse(output, origin, record, record.reason)
        count = record.offset - record.first_offset + 1
        output.when_confirmed.append(partial(self.metrics.unreadable_records.labels(origin.topic).inc, count))
        return False

    def _give_up(self, origin: TopicPartition, record: Any, error: Exception) -> Output:
        output = self.sink.output()
        if isinstance(error, Refused):
            self.refuse(output, origin, record, error.reason, "publish")
            return output
        self.try_known_good(origin)
        log.error("A record trips a bug in streamer", exc_info=error)
        self.refuse(output, origin, record, Reason.INTERNAL_ERROR, "enrich")
        return output
