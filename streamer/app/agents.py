"""The Faust app, with its channels, tables and agents.

posts ─▶ correction agent ─▶ sentiment agent ─▶ enriched events, metrics
               ▲                    ▲
        vocabulary table       model table
               ▲                    ▲
vocabulary, feedback ─▶ feedback agent

A message on a channel is a batch of Kafka records, not a single one. `app.worker` reads the topics into the channels
and the changelogs into the tables.
"""

from collections.abc import AsyncIterable
from functools import partial

from streamer.app.faust_internals import App
from streamer.app.handler import Piece
from streamer.kafka.batches import InputBatch

app = App("streamer", origin="streamer.app")

posts = app.channel()
corrected = app.channel(maxsize=1)
feedback = app.channel()

model = app.GlobalTable(
    "model", help="The live labels by (source, id), and the Naive Bayes counts that they add up to."
)
vocabulary = app.GlobalTable("vocabulary", help="The protected words and forced corrections, by phrase.")


@app.agent(posts)
async def correction_agent(batches: AsyncIterable[InputBatch]) -> None:
    """Reads posts, and corrects their spelling with the vocabulary table."""
    handler = app.worker.posts
    correct = partial(handler.correct, app.worker.models.correction(vocabulary.state))
    async for batch in batches:
        async for piece in handler.attempt("correction", correct, handler.piece_of(batch)):
            await corrected.put(piece)


@app.agent(corrected)
async def sentiment_agent(pieces: AsyncIterable[Piece]) -> None:
    """Scores posts with the model table, and publishes their events."""
    handler, models = app.worker.posts, app.worker.models
    score = partial(handler.score, models.correction(vocabulary.state), models.sentiment(model.state))
    async for piece in pieces:
        async for scored in handler.attempt("sentiment", score, piece):
            await handler.publish(scored)


@app.agent(feedback)
async def feedback_agent(batches: AsyncIterable[InputBatch]) -> None:
    """Writes labels and vocabulary entries to the tables' changelogs."""
    handler = app.worker.feedback
    write_rows = partial(handler.write_rows, app.worker.models.correction(vocabulary.state), model.state)
    async for batch in batches:
        async for piece in handler.attempt("feedback", write_rows, Piece(batch, batch.parts)):
            await handler.publish(piece)
