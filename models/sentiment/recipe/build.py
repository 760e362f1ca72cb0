"""This module trains the shipped model twice: without some rows, to calibrate on them, and then on all."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from models.sentiment.recipe import lexicon, synthetic
from models.sentiment.recipe.long_texts import synthetic_reviews
from models.sentiment.recipe.sources import DEVELOPMENT, LABELS, NEUTRAL, TRAINING, Labelled, joined, read
from streamer.sentiment.calibration import Calibration
from streamer.sentiment.classifier import WEIGHTED, Classifier
from streamer.sentiment.scopes import NO_SCOPE, SCOPES
from streamer.training.sentiment import weight_table
from streamer.training.sentiment.calibrate import constant_calibration, fit_softmax, knot_weights
from streamer.training.sentiment.corpus import Corpus, background_counts, length_norm, read_corpus
from streamer.training.sentiment.folds import assign_folds
from streamer.training.sentiment.sgd import Examples, fit_weights
from streamer.training.sentiment.train import sums_of

# Tuned on the development sets.
BUCKETS = 3 << 16
KNOTS = np.array([0.0, 16, 48, 120, 400, 1600, 5000])
"""The text sizes at which the calibration is fitted, in terms: about three for each word."""
_CALIBRATION_L2 = 30.0
_FOLDS = {"semeval_pool.train": 12, "kaggle_tse.train": 8, "dynasent_r1.dev": 3}
"""One fold in this many of each of these sets is held out for calibration."""


def build(data: Path, log: Callable[[str], None]) -> Classifier:
    """Train and calibrate the model from a data folder, calling `log` at each stage."""
    log("Reading the data and the word embeddings")
    random = np.random.default_rng(0)
    sets = {name: read(data, name) for name in TRAINING}
    words = lexicon.read_lexicon(joined(list(sets.values())).texts)
    sample_weight = {name: TRAINING[name] * sets[name].balance() for name in TRAINING}
    for name, (texts, each) in _synthetic_sets(sets["kaggle_tse.train"], random).items():
        sets[name], sample_weight[name] = texts, np.full(len(texts.texts), each)
    held_out = {name: assign_folds(*sets[name], folds) == 0 for name, folds in _FOLDS.items()}
    is_held_out = np.concatenate([held_out.get(name, np.zeros(len(one.texts), bool)) for name, one in sets.items()])
    corpus = read_corpus(joined(list(sets.values())).texts)
    examples = Examples(
        np.concatenate([_targets(one, mask_neutral=name in TRAINING) for name, one in sets.items()]),
        np.concatenate(list(sample_weight.values())).astype(np.float32),
        np.ones((len(is_held_out), 1), np.float32),
    )
    log("Training without the held-out rows")
    provisional = _train(corpus, examples._replace(sample_weight=examples.sample_weight * ~is_held_out), words)
    log("Calibrating")
    unseen = {name: sets[name].rows(rows) for name, rows in held_out.items()} | {n: read(data, n) for n in DEVELOPMENT}
    reviews = synthetic_reviews(joined([unseen["dynasent_r1.dev"], unseen["cebab.dev"]]), 4500, random)
    maps = _fit_maps(provisional, [*unseen.values(), reviews])
    log("Training on every row")
    final = _train(corpus, examples, words)
    return final.calibrated(Calibration(KNOTS, maps @ np.r_[final.calibration.maps[0], [[0, 0, 0, 1]]]))


def _synthetic_sets(posts: Labelled, random: np.random.Generator) -> dict[str, tuple[Labelled, float]]:
    """Return each synthetic set, with the sample weight of its rows."""
    return {
        "lexicon": (synthetic.strong_entries(lexicon.valences()), 0.3),
        "symbols": (synthetic.with_symbols(posts.rows(posts.classes == NEUTRAL).texts, random), 0.7),
        "templates": (synthetic.from_templates(random), 1.5),
        "nonsense": (synthetic.random_strings(random), 0.5),
    }


def _targets(labelled: Labelled, mask_neutral: bool) -> np.ndarray:
    """Return one-hot targets. With `mask_neutral`, a set with no neutral rows only chooses between the other two."""
    targets = np.eye(len(LABELS), dtype=np.float32)[labelled.classes]
    if mask_neutral and NEUTRAL not in labelled.classes:
        targets[:, NEUTRAL] = -1
    return targets


def _train(corpus: Corpus, examples: Examples, words: lexicon.Lexicon) -> Classifier:
    """Fit the weights. The lexicon's sums are dense inputs, and its weights are then merged into the same table."""
    occurrences = words.occurrences(corpus)
    logits = lexicon.fit_logits(words, occurrences, examples)
    dense = np.c_[examples.dense, occurrences @ lexicon.with_unscoped(logits)]
    fit = fit_weights(corpus, examples._replace(dense=dense), np.zeros((dense.shape[1], len(LABELS))))
    word_weights = (logits @ fit.dense_weights[1:]).reshape(-1, len(LABELS))
    uses = np.bincount(occurrences.indices, minlength=len(word_weights)) + np.tile(
        np.where(np.arange(SCOPES) == NO_SCOPE, 1, 0.05), len(logits)
    )
    priority = np.r_[fit.priority, np.abs(word_weights).max(axis=1) * np.sqrt(uses)]
    packed = weight_table.pack(np.r_[fit.keys, words.keys.ravel()], np.r_[fit.weights, word_weights], priority, BUCKETS)
    calibration = constant_calibration(np.eye(len(LABELS)) * packed.unit, fit.dense_weights[0])
    return Classifier(
        LABELS, WEIGHTED, {"table": packed.table, "background": background_counts(corpus)} | calibration._asdict()
    )


def _fit_maps(provisional: Classifier, sets: list[Labelled]) -> np.ndarray:
    """Fit, for each knot, a map from a model's logits and a constant to calibrated logits. Classes count equally."""
    texts, classes = joined(sets)
    sums, sizes = sums_of(provisional, texts)
    logits = np.c_[sums * length_norm(sizes)[:, None], np.ones(len(sizes))] @ provisional.calibration.maps[0].T
    inputs, identity = np.c_[logits, np.ones(len(sizes))], np.eye(len(LABELS))
    design = np.einsum("tk,lm,ts->tlkms", knot_weights(KNOTS, sizes), identity, inputs).reshape(
        len(sizes), len(LABELS), -1
    )
    prior = np.stack([np.eye(len(LABELS), len(LABELS) + 1)] * len(KNOTS))
    balance = np.concatenate([one.balance() for one in sets])
    return fit_softmax(design, classes, balance, prior.ravel(), _CALIBRATION_L2).reshape(prior.shape)
