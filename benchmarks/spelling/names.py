"""This benchmark counts how often the shipped corrector rewrites a brand or a person's name in a review sentence."""

from benchmarks.results import print_table
from streamer.spelling import Corrector
from streamer.training.spelling.evaluation import Correct, edits_by
from streamer.training.spelling.names import name_outcomes


def print_names(correct: Correct) -> None:
    """Print the share of the names that are rewritten."""
    table = [
        [*key, f"{len(found):,}", f"{sum(outcome.output != outcome.typed for outcome in found) / len(found):.1%}"]
        for key, found in name_outcomes(correct).items()
    ]
    print_table(["Kind", "Written", "Sentences", "Rewritten"], table, title="Names in review sentences")


if __name__ == "__main__":
    print_names(edits_by(Corrector.load()))
