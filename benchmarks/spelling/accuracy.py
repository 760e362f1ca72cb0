"""This benchmark scores the shipped corrector on sets that it was not fitted on."""

from itertools import chain
from pathlib import Path
from random import Random

from benchmarks.results import print_table
from benchmarks.spelling import common
from benchmarks.spelling.common import print_scores
from benchmarks.texts import parser_with_data
from models.data import rows
from models.spelling.recipe.sources import gold_examples
from streamer.spelling import Corrector
from streamer.text.language import LanguageDetector
from streamer.text.tokeniser import tokenise
from streamer.training.spelling.evaluation import Example, Outcome, corrections_by, edits_by, evaluate

REVIEWS = ("cebab.test", "dynasent_r1.test", "opspam_hotels.all", "yelp10k.all")
SENTENCES_PER_SET = 5000
TYPO_SHARES = (0, 0.01, 0.03, 0.1)


def texts_of(data: Path, name: str) -> list[str]:
    """Read the texts of a sentiment set."""
    return [row["text"] for row in rows(data, name)]


def real_errors(corrector: Corrector, data: Path) -> None:
    """Print the scores on the sets of real misspellings."""
    outcomes = {
        name: list(evaluate(edits_by(corrector), (example for _, example in gold_examples(data, name))))
        for name in ("jfleg.test", "bea4660.test")
    }
    print_scores("Real errors", outcomes)


def generated_errors(corrector: Corrector, data: Path) -> None:
    """Print the scores on review sentences that were each given one typo."""
    listed, random, correct = common.listed_words(), Random(0), edits_by(corrector)
    outcomes: dict[str, list[Outcome]] = {}
    typos: list[Example] = []
    for name in REVIEWS:
        sentences = common.sentences(texts_of(data, name))
        drawn = random.sample(sentences, min(len(sentences), SENTENCES_PER_SET))
        own = list(common.with_one_non_word(drawn, listed, random))
        outcomes[name] = list(evaluate(correct, own))
        typos += own
    outcomes |= common.by_kind_of_word(typos, chain(*outcomes.values()))
    print_scores("One generated edit that makes a non-word, in review sentences", outcomes)


def error_rates(corrector: Corrector, data: Path) -> None:
    """Print the error rate that is reported for tweets, as more typos are put into them."""
    tweets, table, random = texts_of(data, "tweeteval.test"), [], Random(0)
    words = corrections_by(corrector)(tweets).words.sum()
    split = [tweet.split() for tweet in tweets]
    typos = [
        (row, at, typo)
        for row, tokens in enumerate(split)
        for at, token in enumerate(tokens)
        if (typo := common.with_typo(token, random))
    ]
    untouched = 0.0
    for share in TYPO_SHARES:
        feed = [tokens.copy() for tokens in split]
        for row, at, typo in random.sample(typos, round(share * words)):
            feed[row][at] = typo
        texts = [" ".join(tokens) for tokens in feed]
        found = corrections_by(corrector)(texts)
        rate = found.errors.sum() / found.words.sum()
        untouched = untouched if share else rate
        table.append([f"{share:.0%}", f"{rate:.2%}", f"{(rate - untouched) / share:.0%}" if share else "-"])
    print_table(
        ["Words with a typo", "Rate", "Counted"], table, title="The error rate of tweeteval.test with typos put in"
    )


def english_taken_for_foreign(corrector: Corrector, data: Path) -> None:
    """Print how many posts of the English sets are taken for another language."""
    table = []
    for name in ("tweeteval.test", "kaggle_tse.test", "goemotions.test", "fin_tweets.dev", *REVIEWS):
        texts = texts_of(data, name)
        english = LanguageDetector(corrector.word_statistics()).is_english(tokenise(texts))
        table.append([name, f"{len(texts):,}", len(texts) - english.sum()])
    print_table(
        ["Set", "Posts", "Not English"], table, title="Posts of English sets that are taken for another language"
    )


if __name__ == "__main__":
    folder, shipped = parser_with_data(__doc__).parse_args().data, Corrector.load()
    for section in (real_errors, generated_errors, error_rates, english_taken_for_foreign):
        section(shipped, folder)
