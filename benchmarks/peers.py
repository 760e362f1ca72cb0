"""The peers, each set up to be as fast as it can be."""

import random
import re
import tempfile
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import platformdirs

from models.data import rows

TRAINING_SETS = ("semeval_pool.train", "goemotions.train", "kaggle_tse.train", "cebab.train")
_WORD = re.compile(r"(?<![\w@#$/.'’])[A-Za-z]{3,}(?![\w'’:/])")

Correct = Callable[[str], tuple[str, list[dict[str, Any]], int]]
"""From a text to its corrected text, its corrections and its number of words."""


def symspell() -> Any:
    from symspellpy import SymSpell

    speller = SymSpell(max_dictionary_edit_distance=2, prefix_length=7)
    speller.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)
    return speller


def symspell_corrector(*, tuned: bool = True) -> Correct:
    """Tuned, it sits behind a dictionary check and a word cache, and leaves capitalised words alone."""
    from symspellpy import Verbosity

    speller = symspell()
    known = set(speller.words) if tuned else set()

    def best(word: str) -> str:
        found = speller.lookup(word, Verbosity.TOP, max_edit_distance=2)
        return str(found[0].term) if found else word

    lookup = cache(best) if tuned else best

    def correct(text: str) -> tuple[str, list[dict[str, Any]], int]:
        words = _WORD.findall(text)
        wrong = {w: right for w in words if w not in known and w.islower() and (right := lookup(w)) != w}
        if not wrong:
            return text, [], len(words)
        edits = []

        def replace(word: re.Match[str]) -> str:
            if right := wrong.get(word[0]):
                edits.append(
                    {"start_char": word.start(), "end_char": word.end(), "original": word[0], "replacement": right}
                )
            return right or word[0]

        return _WORD.sub(replace, text), edits, len(words)

    return correct


def fasttext_line(text: str) -> str:
    return text.lower().replace("\n", " ")


def fasttext_path(data: Path) -> Path:
    """A model of word bigrams and character 3-6-grams, trained once on the sets that our figures compare on."""
    import fasttext

    path = platformdirs.user_cache_path("streamer") / "benchmarks" / "fasttext.bin"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = [
            f"__label__{row['label']} {fasttext_line(row['text'])}\n"
            for name in TRAINING_SETS
            for row in rows(data, name)
        ]
        random.Random(0).shuffle(lines)
        with tempfile.NamedTemporaryFile("w") as file:
            file.writelines(lines)
            file.flush()
            options = {
                "wordNgrams": 2,
                "minn": 3,
                "maxn": 6,
                "dim": 16,
                "epoch": 5,
                "lr": 0.3,
                "thread": 1,
                "verbose": 0,
            }
            fasttext.train_supervised(file.name, **options).save_model(str(path))
    return path
