"""This benchmark regenerates tables 2 to 5 of Kundi et al. (2014) beside the published figures.

docs/spelling-paper.md explains the differences.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean

import numpy as np

from benchmarks.results import print_table
from benchmarks.spelling import common
from benchmarks.texts import parser_with_data
from models.data import rows
from models.spelling.recipe.sources import PAIR_FILES, pairs
from streamer.sentiment import Classifier
from streamer.spelling import Corrector, apply_edits
from streamer.spelling.lexicon import MAX_LETTERS
from streamer.text.tokeniser import tokenise
from streamer.training.spelling.evaluation import Correct, Example, Score, core, edits_by, evaluate
from streamer.training.spelling.paper import Method, PaperCorrector
from streamer.training.spelling.similarity import MEASURES
from streamer.training.spelling.typos import KINDS, misspell

MISSPELLINGS = 100_000
SENTENCES = 3000
PAIRS_PER_FILE = 1000
TOP = 15

# By kind: cosine, Jaccard and Dice, each over unigrams and then bigrams.
TABLE_2 = {
    "insertion": (87.85, 94.52, 71.20, 95.07, 71.20, 95.07),
    "deletion": (76.61, 83.54, 66.40, 84.63, 66.40, 84.63),
    "substitution": (53.22, 79.41, 41.33, 82.22, 41.33, 82.22),
    "transposition": (100.0, 42.01, 96.82, 45.16, 96.82, 45.16),
    "mean": (79.42, 74.87, 68.94, 76.77, 68.94, 76.77),
}

Misspelling = tuple[str, int, str]
"""Its kind, the meant word's place in the dictionary, and what was typed."""


def generate(words: Sequence[str], random: Random) -> Iterator[Misspelling]:
    """Yield misspellings of random words, with each kind of edit in turn."""
    usable = [at for at, word in enumerate(words) if word.isalpha() and len(set(word)) > 1 and len(word) < MAX_LETTERS]
    for number, at in enumerate(random.choices(usable, k=MISSPELLINGS)):
        kind = KINDS[number % len(KINDS)]
        yield kind, at, misspell(words[at], kind, random)


def is_in_top(scores: np.ndarray, at: int) -> bool:
    """Tell whether a score is among the TOP highest, where ties go to the earlier one."""
    return np.count_nonzero(scores[:at] >= scores[at]) + np.count_nonzero(scores[at:] > scores[at]) < TOP


def table_2(paper: PaperCorrector, misspellings: list[Misspelling]) -> None:
    """Print how often each similarity measure finds the meant word."""
    columns = [(measure, size) for measure in MEASURES for size in (1, 2)]
    covered = {kind: np.zeros(len(columns)) for kind in KINDS}
    for kind, at, typed in misspellings:
        covered[kind] += [is_in_top(paper.grams[size].similarities(typed, measure), at) for measure, size in columns]
    shares = {kind: 100 * counts * len(KINDS) / len(misspellings) for kind, counts in covered.items()}
    shares["mean"] = np.mean(list(shares.values()), axis=0)
    cells = {kind: zip(shares[kind], TABLE_2[kind], strict=True) for kind in shares}
    print_table(
        ["Edit", *(f"{measure} {size}-grams" for measure, size in columns)],
        ([kind, *(f"{ours:.1f} ({theirs:.1f})" for ours, theirs in row)] for kind, row in cells.items()),
        title=f"Table 2. How often the meant word is among the {TOP} most similar, in % (published)",
    )


def candidate_lists(paper: PaperCorrector, misspelled: Sequence[tuple[str, str]], method: Method) -> list[str]:
    """Return a method's coverage and its mean number of candidates, as cells of a table."""
    lists = [[paper.words[at] for at in paper.candidates(typed, method)] for _, typed in misspelled]
    coverage = mean(meant in found for (meant, _), found in zip(misspelled, lists, strict=True))
    return [f"{100 * coverage:.1f}", f"{mean(map(len, lists)):.1f}"]


def fixed(correct: Correct, examples: Sequence[Example]) -> str:
    """Return the share of the errors that a corrector fixes, as a cell of a table."""
    return f"{Score.of(evaluate(correct, examples)).percentages()['fix']:.1f}"


