"""This module holds what the sentiment benchmarks share."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from models.data import rows
from models.sentiment.recipe.sources import LABELS, Labelled
from streamer import Enricher
from streamer.training.sentiment.metrics import macro_recall, restrict_to_present

FIGURES = Path(__file__).parents[2] / "docs" / "figures"


def film_folds(data: Path) -> np.ndarray:
    """Return the folds that come with polarity2: the first digit of each review's cvNNN."""
    return np.array([int(row["id"].partition("cv")[2][0]) for row in rows(data, "polarity2.all")])


def enriched_scores(enricher: Enricher, texts: Sequence[str]) -> np.ndarray:
    """Return the scores in the texts' events. A post that is left unscored, as not English, counts as neutral."""
    unscored = {"scores": {"negative": 0.333, "neutral": 0.334, "positive": 0.333}}
    events = enricher.enrich(texts)
    return np.array([[(event["sentiment"] or unscored)["scores"][label] for label in LABELS] for event in events])


def recall(labelled: Labelled, scores: np.ndarray) -> float:
    """Return the macro recall in percent."""
    return 100 * macro_recall(labelled.classes, restrict_to_present(labelled.classes, scores).argmax(axis=1))


def cpu_seconds(work: Callable[[], Any]) -> float:
    """Return the CPU time that a call takes."""
    started = time.process_time()
    work()
    return time.process_time() - started
