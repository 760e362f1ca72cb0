"""The agents.

posts ─▶ correction agent ─▶ sentiment agent ─▶ enriched events, metrics
               ▲                    ▲
        vocabulary table       model table
               ▲                    ▲
vocabulary, feedback ─▶ feedback agent
"""

from collections.abc import AsyncIterable, Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple

from streamer.app.faust_internals import App, Channel
from streamer.app.feedback import FeedbackWork
from streamer.app.posts import Draft, PostWork
from streamer.kafka.batches import Batch
from streamer.kafka.sink import Sink

Step = Callable[[Any], Awaitable[None]]


class Channels(NamedTuple):
    posts: Channel
    corrected: Channel
    feedback: Channel


def add_agents(
    app: App, posts: PostWork, feedback: FeedbackWork, sink: Sink, fail: Callable[[Exception], None]
) -> Channels:
    """An agent that raises calls `fail`. Left to Faust, it would be restarted without its batch."""
    channels = Channels(Channel(app), Channel(app), Channel(app))

    def agent(channel: Channel) -> Callable[[Step], None]:
        def add(step: Step) -> None:
            async def run(stream: AsyncIterable[Any]) -> None:
                try:
                    async for item in stream:
                        await step(item)
                except Exception as error:
                    fail(error)

            app.agent(channel, name=step.__name__)(run)

        return add

    @agent(channels.posts)
    async def correction_agent(batch: Batch) -> None:
        draft = None
        with suppress(Exception):  # The sentiment agent finds the record at fault, which keeps the output in order.
            draft = posts.correct(batch.parts)
        await channels.corrected.put((batch, draft))

    @agent(channels.corrected)
    async def sentiment_agent(item: tuple[Batch, Draft | None]) -> None:
        (batch, draft), outputs = item, None
        with suppress(Exception):
            outputs = [posts.score(draft)] if draft else None
        batch.delivery.set_result(await sink.send(outputs or posts.outputs(batch.parts)))

    @agent(channels.feedback)
    async def feedback_agent(batch: Batch) -> None:
        batch.delivery.set_result(await sink.send(feedback.outputs(batch.parts)))

    return channels