def table_3(paper: PaperCorrector, default: Correct, reviews: list[str], random: Random) -> None:
    """Print each method's accuracy. Half of the reviews are the corpus filter's corpus, and the others get typos."""
    corpus = {core(token) for review in reviews[::2] for token in review.split()}
    chosen = random.sample(common.sentences(reviews[1::2]), SENTENCES)
    examples = list(common.with_one_non_word(chosen, set(paper.words), random))
    misspelled = [(outcome.gold, outcome.typed) for outcome in evaluate(lambda _: {}, examples)]
    methods = {
        "Base line: bigrams only": (Method(bigrams_within=MAX_LETTERS), "78 / 15 / 70"),
        "CASC, 15 candidates": (Method(), "90 / 15 / 92"),
        "CASC, 40 candidates": (Method(candidates=40), "94 / 40 / 92"),
        "  by equation 1 as printed": (Method(candidates=40, bigrams_within=2), ""),
        "  with no term for the distance": (Method(candidates=40, edit_probability=1), ""),
        "  with the first-letter filter": (Method(candidates=40, same_first_letter=True), "up to 89% fewer"),
        "  with the corpus filter": (Method(candidates=40, corpus=corpus), "25% fewer"),
    }
    table = [
        [
            name,
            *candidate_lists(paper, misspelled, method),
            fixed(partial(paper.correct_all, method=method), examples),
            published,
        ]
        for name, (method, published) in methods.items()
    ]
    near = [{paper.words[at] for at in paper.within(typed, 2)} for _, typed in misspelled]
    coverage = mean(meant in found for (meant, _), found in zip(misspelled, near, strict=True))
    table.append(["All within distance 2", f"{100 * coverage:.1f}", f"{mean(map(len, near)):.1f}", "-", "96 / 179"])
    table.append(["The default corrector", "-", "-", fixed(default, examples), ""])
    headings = ["Method", "Coverage %", "Candidates", "Accuracy %", "Published"]
    print_table(
        headings, table, title=f"Table 3. One generated edit in each of {len(examples):,} sentences of hotel reviews"
    )


def table_4(paper: PaperCorrector, misspellings: list[Misspelling], data: Path, random: Random) -> None:
    """Print how often a misspelling has the right first letter."""
    sources = {"generated": ([(paper.words[at], typed) for _, at, typed in misspellings], "82 and 90")}
    sources |= {name: (pairs(data, name), "96" if name.startswith("norvig") else "") for name in PAIR_FILES}
    table, dictionary = [], set(paper.words)
    for name, (misspelled, published) in sources.items():
        right = mean(meant[0] == typed[0] for meant, typed in misspelled)
        sample = random.sample([pair for pair in misspelled if pair[0] in dictionary], PAIRS_PER_FILE)
        coverage = candidate_lists(paper, sample, Method(candidates=40))[0]
        table.append([name, f"{len(misspelled):,}", f"{100 * right:.1f}", published, coverage])
    headings = ["Source", "Words", "First letter right %", "Published", "Coverage of 40 candidates %"]
    print_table(headings, table, title="Table 4. Misspellings whose first letter is right")


def table_5(correctors: dict[str, Correct], reviews: list[str], positive: np.ndarray, random: Random) -> None:
    """Print the sentiment classifier's accuracy after each corrector."""

    def spoil(token: str) -> str:
        return (random.random() < 0.3 and common.with_typo(token, random)) or token

    classifier, table = Classifier.load(), []
    spoiled = [" ".join(map(spoil, review.split())) for review in reviews]
    published = {"as written, not corrected": "0.79 / 0.85 / 0.75", "as written, CASC": "0.80 / 0.85 / 0.80"}
    for state, texts in ("as written", reviews), ("typos in 30% of longer words", spoiled):
        for name, correct in correctors.items():
            edits = correct(texts)
            scores = classifier.score(
                tokenise([apply_edits(text, edits.get(row, [])) for row, text in enumerate(texts)])
            )
            said = scores[:, classifier.labels.index("positive")] > scores[:, classifier.labels.index("negative")]
            shares = positive[said].mean(), said[positive].mean(), (said == positive).mean()
            table.append(
                [f"{state}, {name}", *(f"{share:.3f}" for share in shares), published.get(f"{state}, {name}", "")]
            )
    headings = ["Reviews", "Precision", "Recall", "Accuracy", "Published"]
    print_table(
        headings, table, title=f"Table 5. Sentiment of {len(reviews):,} hotel reviews, by the shipped classifier"
    )


def main(data: Path) -> None:
    """Print all four tables."""
    corrector, random, hotels = Corrector.load(), Random(0), rows(data, "opspam_hotels.all")
    paper, default, reviews = PaperCorrector(corrector), edits_by(corrector), [row["text"] for row in hotels]
    misspellings = list(generate(paper.words, random))
    print(f"The dictionary has {len(paper.words):,} words.")
    table_2(paper, misspellings)
    table_3(paper, default, reviews, random)
    table_4(paper, misspellings, data, random)
    correctors: dict[str, Correct] = {"not corrected": lambda _: {}, "CASC": paper.correct_all, "default": default}
    table_5(correctors, reviews, np.array([row["label"] == "positive" for row in hotels]), random)


if __name__ == "__main__":
    main(parser_with_data(__doc__).parse_args().data)
