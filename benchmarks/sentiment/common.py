"""What the sentiment benchmarks share."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from models.data import rows
from models.sentiment.recipe.sources import LABELS, Labelled
from streamer import Enricher
from streamer.sentiment.evaluation import among_present, macro_recall

FIGURES = Path(__file__).parents[2] / "docs" / "figures"


def film_folds(data: Path) -> np.ndarray:
    """The folds that come with polarity2: the first digit of cvNNN."""
    return np.array([int(row["id"].partition("cv")[2][0]) for row in rows(data, "polarity2.all")])


def enriched_scores(enricher: Enricher, texts: Sequence[str]) -> np.ndarray:
    """The scores in the events. A post that is left unscored, as not English, counts as neutral."""
    unscored = {"scores": {"negative": 0.333, "neutral": 0.334, "positive": 0.333}}
    events = enricher.enrich(texts)
    return np.array([[(event["sentiment"] or unscored)["scores"][label] for label in LABELS] for event in events])


def recall(labelled: Labelled, scores: np.ndarray) -> float:
    """Macro recall in percent."""
    return 100 * macro_recall(labelled.classes, among_present(labelled.classes, scores).argmax(axis=1))


def cpu_seconds(work: Callable[[], Any]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started
