"""Topic-to-topic pipelines made from peers: python -m benchmarks.peer_pipelines usual|fastest BROKER PREFIX [MODEL]"""

import sys
from collections import Counter
from collections.abc import AsyncIterable
from typing import Any

import orjson

from benchmarks.peers import fasttext_line, symspell_corrector


def event_of(post: dict[str, Any], corrected: tuple[str, list[Any], int], label: str, scores: Any) -> dict[str, Any]:
    """Our event, less the fields that would take a peer more work."""
    text, edits, words = corrected
    return {
        "id": post.pop("id"),
        "source": post.pop("source"),
        "text": post.pop("text"),
        "corrected_text": text,
        "corrections": edits,
        "spelling": {"words": words, "errors": len(edits)},
        "sentiment": {"label": label, "scores": scores},
        "meta": post,
    }


def usual(broker: str, prefix: str) -> None:
    """Plain Faust agents, symspellpy and VADER, as their tutorials have them."""
    import faust
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    app = faust.App(
        prefix, broker=f"kafka://{broker}", web_enabled=False, datadir=f"{prefix}-data", stream_wait_empty=False
    )
    enriched, between = app.topic(f"{prefix}.enriched"), app.channel()
    correct, vader = symspell_corrector(tuned=False), SentimentIntensityAnalyzer()

    @app.agent(app.topic(f"{prefix}.posts"))
    async def correction_agent(posts: AsyncIterable[Any]) -> None:
        async for post in posts:
            await between.put((post, correct(post["text"])))

    @app.agent(between)
    async def sentiment_agent(items: AsyncIterable[Any]) -> None:
        async for post, corrected in items:
            scores = vader.polarity_scores(corrected[0])
            label = (
                "neutral" if abs(scores["compound"]) < 0.05 else "positive" if scores["compound"] > 0 else "negative"
            )
            await enriched.send(key=post["id"], value=event_of(post, corrected, label, scores))

    faust.Worker(app, loglevel="ERROR", quiet=True, redirect_stdouts=False).execute_from_commandline()


def fastest(broker: str, prefix: str, model_path: str) -> None:
    """A batched confluent-kafka loop that commits after each flush, orjson, tuned symspellpy and fastText."""
    import gc

    import fasttext
    from confluent_kafka import Consumer, Producer

    correct, model, counts = symspell_corrector(), fasttext.load_model(model_path), Counter[Any]()
    names = {name: name.removeprefix("__label__") for name in model.labels}
    client = {"bootstrap.servers": broker}
    reading = {"auto.offset.reset": "earliest", "enable.auto.commit": False, "fetch.queue.backoff.ms": 10}
    consumer = Consumer(client | reading | {"group.id": prefix})
    producer = Producer(client | {"enable.idempotence": True, "linger.ms": 20, "batch.size": 900_000})
    consumer.subscribe([f"{prefix}.posts"])
    topic = f"{prefix}.enriched"
    gc.freeze()
    gc.set_threshold(200_000)
    while True:
        if not (messages := consumer.consume(4000, 0.05)):
            continue
        posts = [orjson.loads(message.value()) for message in messages]
        corrected = [correct(post["text"]) for post in posts]
        found = model.predict([fasttext_line(text) for text, _, _ in corrected], k=3)
        for message, post, fixed, labels, scores in zip(messages, posts, corrected, *found, strict=True):
            label = names[labels[0]]
            event = event_of(post, fixed, label, dict(zip(map(names.get, labels), scores.tolist(), strict=False)))
            counts[event["source"], label] += 1
            producer.produce(topic, orjson.dumps(event), message.key(), message.partition())
        producer.flush()
        consumer.commit(asynchronous=True)


if __name__ == "__main__":
    {"usual": usual, "fastest": fastest}[sys.argv[1]](*sys.argv[2:])
