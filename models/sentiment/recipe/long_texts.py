"""This module makes long reviews out of labelled sentences, to calibrate the model on long texts.

No set of real long reviews has a licence that lets it go into the shipped model.
"""

import numpy as np

from models.sentiment.recipe.sources import Labelled

_MIXTURES = np.array([[0.52, 0.38, 0.10], [0.27, 0.38, 0.35], [0.08, 0.34, 0.58]])
"""For each label of a review, the usual shares of negative, neutral and positive sentences. Assumed, not measured."""
_CONCENTRATION = 14
"""How closely a review keeps to its label's mixture. At this value the labels overlap, as star ratings do."""


def synthetic_reviews(sentences: Labelled, count: int, random: np.random.Generator) -> Labelled:
    """Return `count` reviews of 3 to 150 sentences, each drawn from the mixture of its label."""
    pools = [sentences.rows(sentences.classes == label).texts for label in range(len(_MIXTURES))]
    classes, texts = np.arange(count) % len(pools), []
    for label, length in zip(classes, np.geomspace(3, 150, count), strict=True):
        counts = np.rint(random.dirichlet(_MIXTURES[label] * _CONCENTRATION) * length).astype(int)
        chosen = [
            pool[row] for pool, own in zip(pools, counts, strict=True) for row in random.integers(len(pool), size=own)
        ]
        texts.append(" ".join(chosen[row] for row in random.permutation(len(chosen))))
    return Labelled(texts, classes)
