"""This benchmark measures what labels gain, and what badly chosen ones cost, through an `Enricher`.

python -m benchmarks.sentiment.learning --data DIR
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.results import print_table
from benchmarks.sentiment.common import enriched_scores, recall
from benchmarks.texts import parser_with_data
from models.sentiment.recipe.sources import LABELS, Labelled, joined, read
from streamer import Enricher
from streamer.training.sentiment.metrics import calibration_error, restrict_to_present

DRAWS = 5
Choose = Callable[[np.ndarray, np.ndarray, int], np.ndarray]
"""Picks the rows that people send, from the rows' classes, whether the base model gets each wrong, and one class."""


def _mostly(classes: np.ndarray, wrong: np.ndarray, label: int) -> np.ndarray:
    own = np.flatnonzero(classes == label)[:900]
    return np.r_[own, np.flatnonzero(classes != label)[: len(own) // 9]]


SCENARIOS: dict[str, Choose] = {
    "Ten labels": lambda classes, wrong, label: np.arange(10),
    "One class, 20": lambda classes, wrong, label: np.flatnonzero(classes == label)[:20],
    "One class, 500": lambda classes, wrong, label: np.flatnonzero(classes == label)[:500],
    "Nine tenths one class, 1,000": _mostly,
    "Only mistakes, 100": lambda classes, wrong, label: np.flatnonzero(wrong)[:100],
    "Only mistakes, 1,000": lambda classes, wrong, label: np.flatnonzero(wrong)[:1000],
    "At random, 1,000": lambda classes, wrong, label: np.arange(min(len(classes), 1000)),
}


def taught(labels: Labelled) -> Enricher:
    """Return a new enricher that has learned these labels."""
    enricher = Enricher()
    rows = enumerate(zip(*labels, strict=True))
    enricher.learn([{"id": str(row), "text": text, "label": LABELS[label]} for row, (text, label) in rows])
    return enricher


def shuffled(labelled: Labelled, seed: int) -> Labelled:
    """Return the rows in a random order."""
    return labelled.rows(np.random.default_rng(seed).permutation(len(labelled.texts)))


def halves(labelled: Labelled) -> tuple[Labelled, Labelled]:
    """Split the rows at random into two equal halves."""
    mixed, middle = shuffled(labelled, 99), len(labelled.texts) // 2
    return mixed.rows(np.arange(middle)), mixed.rows(np.arange(middle, 2 * middle))


def curve(pool: Labelled, judged: list[Labelled]) -> Iterator[list[Any]]:
    """Yield the learning curve: the mean macro recall on each judged set, by the number of labels from the pool."""
    for count in (0, 10, 50, 200, 1000, 5000):
        enrichers = (taught(shuffled(pool, seed).rows(np.arange(count))) for seed in range(DRAWS if count else 1))
        draws = [[recall(one, enriched_scores(enricher, one.texts)) for one in judged] for enricher in enrichers]
        yield [f"{count:,}", *np.mean(draws, axis=0).tolist()]


def scenarios(pool: Labelled, judged: Labelled) -> list[str]:
    """Return each scenario's mean change in macro recall over one draw for each class, and its worst."""
    base = Enricher()
    before = recall(judged, enriched_scores(base, judged.texts))
    wrong = enriched_scores(base, pool.texts).argmax(axis=1) != pool.classes
    cells = []
    for choose in SCENARIOS.values():
        changes = []
        for label in np.unique(pool.classes):
            order = np.random.default_rng(label).permutation(len(wrong))
            labels = pool.rows(order[choose(pool.classes[order], wrong[order], label)])
            changes.append(recall(judged, enriched_scores(taught(labels), judged.texts)) - before)
        cells.append(f"{np.mean(changes):+.1f} ({min(changes):+.1f})")
    return cells


def calibration(data: Path) -> Iterator[list[Any]]:
    """Yield macro recall and calibration error before and after 50,000 labels, for each of four mixtures."""
    cases = [
        (("semeval_pool.train", "tweeteval.dev", "kaggle_tse.train"), "tweeteval.test"),
        (("fin_tweets.train", "semeval_pool.train"), "fin_tweets.dev"),
        (("cebab.train", "pros_cons.all"), "cebab.test"),
        (("imdb.train", "sentence_polarity.all", "pros_cons.all"), "imdb.test"),
    ]
    for names, name in cases:
        judged, labels = read(data, name), joined([read(data, one) for one in names]).rows(np.arange(50_000))
        both = [
            restrict_to_present(judged.classes, enriched_scores(e, judged.texts)) for e in (Enricher(), taught(labels))
        ]
        errors = " → ".join(f"{calibration_error(judged.classes, scores):.3f}" for scores in both)
        yield [", ".join(names), name, " → ".join(f"{recall(judged, scores):.1f}" for scores in both), errors]


def main() -> None:
    """Run the benchmark and print its tables."""
    data = parser_with_data(__doc__).parse_args().data
    finance, tweets = read(data, "fin_tweets.train"), read(data, "tweeteval.test")
    print_table(["Labels", "fin_tweets.dev", "tweeteval.test"], curve(finance, [read(data, "fin_tweets.dev"), tweets]))
    domains = {
        "fin_tweets": (finance, read(data, "fin_tweets.dev")),
        "tweeteval": halves(tweets),
        "cebab": (read(data, "cebab.train"), read(data, "cebab.test")),
        "yelp10k": halves(read(data, "yelp10k.all")),
        "opspam_hotels": halves(read(data, "opspam_hotels.all")),
    }
    columns = [scenarios(*domain) for domain in domains.values()]
    print_table(["Feedback", *domains], zip(SCENARIOS, *columns, strict=True))
    print_table(["50,000 labels from", "Judged on", "Macro recall", "Calibration error"], calibration(data))


if __name__ == "__main__":
    main()
