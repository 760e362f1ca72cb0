"""This benchmark scores the corrector on the sets that its ranker is fitted on, by cross-validation.

It rebuilds the model, so it needs the group spelling-recipe and takes about an hour of CPU time.
"""

from collections import defaultdict
from pathlib import Path
from random import Random

from benchmarks.spelling.common import by_kind_of_word, listed_words, print_scores, with_one_non_word
from benchmarks.texts import parser_with_data
from models.spelling.recipe import sources
from models.spelling.recipe.training_set import FOLDS, TrainingSet, fold_of
from streamer.spelling import Corrector
from streamer.training.spelling.evaluation import Outcome, edits_by, evaluate


def cross_validate(training_set: TrainingSet, data: Path) -> None:
    """Score each fold by a ranker that has not seen it, and print the totals."""
    outcomes, listed, random = defaultdict[str, list[Outcome]](list), listed_words(), Random(0)
    for fold in range(FOLDS):
        correct = edits_by(Corrector(training_set.fit(without_fold=fold), f"fold {fold}"))
        for name, genre in sources.GOLD_SETS.items():
            examples = [example for document, example in sources.gold_examples(data, name) if fold_of(document) == fold]
            outcomes[name] += evaluate(correct, examples)
            if genre == "reviews":
                typos = list(with_one_non_word([example.gold for example in examples] * 2, listed, random))
                for kind, found in by_kind_of_word(typos, evaluate(correct, typos)).items():
                    outcomes[f"{name}, one generated edit: {kind}"] += found
    print_scores(f"{FOLDS}-fold cross-validation, by document", outcomes)


if __name__ == "__main__":
    folder = parser_with_data(__doc__).parse_args().data
    cross_validate(TrainingSet.from_data(folder), folder)
