"""This benchmark measures `streamer train`: its accuracy on film reviews, and its time and memory.

python -m benchmarks.sentiment.training --data DIR
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.peers import TRAINING_SETS
from benchmarks.results import print_table
from benchmarks.sentiment.common import film_folds
from benchmarks.texts import parser_with_data
from models.data import path_of
from models.sentiment.recipe.sources import LABELS, read
from streamer.pipeline.learning import corrected_texts
from streamer.pipeline.models import BaseModels
from streamer.training.sentiment.experiments import Method, cross_validation, train_and_test
from streamer.training.sentiment.folds import splits


def accuracies(data: Path) -> Iterator[list[Any]]:
    """Yield the accuracy in percent of each training method, on polarity2 and on imdb."""
    base = BaseModels.load()
    correction = base.correction(base.empty_tables().vocabulary)

    def rows(name: str) -> tuple[list[str], list[str]]:
        texts, classes = read(data, name)
        return corrected_texts(correction, texts), [LABELS[label] for label in classes]

    experiments = {
        "polarity2, its own ten folds": cross_validation(*rows("polarity2.all"), 10)._replace(
            splits=list(splits(film_folds(data)))
        ),
        "imdb": train_and_test(*rows("imdb.train"), *rows("imdb.test")),
    }
    methods = Method("weighted", base=base.classifier), Method("weighted"), Method("nb-ld")
    for name, experiment in experiments.items():
        yield [name, *(100 * experiment.report(method)["accuracy"] for method in methods)]


def cost(files: list[Path]) -> list[float]:
    """Return the seconds, CPU seconds and peak megabytes of the whole command."""
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("streamer"), "train", *files, "--out", folder]
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, _, usage = os.wait4(process.pid, 0)
        if not any(Path(folder).iterdir()):
            raise SystemExit("streamer train wrote no model.")
        return [time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024]


def main() -> None:
    """Run the benchmark and print its tables."""
    data = parser_with_data(__doc__).parse_args().data
    cost([path_of(data, "cebab.dev")])  # Compiles the kernels.
    inputs = {"120,695 posts": TRAINING_SETS, "25,000 film reviews": ("imdb.train",)}
    costs = ([name, *cost([path_of(data, one) for one in sets])] for name, sets in inputs.items())
    print_table(["Rows", "Seconds", "CPU seconds", "Peak MB"], costs)
    print_table(["Accuracy %", "Default", "--from-scratch", "--method nb-ld"], accuracies(data), places=2)


if __name__ == "__main__":
    main()
