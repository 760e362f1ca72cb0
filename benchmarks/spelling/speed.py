"""This benchmark times the corrector beside symspellpy, on texts that it was not fitted on, and by length of text.

Times are CPU time, and ours include tokenising and language detection. symspellpy starts each round with an empty word
cache; we keep no corrections.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.peers import symspell_corrector
from benchmarks.results import print_table
from benchmarks.texts import parser_with_data
from models.data import rows
from streamer.spelling import Corrector
from streamer.text.tokeniser import tokenise
from streamer.training.spelling.evaluation import Correct, edits_by

ROUNDS = 3
CHARACTERS_PER_BATCH = 100_000
AWKWARD_TEXTS = {
    "one word": "qwzx",
    "only typos": "teh servce wsa realy terible adn ",
    "only unknown words": "zqxv krtb ",
}

_LOADING = """
import psutil, time
from streamer.spelling import Corrector
memory, start = psutil.Process().memory_info().rss, time.perf_counter()
corrector = Corrector.load()
print(f"{time.perf_counter() - start:.3f} s and {(psutil.Process().memory_info().rss - memory) / 1e6:.0f} MB")
"""


def microseconds(function: Callable[..., object], inputs: Sequence[object], per: int) -> float:
    """Return the CPU time of calling a function on each input, divided by `per`."""
    start = time.process_time()
    for item in inputs:
        function(item)
    return (time.process_time() - start) / per * 1e6


def beside_symspell(correct: Correct, data: Path) -> None:
    """Print the time that both correctors take over a tweet and a review."""
    table = []
    for name in ("tweeteval.test", "yelp10k.all"):
        texts = list(dict.fromkeys(row["text"] for row in rows(data, name)))
        size = CHARACTERS_PER_BATCH * len(texts) // sum(map(len, texts))
        batches = [texts[start : start + size] for start in range(0, len(texts), size)]
        timed = partial(microseconds, per=len(texts))
        rounds = [
            (timed(symspell_corrector(), texts), timed(correct, batches), timed(tokenise, batches))
            for _ in range(ROUNDS)
        ]
        peer, ours, tokenising = map(statistics.median, zip(*rounds, strict=True))
        table.append([name, f"{ours:.2f}", f"{tokenising:.2f}", f"{peer:.1f}", f"{peer / ours:.1f}x"])
    print_table(["Texts", "streamer", "of which tokenising", "symspellpy", "Ratio"], table, title="Microseconds a text")


def by_length(correct: Correct) -> None:
    """Print the time for a character of awkward texts, which stays level if the time is linear."""
    lengths, table = (600, 6000, 60_000, 600_000), []
    for name, unit in AWKWARD_TEXTS.items():
        costs = (microseconds(correct, [[unit * (length // len(unit))]] * 20, 20 * length) for length in lengths)
        table.append([name, *(f"{cost * 1000:.0f}" for cost in costs)])
    print_table(
        ["Text", *(f"{n:,}" for n in lengths)], table, title="Nanoseconds a character, by the length of one text"
    )


if __name__ == "__main__":
    folder, ours = parser_with_data(__doc__).parse_args().data, edits_by(Corrector.load())
    ours(["Loads the kernels."])
    beside_symspell(ours, folder)
    by_length(ours)
    tweets = [[row["text"]] for row in rows(folder, "tweeteval.test")]
    print(f"\nOne tweet a call takes {microseconds(ours, tweets, len(tweets)):.1f} µs.")
    print("Loading the model takes", subprocess.check_output([sys.executable, "-c", _LOADING], text=True).strip() + ".")
