"""Trains the shipped model twice: without some rows, to calibrate on them, and then on all."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from models.sentiment.recipe import lexicon, written
from models.sentiment.recipe.long_texts import pieced_reviews
from models.sentiment.recipe.sources import DEVELOPMENT, LABELS, NEUTRAL, TRAINING, Labelled, joined, read
from streamer.sentiment import weights
from streamer.sentiment.calibration import Calibration, scale_of
from streamer.sentiment.classifier import WEIGHTED, Classifier
from streamer.sentiment.corpus import Corpus, background_of, read_corpus
from streamer.sentiment.descent import Examples, descend
from streamer.sentiment.fitting import fit_terms, knot_shares, uniform
from streamer.sentiment.scopes import PLAIN, SCOPES
from streamer.sentiment.training import deal, sums_of

# Tuned on the development sets.
BUCKETS = 3 << 16
KNOTS = np.array([0.0, 16, 48, 120, 400, 1600, 5000])
"""Text sizes, in units: about three for each word."""
_PULL = 30.0
_HELD_PILES = {"semeval_pool.train": 12, "kaggle_tse.train": 8, "dynasent_r1.dev": 3}
"""One pile in this many of each of these sets is held out for calibration."""


def build(data: Path, say: Callable[[str], None]) -> Classifier:
    say("Reading the data and the word embeddings")
    random = np.random.default_rng(0)
    sets = {name: read(data, name) for name in TRAINING}
    words = lexicon.read_words(joined(list(sets.values())).texts)
    importance = {name: TRAINING[name] * sets[name].balance() for name in TRAINING}
    for name, (texts, each) in _written(sets["kaggle_tse.train"], random).items():
        sets[name], importance[name] = texts, np.full(len(texts.texts), each)
    held = {name: deal(*sets[name], piles) == 0 for name, piles in _HELD_PILES.items()}
    is_held = np.concatenate([held.get(name, np.zeros(len(one.texts), bool)) for name, one in sets.items()])
    corpus = read_corpus(joined(list(sets.values())).texts)
    examples = Examples(
        np.concatenate([_targets(one, open_neutral=name in TRAINING) for name, one in sets.items()]),
        np.concatenate(list(importance.values())).astype(np.float32),
        np.ones((len(is_held), 1), np.float32),
    )
    say("Training without the held-out rows")
    trial = _train(corpus, examples._replace(importance=examples.importance * ~is_held), words)
    say("Calibrating")
    unseen = {name: sets[name].rows(rows) for name, rows in held.items()} | {n: read(data, n) for n in DEVELOPMENT}
    reviews = pieced_reviews(joined([unseen["dynasent_r1.dev"], unseen["cebab.dev"]]), 4500, random)
    maps = _fit_maps(trial, [*unseen.values(), reviews])
    say("Training on every row")
    final = _train(corpus, examples, words)
    return final.calibrated(Calibration(KNOTS, maps @ np.r_[final.calibration.maps[0], [[0, 0, 0, 1]]]))


def _written(posts: Labelled, random: np.random.Generator) -> dict[str, tuple[Labelled, float]]:
    """Each with the importance of its rows."""
    return {
        "lexicon": (written.lone_entries(lexicon.valences()), 0.3),
        "symbols": (written.with_symbols(posts.rows(posts.classes == NEUTRAL).texts, random), 0.7),
        "templates": (written.from_templates(random), 1.5),
        "nonsense": (written.nonsense(random), 0.5),
    }


def _targets(labelled: Labelled, open_neutral: bool) -> np.ndarray:
    """With `open_neutral`, a set that has no neutral rows says only which of the other two labels fits better."""
    targets = np.eye(len(LABELS), dtype=np.float32)[labelled.classes]
    if open_neutral and NEUTRAL not in labelled.classes:
        targets[:, NEUTRAL] = -1
    return targets


def _train(corpus: Corpus, examples: Examples, words: lexicon.Words) -> Classifier:
    """The lexicon's sums are inputs beside the n-grams, and its weights are then folded into the same table."""
    occurrences = words.occurrences(corpus)
    logits = lexicon.fit_logits(words, occurrences, examples)
    extras = np.c_[examples.extras, occurrences @ lexicon.with_plain(logits)]
    fit = descend(corpus, examples._replace(extras=extras), np.zeros((extras.shape[1], len(LABELS))))
    folded = (logits @ fit.extra_weights[1:]).reshape(-1, len(LABELS))
    uses = np.bincount(occurrences.indices, minlength=len(folded)) + np.tile(
        np.where(np.arange(SCOPES) == PLAIN, 1, 0.05), len(logits)
    )
    worth = np.r_[fit.worth, np.abs(folded).max(axis=1) * np.sqrt(uses)]
    packed = weights.pack(np.r_[fit.keys, words.keys.ravel()], np.r_[fit.weights, folded], worth, BUCKETS)
    calibration = uniform(np.eye(len(LABELS)) * packed.unit, fit.extra_weights[0])
    return Classifier(
        LABELS, WEIGHTED, {"table": packed.table, "background": background_of(corpus)} | calibration._asdict()
    )


def _fit_maps(trial: Classifier, sets: list[Labelled]) -> np.ndarray:
    """For each knot, a map from the trial's logits and a constant to better ones. A set's classes count equally."""
    texts, classes = joined(sets)
    sums, sizes = sums_of(trial, texts)
    logits = np.c_[sums * scale_of(sizes)[:, None], np.ones(len(sizes))] @ trial.calibration.maps[0].T
    inputs, same = np.c_[logits, np.ones(len(sizes))], np.eye(len(LABELS))
    terms = np.einsum("tk,lm,ts->tlkms", knot_shares(KNOTS, sizes), same, inputs).reshape(len(sizes), len(LABELS), -1)
    usual = np.stack([np.eye(len(LABELS), len(LABELS) + 1)] * len(KNOTS))
    balance = np.concatenate([one.balance() for one in sets])
    return fit_terms(terms, classes, balance, usual.ravel(), _PULL).reshape(usual.shape)
