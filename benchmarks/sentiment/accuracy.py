"""This benchmark compares the shipped model with VADER and fastText, and measures what spelling correction adds.

python -m benchmarks.sentiment.accuracy --data DIR
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import numpy as np

from benchmarks import peers
from benchmarks.results import print_table
from benchmarks.sentiment.common import enriched_scores, recall
from benchmarks.spelling.common import with_typo
from benchmarks.texts import parser_with_data
from models.sentiment.recipe.sources import LABELS, joined, read
from streamer import Enricher
from streamer.batching import in_batches
from streamer.sentiment import Classifier
from streamer.text.tokeniser import tokenise
from streamer.training.sentiment.metrics import calibration_error, restrict_to_present

SETS = (
    *("tweeteval.test", "kaggle_tse.test", "goemotions.test", "cebab.test"),
    *("dynasent_r1.test", "vader_tweets.all", "yelp10k.all", "opspam_hotels.all"),
)
TYPO_SHARE = 0.3
DRAWS = 5
"""How often the typos are drawn. What one draw wins back on a small set varies by several points."""
Score = Callable[[Sequence[str]], np.ndarray]


def vader() -> Score:
    """Return VADER as a scoring function, with its authors' thresholds of ±0.05."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyser = SentimentIntensityAnalyzer()

    def score(texts: Sequence[str]) -> np.ndarray:
        compound = np.array([analyser.polarity_scores(text)["compound"] for text in texts])
        return np.c_[1 - compound, np.full(len(texts), 1.0499), 1 + compound]

    return score


def fasttext(data: Path) -> Score:
    """Return fastText as a scoring function.

    Its probabilities are divided by the labels' shares in its training data, which suits macro recall.
    """
    import fasttext

    model = fasttext.load_model(str(peers.fasttext_path(data)))
    shares = np.bincount(joined([read(data, name) for name in peers.TRAINING_SETS]).classes)

    def score(texts: Sequence[str]) -> np.ndarray:
        answers = zip(*model.predict([peers.fasttext_line(text) for text in texts], k=len(LABELS)), strict=True)
        found = (dict(zip(names, chances, strict=True)) for names, chances in answers)
        return np.array([[own.get(f"__label__{label}", 0) for label in LABELS] for own in found]) / shares

    return score


def with_typos(text: str, random: Random) -> str:
    """Return the text with one random edit in 30% of its words of four letters or more."""
    return " ".join((random.random() < TYPO_SHARE and with_typo(word, random)) or word for word in text.split(" "))


def main() -> None:
    """Run the benchmark and print its tables."""
    data, enricher = parser_with_data(__doc__).parse_args().data, Enricher()
    classifier = Classifier.load()
    baselines = vader(), fasttext(data)

    def uncorrected(texts: Sequence[str]) -> np.ndarray:
        return np.concatenate([classifier.score(tokenise(batch)) for batch in in_batches(texts)])

    against, spelling = [], []
    for name in SETS:
        labelled, random = read(data, name), Random(0)
        scores = enriched_scores(enricher, labelled.texts)
        error = calibration_error(labelled.classes, restrict_to_present(labelled.classes, scores))
        against.append(
            [*(recall(labelled, baseline(labelled.texts)) for baseline in baselines), recall(labelled, scores), error]
        )
        drawn = []
        for _ in range(DRAWS):
            typed = [with_typos(text, random) for text in labelled.texts]
            drawn.append([recall(labelled, uncorrected(typed)), recall(labelled, enriched_scores(enricher, typed))])
        spelling.append(
            [recall(labelled, uncorrected(labelled.texts)), recall(labelled, scores), *np.mean(drawn, axis=0)]
        )
    names = [*(name.partition(".")[0] for name in SETS), "mean"]
    lines = zip(names, np.r_[against, [np.mean(against, axis=0)]].tolist(), strict=True)
    print_table(
        ["Set", "VADER", "fastText", "streamer", "Calibration error"], ([n, *c[:3], f"{c[3]:.3f}"] for n, c in lines)
    )
    lines = zip(names, np.r_[spelling, [np.mean(spelling, axis=0)]].tolist(), strict=True)
    print_table(
        ["Set", "As written", "Corrected", "With typos", "With typos, corrected", "Won back"],
        ([n, *c, f"{(c[3] - c[2]) / (c[0] - c[2]):.0%}"] for n, c in lines),
    )


if __name__ == "__main__":
    main()
