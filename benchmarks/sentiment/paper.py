"""This benchmark reproduces the tables and figures of Hartmann et al., "Sentiment Detection with Character n-Grams".

python -m benchmarks.sentiment.paper --data DIR [--figures FOLDER]
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.results import print_table
from benchmarks.sentiment.common import FIGURES, film_folds
from benchmarks.texts import parser_with_data
from models.sentiment.recipe.sources import POSITIVE, joined, read
from streamer.training.sentiment.folds import Split, splits
from streamer.training.sentiment.paper import NEGATION_SUFFIX, Predictor, make_predictor, tag_negation

_PUBLISHED = {
    "ld3": "14.7 49.7 50.9 50.3 50.8 51.3 52.2 54.0 57.3 62.3 68.0 73.0 76.5 78.3 79.4 80.3 80.4 79.8",
    "ld3-not": "14.7 49.3 50.7 50.9 50.9 51.6 52.5 54.8 58.8 63.8 68.9 72.9 76.2 78.4 79.5 80.1 80.0 79.4",
    "nb-ld": "50.0 52.8 75.6 80.7 82.0 83.4 84.5 84.7 84.9 84.8",
    "nb-ld-not": "50.0 51.6 74.2 79.8 82.0 83.3 84.1 84.8 85.2 84.9",
    "nb-words": "81.7 83.5 81.2",
    "nb-words-not": "81.2 83.8 81.7",
}
PUBLISHED = {method: [float(figure) for figure in figures.split()] for method, figures in _PUBLISHED.items()}
"""The paper's accuracy for n = 1, 2, ..."""
PUBLISHED_NCD = 63.5
TITLES = {"ld3": "LD³", "nb-ld": "NB(LDn)", "nb-words": "NB(n) on words"}
Splits = Iterable[Split]


def accuracies(predict: Predictor, classes: np.ndarray, row_splits: Splits) -> np.ndarray:
    """Return the accuracy in percent on each split."""
    return np.array(
        [
            100 * (predict(train_rows, test_rows).argmax(axis=1) == classes[test_rows]).mean()
            for train_rows, test_rows in row_splits
        ]
    )


def table(method: str, ours: dict[str, list[np.ndarray]]) -> Iterator[list[Any]]:
    """Yield a method's row for each n: the paper's accuracy and ours, on plain and on tagged text."""
    for at in range(len(PUBLISHED[method])):
        line: list[Any] = [at + 1]
        for name in (method, method + NEGATION_SUFFIX):
            line += [PUBLISHED[name][at], f"{ours[name][at].mean():.1f} ± {ours[name][at].std():.1f}"]
        yield line


def draw(ours: dict[str, list[np.ndarray]], folder: Path) -> None:
    """Plot the paper's three figures, with our results, into one file in the folder."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 3.8), layout="constrained")
    for number, (axes, method) in enumerate(zip(figure.subplots(1, 3), TITLES, strict=True), 1):
        ns = range(1, len(PUBLISHED[method]) + 1)
        for name, colour, corpus in ((method, "C0", "as written"), (method + NEGATION_SUFFIX, "C1", "negation tagged")):
            axes.plot(ns, [folds.mean() for folds in ours[name]], color=colour, label=f"streamer, {corpus}")
            axes.plot(ns, PUBLISHED[name], "o", color=colour, fillstyle="none", label=f"paper, {corpus}")
        axes.set(
            title=f"Figure {number}: {TITLES[method]}",
            xlabel="n",
            ylabel="accuracy, %",
            xticks=list(ns[1::2] if len(ns) > 10 else ns),
        )
        axes.grid(alpha=0.3)
    figure.axes[0].legend(loc="lower right")
    folder.mkdir(parents=True, exist_ok=True)
    figure.savefig(folder / "sentiment-paper.png", dpi=90)


def open_choices(texts: list[str], classes: np.ndarray, row_splits: Splits) -> Iterator[list[Any]]:
    """Yield the accuracy of scikit-learn's Naive Bayes: as we read the paper, then with two choices reversed."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB

    tagged = [tag_negation(text) for text in texts]
    counted = [
        *(
            CountVectorizer(analyzer="char", ngram_range=(n, n)).fit_transform(own)
            for n, own in ((2, texts), (3, tagged))
        ),
        *(CountVectorizer(ngram_range=(n, n), token_pattern=r"[\w']+").fit_transform(texts) for n in (1, 2, 3)),
    ]

    def predictor_of(table: Any, smooth_unseen: bool) -> Predictor:
        def predict(train_rows: np.ndarray, test_rows: np.ndarray) -> np.ndarray:
            known = table if smooth_unseen else table[:, table[train_rows].getnnz(axis=0) > 0]
            return (
                MultinomialNB().fit(known[train_rows], classes[train_rows]).predict_log_proba(known[test_rows].sign())
            )

        return predict

    for name, once, smooth_unseen in (
        ("As above", False, False),
        ("Training counts an n-gram once in a text", True, False),
        ("N-grams that no training text has are smoothed", False, True),
    ):
        predictors = (predictor_of(table.sign() if once else table, smooth_unseen) for table in counted)
        yield [name, *(accuracies(predict, classes, row_splits).mean() for predict in predictors)]


