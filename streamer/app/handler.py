"""What the agents share: publishing output, refusing a record, and finding the record on which a step fails."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any, NamedTuple

import orjson
from aiokafka import TopicPartition

from streamer.app.metrics import Metrics
from streamer.formats.messages import OWN_FORM
from streamer.kafka.batches import InputBatch, Part, halves
from streamer.kafka.dead_letters import add_letter
from streamer.kafka.record_batches import KafkaRecord, Unreadable
from streamer.kafka.sink import Output, Sink
from streamer.logs import fields
from streamer.records.refusals import Reason, Refused, Skip

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 0.005
"""The pause before each half of a piece, in which heartbeats and probes are served."""


class Piece(NamedTuple):
    """The records of a batch on their way through the agents: all of them, unless the batch had to be split."""

    batch: InputBatch
    parts: list[Part]
    result: Any = None
    """What the last step made of these records. Once it is an Output, it only remains to publish it."""
    is_last: bool = True


Step = Callable[[Piece], Any]
"""An agent's work on a piece. It sends nothing and changes nothing, so it can be done again."""


class TooMuchText(Exception):
    """A step asks for fewer records at a time, as these would hold up the event loop."""


class Handler(ABC):
    """Turns the records of some topics into output."""

    def __init__(self, sink: Sink, metrics: Metrics, good_label: str) -> None:
        """`good_label` is any label that the model has."""
        self.sink, self.metrics = sink, metrics
        good = orjson.dumps({"text": "The servce was not terible", "label": good_label, "word": "streamer"})
        self._known_good = KafkaRecord(0, 0, None, good, OWN_FORM)
        """A record that is at once a post, a label and a vocabulary entry."""

    @abstractmethod
    def stage(self, origin: TopicPartition) -> str:
        """What a dead letter from this partition names as the stage that refused it."""

    async def attempt(self, agent: str, step: Step, piece: Piece, *, report: bool = True) -> AsyncIterator[Piece]:
        """The piece with the step's result or, if the step fails, the same for each of its halves in turn.

        A failure is logged and counted. The single record that causes it is passed on as a dead letter. If a known
        good record fails too, the fault is not the record's, and the error is raised.
        """
        try:
            result = piece.result if type(piece.result) is Output else step(piece)
        except Exception as error:
            if report and not isinstance(error, Refused | TooMuchText):
                log.error("An agent failed on a batch", exc_info=error, extra=fields(agent=agent))
                self.metrics.agent_failures.labels(agent).inc()
                report = False
            result = None if sum(len(records) for _, records in piece.parts) > 1 else self._give_up(step, piece, error)
        if result is not None:
            yield piece._replace(result=result)
            return
        for parts, is_last in zip(halves(piece.parts), (False, piece.is_last), strict=True):
            await asyncio.sleep(_PAUSE_SECONDS)
            async for half in self.attempt(agent, step, Piece(piece.batch, parts, None, is_last), report=report):
                yield half

    async def publish(self, piece: Piece) -> None:
        """Send a piece's output. Its batch may be committed once the broker has confirmed all its pieces."""
        piece.batch.confirmations.append(await self.sink.send(piece.result))
        if piece.is_last:
            piece.batch.sent.set()

    def refuse(self, output: Output, origin: TopicPartition, record: Any, reason: Reason, stage: str = "") -> None:
        """Add a dead letter for this record to the output."""
        add_letter(output, self.sink.topics["dead-letters"], origin, record, stage or self.stage(origin), reason)
        output.when_confirmed.append(self.metrics.dead_letters.labels(reason).inc)
        if self.stage(origin) == "feedback":
            output.when_confirmed.append(self.metrics.feedback.labels("refused").inc)
        place = fields(topic=origin.topic, partition=origin.partition, offset=record.offset, reason=reason)
        output.when_confirmed.append(partial(log.warning, "A record went to the dead letters", extra=place))

    def skip(self, output: Output, reason: Skip) -> None:
        """Count a record that is ordinary but is not a post."""
        output.when_confirmed.append(self.metrics.skipped.labels(reason).inc)

    def account_for_no_value(self, output: Output, origin: TopicPartition, record: Any) -> None:
        """Count a tombstone, or refuse the record that stands in for a Kafka batch which could not be read."""
        if type(record) is Unreadable:
            self.refuse(output, origin, record, record.reason)
            count = record.offset - record.first_offset + 1
            output.when_confirmed.append(partial(self.metrics.unreadable_records.labels(origin.topic).inc, count))
        else:
            self.skip(output, Skip.TOMBSTONE)

    def _give_up(self, step: Step, piece: Piece, error: Exception) -> Output:
        ((origin, (record,)),), output = piece.parts, self.sink.output()
        if isinstance(error, Refused):
            self.refuse(output, origin, record, error.reason, "publish")
        else:
            step(Piece(piece.batch, [(origin, [self._known_good])]))
            self.refuse(output, origin, record, Reason.INTERNAL_ERROR, "enrich")
        return output
