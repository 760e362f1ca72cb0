"""Makes a classifier from labelled texts."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from streamer.errors import StreamerError
from streamer.sentiment import descent, plain_bayes, weights
from streamer.sentiment.batches import batches
from streamer.sentiment.calibration import logits_of, scale_of, softmax
from streamer.sentiment.classifier import PLAIN, WEIGHTED, Classifier
from streamer.sentiment.corpus import background_of, read_corpus
from streamer.sentiment.fitting import fit_sharpness, sharpened, uniform
from streamer.sentiment.paper import DEFAULT_N, gram_sets
from streamer.sentiment.summing import Sums

MOST_LABELS = 200
STEPS = 2 * descent.EPOCHS + 1
"""How often `train` calls `advance`, at most."""
_MOST_LABELS_TO_BUILD_ON = 10
"""The shipped model's table grows with every label, and says little about a long list of topics."""
_HELD_OUT_SHARE = 10
_MOST_BUCKETS = 1 << 18

Maker = Callable[[np.ndarray], Classifier]
"""Trains on the given rows."""


class Trained(NamedTuple):
    classifier: Classifier
    """Trained on every row."""
    held_classes: np.ndarray
    held_scores: np.ndarray
    """Of about a tenth of the rows, from a model trained on the others. Empty if there are too few rows."""


def number_labels(names: Sequence[str]) -> tuple[tuple[str, ...], np.ndarray]:
    """The distinct labels in order, and each row's number among them. Raises StreamerError if they are unusable."""
    labels = tuple(sorted(set(names)))
    if len(labels) == 1:
        raise StreamerError(f"Every row has the label {labels[0][:40]!r}, and a model needs at least two labels.")
    if len(labels) > MOST_LABELS:
        raise StreamerError(
            f"There are {len(labels):,} different labels, and a model can have {MOST_LABELS}. "
            "Is the right column being read as the label?"
        )
    numbers = {label: number for number, label in enumerate(labels)}
    return labels, np.array([numbers[name] for name in names], np.int64)


def deal(texts: Sequence[str], classes: np.ndarray, piles: int) -> np.ndarray:
    """A pile for each row: even in each label, whatever the rows' order, and with equal texts in the same pile."""
    marks = np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], np.int64)
    _, first, group = np.unique(marks, return_index=True, return_inverse=True)
    pile = np.empty(len(first), np.int64)
    pile[np.argsort(classes[first], kind="stable")] = np.arange(len(first)) % piles
    return pile[group]


def train(
    texts: Sequence[str],
    labels: Sequence[str],
    classes: np.ndarray,
    method: str = WEIGHTED,
    *,
    n: int | None = None,
    base: Classifier | None = None,
    advance: Callable[[], None] = lambda: None,
) -> Trained:
    """Train on nine tenths, calibrate on the rest, then train on all.

    `n` is NB(LDn)'s. `base` is a model of the weighted method whose evidence the new one may build on.
    """
    if method == PLAIN:
        make = _plain_maker(texts, labels, classes, n or DEFAULT_N[PLAIN])
    else:
        make = _weighted_maker(
            texts, labels, classes, base if len(labels) <= _MOST_LABELS_TO_BUILD_ON else None, advance
        )
    advance()
    is_held = deal(texts, classes, _HELD_OUT_SHARE) == _HELD_OUT_SHARE - 1
    is_held &= np.isin(classes, classes[~is_held])
    held, everything = np.flatnonzero(is_held), np.arange(len(texts))
    if not len(held):
        return Trained(make(everything), classes[held], np.empty((0, len(labels))))
    trial = make(everything[~is_held])
    sums = sums_of(trial, [texts[row] for row in held.tolist()])
    sharpness = fit_sharpness(trial.calibration, sums, classes[held])
    held_scores = softmax(logits_of(sharpened(trial.calibration, *sharpness), *sums))
    del trial
    final = make(everything)
    return Trained(final.calibrated(sharpened(final.calibration, *sharpness)), classes[held], held_scores)


def sums_of(classifier: Classifier, texts: Sequence[str]) -> Sums:
    columns = zip(*(classifier.scorer.sums(tokens) for tokens in batches(texts)), strict=True)
    return Sums(*map(np.concatenate, columns))


def _plain_maker(texts: Sequence[str], labels: Sequence[str], classes: np.ndarray, n: int) -> Maker:
    background, sets = background_of(read_corpus(texts)), gram_sets(texts, n)
    calibration = uniform(np.eye(len(labels)) * plain_bayes.UNIT, np.zeros(len(labels)))

    def make(rows: np.ndarray) -> Classifier:
        table, prior = sets.weights(classes, rows)
        arrays = {"n": np.array(n), "keys": sets.keys, "weights": table, "prior": prior, "background": background}
        return Classifier(labels, PLAIN, arrays | calibration._asdict())

    return make


def _weighted_maker(
    texts: Sequence[str],
    labels: Sequence[str],
    classes: np.ndarray,
    base: Classifier | None,
    advance: Callable[[], None],
) -> Maker:
    """The base's sums are inputs beside the features, and its table is then folded into the new one."""
    corpus, targets = read_corpus(texts), np.eye(len(labels), dtype=np.float32)[classes]
    extras, start = np.ones((len(texts), 1), np.float32), np.zeros((1, len(labels)))
    background, base_unit = background_of(corpus, base.arrays["background"] if base else None), 0.0
    if base:
        base_unit = float(np.diag(base.calibration.maps[0]).mean())
        evidence = sums_of(base, texts).sums * base_unit * scale_of(corpus.sizes)[:, None]
        extras = np.c_[extras, evidence].astype(np.float32)
        start = np.r_[start, np.equal.outer(base.labels, labels) / 2]

    def make(rows: np.ndarray) -> Classifier:
        importance = np.zeros(len(texts), np.float32)
        importance[rows] = np.bincount(classes[rows])[classes[rows]] ** -0.5  # Halfway to equal labels.
        importance /= importance[rows].mean()
        fit = descent.descend(corpus, descent.Examples(targets, importance, extras), start, advance=advance)
        keys, table, worth, buckets = fit.keys, fit.weights, fit.worth, min(len(fit.keys) + 1, _MOST_BUCKETS)
        if base:
            base_keys, base_table = weights.unpack(base.arrays["table"])
            base_table = base_table @ (fit.extra_weights[1:] * np.float32(base_unit))
            buckets = len(base.arrays["table"]) // weights.WAYS
            keys, table = np.r_[weights.shortened(keys, buckets), base_keys], np.r_[table, base_table]
            worth = np.r_[worth, np.abs(base_table).max(axis=1)]
        packed = weights.pack(keys, table, worth, buckets)
        calibration = uniform(np.eye(len(labels)) * packed.unit, fit.extra_weights[0])
        return Classifier(labels, WEIGHTED, {"table": packed.table, "background": background} | calibration._asdict())

    return make