def more_data(data: Path, texts: list[str], classes: np.ndarray, folds: np.ndarray) -> Iterator[list[Any]]:
    """Yield each method's accuracy by the amount of training data: seven and nine folds of polarity2, then imdb."""
    methods = ("ld3", "nb-ld", "nb-words")
    predictors = [make_predictor(method, texts, classes) for method in methods]
    for tenths in (7, 9):
        row_splits = [
            (np.flatnonzero(np.isin((folds - k) % 10, range(1, tenths + 1))), np.flatnonzero(folds == k))
            for k in range(10)
        ]
        yield [
            f"polarity2, 0.{tenths} of it",
            *(accuracies(predict, classes, row_splits).mean() for predict in predictors),
        ]
    training = read(data, "imdb.train")
    both, order = joined([training, read(data, "imdb.test")]), np.random.default_rng(0).permutation(len(training.texts))
    classes, counts = (both.classes == POSITIVE).astype(np.int64), (1400, 1800, 6000, len(order))
    by_label = [order[classes[order] == label] for label in (0, 1)]
    row_splits = [
        (np.r_[by_label[0][: n // 2], by_label[1][: n // 2]], np.arange(len(order), len(classes))) for n in counts
    ]
    columns = [accuracies(make_predictor(method, both.texts, classes), classes, row_splits) for method in methods]
    for count, *figures in zip(counts, *columns, strict=True):
        yield [f"imdb, {count:,} reviews", *figures]


def main() -> None:
    """Run the benchmark and print its tables."""
    parser = parser_with_data(__doc__)
    parser.add_argument("--figures", type=Path, default=FIGURES, help="where to write sentiment-paper.png")
    options = parser.parse_args()
    (texts, labels), folds = read(options.data, "polarity2.all"), film_folds(options.data)
    classes, row_splits = (labels == POSITIVE).astype(np.int64), list(splits(folds))
    ours = {
        method: [
            accuracies(make_predictor(method, texts, classes, n + 1), classes, row_splits)
            for n in range(len(published))
        ]
        for method, published in PUBLISHED.items()
    }
    for method, title in TITLES.items():
        print_table([f"{title}, n", "Table I", "streamer", "Table II", "streamer, tagged"], table(method, ours))
    draw(ours, options.figures)
    print_table(
        ["Choice", "NB(LD2)", "NB(LD3), tagged", "NB(1)", "NB(2)", "NB(3)"], open_choices(texts, classes, row_splits)
    )
    ncd = accuracies(make_predictor("ncd", texts, classes), classes, row_splits).mean()
    print_table(["Method", "Paper", "streamer"], [["NCD", PUBLISHED_NCD, ncd]])
    print_table(["Learned from", "LD³(17)", "NB(LD9)", "NB(2)"], more_data(options.data, texts, classes, folds))


if __name__ == "__main__":
    main()
