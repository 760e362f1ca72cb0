"""This benchmark measures the CPU time to score and to learn, beside fastText and river in the same run.

python -m benchmarks.sentiment.speed --data DIR
"""

import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks import peers
from benchmarks.results import print_table
from benchmarks.sentiment.common import cpu_seconds
from benchmarks.texts import distinct_posts, parser_with_data
from models.sentiment.recipe.sources import Labelled, joined, read
from streamer.batching import in_batches
from streamer.sentiment import Classifier, Learner, text_keys
from streamer.text.tokeniser import tokenise
from streamer.training.sentiment.corpus import read_corpus

RUNS = 5


def teach(learner: Learner, labels: Labelled) -> Learner:
    """Count the labels, make them take effect, and return the learner."""
    done = 0
    for tokens in map(tokenise, in_batches(labels.texts)):
        classes = labels.classes[done : done + len(tokens.first)]
        learner.count(tokens, text_keys(tokens), classes, np.ones(len(classes), int))
        done += len(classes)
    learner.score(tokenise([]), text_keys(tokenise([])))  # Computes the evidence.
    return learner


def scoring(texts: list[str], labels: Labelled, peer: Any) -> list[float]:
    """Return the microseconds a text for fastText and for our three ways to score. No model scores a text twice."""
    ready = [tokenise(batch) for batch in in_batches(texts)]
    keys, lines = [text_keys(tokens) for tokens in ready], [peers.fasttext_line(text) for text in texts]
    fresh, bare, learner = Classifier.load(), Classifier.load(), teach(Learner(Classifier.load()), labels)
    seconds = [
        cpu_seconds(lambda: peer.predict(lines, k=3)),
        cpu_seconds(lambda: [fresh.score(tokenise(batch)) for batch in in_batches(texts)]),
        cpu_seconds(lambda: [bare.score(tokens) for tokens in ready]),
        cpu_seconds(lambda: [learner.score(*batch) for batch in zip(ready, keys, strict=True)]),
    ]
    return [1e6 * one / len(texts) for one in seconds]


def river_seconds(labels: Labelled) -> float:
    """Return the CPU time in which river's MultinomialNB counts our features, which it is handed ready made."""
    from river.naive_bayes import MultinomialNB

    corpus, model = read_corpus(labels.texts), MultinomialNB()
    words, phrases, features = (np.split(lists.items, lists.bounds[1:-1]) for lists in corpus[:3])
    bags = [
        dict.fromkeys(np.concatenate([own_phrases, *(features[word] for word in own_words)]).tolist(), 1)
        for own_words, own_phrases in zip(words, phrases, strict=True)
    ]
    return cpu_seconds(lambda: [model.learn_one(*pair) for pair in zip(bags, labels.classes.tolist(), strict=True)])


def learning(labels: Labelled) -> Iterator[list[Any]]:
    """Yield the rows of the table that give the time and memory of learning."""
    some = labels.rows(np.arange(20_000))
    yield ["Labels a second, river", f"{len(some.texts) / river_seconds(some):,.0f}"]
    seconds = cpu_seconds(lambda: teach(Learner(Classifier.load()), some))
    yield ["Labels a second, streamer", f"{len(some.texts) / seconds:,.0f}"]
    million = joined([Labelled([f"{text} {copy}" for text in labels.texts], labels.classes) for copy in range(10)])
    yield ["A million labels, s", cpu_seconds(lambda: teach(Learner(Classifier.load()), million))]
    tracemalloc.start()
    teach(Learner(Classifier.load()), million)
    yield ["A million labels, peak MB", tracemalloc.get_traced_memory()[1] / 2**20]
    tracemalloc.stop()
    for count in (100, 100_000):
        learner = teach(Learner(Classifier.load()), labels.rows(np.arange(count)))
        ones = [Labelled([text], some.classes[[row]]) for row, text in enumerate(some.texts[-300:])]
        times = [1e3 * cpu_seconds(lambda: teach(learner, one)) for one in ones]  # noqa: B023
        yield [f"One more label after {count:,}, median and worst ms", f"{median(times):.2f}, {max(times):.0f}"]


def single_calls(texts: list[str]) -> Iterator[list[Any]]:
    """Yield the time to load the model, and to score one text a call."""
    yield ["Load the model, ms", 1e3 * median(cpu_seconds(Classifier.load) for _ in range(RUNS))]
    classifier, ones = Classifier.load(), [tokenise([text]) for text in texts[:20_000]]
    yield ["Score one tweet a call, µs", 1e6 * cpu_seconds(lambda: [classifier.score(t) for t in ones]) / len(ones)]


def main() -> None:
    """Run the benchmark and print its tables."""
    import fasttext

    data: Path = parser_with_data(__doc__).parse_args().data
    labels = joined([read(data, name) for name in peers.TRAINING_SETS]).rows(np.arange(100_000))
    peer, known = fasttext.load_model(str(peers.fasttext_path(data))), set(labels.texts)
    texts = {
        kind: [p["text"] for p in distinct_posts(data, kind) if p["text"] not in known]
        for kind in ("tweets", "reviews")
    }
    texts["reviews"] = texts["reviews"][:8000]
    scoring(texts["tweets"][:10], labels.rows(np.arange(10)), peer)  # Compiles or loads the kernels.
    print_table(
        ["µs a text", "fastText", "Tokenise and score", "Score", "Score with 100,000 labels"],
        (
            [kind, *np.median([scoring(own, labels, peer) for _ in range(RUNS)], axis=0).tolist()]
            for kind, own in texts.items()
        ),
        places=2,
    )
    print_table(["Measure", "Result"], [*single_calls(texts["tweets"]), *learning(labels)])


if __name__ == "__main__":
    main()
