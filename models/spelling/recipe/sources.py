"""This module reads what the model is made from: word lists, frequencies, pronunciations, posts and misspellings."""

import gzip
import hashlib
import html
import re
import zlib
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from models.data import rows
from streamer.spelling.lexicon import MAX_LETTERS
from streamer.training.spelling.evaluation import Example

SCOWL = Path("/usr/share/dict/scowl")
"""Where Debian's package `scowl` puts its lists."""
SCOWL_VERSION = "2020.12.07-2"
SCOWL_SHA256 = "5c189a9367ffb576212ffbda171200176283250d8e2fca919847288d66b91e9d"
"""That version's `checksum_of`. The other word lists come in Python packages, which pyproject.toml pins."""
SPELLABLE = re.compile(rf"(?=.{{1,{MAX_LETTERS}}}$)[a-z]+(?:'[a-z]+)*")
"""A word that the kernels can spell."""

POSTS = {
    "semeval_pool.train": "tweets",
    "kaggle_tse.train": "tweets",
    "goemotions.train": "comments",
    "cebab.train": "reviews",
    "dynasent_r1.dev": "reviews",
    "dynasent_r2.dev": "reviews",
    "pros_cons.all": "reviews",
    "sentence_polarity.all": "reviews",
}
GOLD_SETS = {"ewt-reviews.train": "reviews", "ewt-web.train": "comments", "lexnorm2015-typo.train": "tweets"}
PAIR_FILES = ("aramaki", "toefl-spell", "norvig-spell-errors")
PARTS = 5


class Post(NamedTuple):
    """A post is one text to count words in, with its genre."""

    text: str
    genre: str
    part: int
    """Each part in turn is kept from the counts, so that the ranker can learn from text that is new to them."""


class Dictionary(NamedTuple):
    """The dictionary is SCOWL in lower case. A word's level is the size of the smallest list that has it."""

    words: dict[str, int]
    names: dict[str, int]
    regional: set[str]
    """Spellings that are British or American only, or variants."""


def stable_hash(text: str) -> int:
    """Return a hash that is the same in every process."""
    return zlib.crc32(text.encode())


def own_list(name: str) -> list[list[str]]:
    """Read the words on each line of one of the recipe's own lists."""
    lines = (Path(__file__).parent / "lists" / f"{name}.txt").read_text().splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


def own_words(name: str) -> set[str]:
    """Read all the words of one of the recipe's own lists."""
    return {word for line in own_list(name) for word in line}


def confusions() -> dict[tuple[str, str], float]:
    """Read how often a meant word is typed as another real word."""
    rates = {}
    for rate, *pairs in own_list("confusions"):
        for pair in pairs:
            meant, typed = re.split("[>=]", pair)
            rates[meant, typed] = int(rate) / 10_000
            if "=" in pair:
                rates[typed, meant] = int(rate) / 10_000
    return rates


def checksum_of(paths: list[Path]) -> str:
    """Hash the names and the contents of some files."""
    return hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in paths)).hexdigest()


def dictionary() -> Dictionary:
    """Read SCOWL's lists. Exits unless they are those of the pinned version."""
    found = Dictionary({}, {}, set())
    paths = sorted(SCOWL.glob("*-*.*"))
    if checksum_of(paths) != SCOWL_SHA256:
        raise SystemExit(f"{SCOWL} lacks the expected word lists. Install Debian's package scowl={SCOWL_VERSION}.")
    for path in paths:
        variety, kind = path.stem.split("-", 1)
        level = int(path.suffix[1:])
        if variety == "special":
            continue
        if variety.endswith(("_2", "_3")):  # Variants that few dictionaries accept.
            level = max(level, 70)
        levels = found.words if kind in ("words", "contractions") else found.names
        for word in path.read_text("utf-8", "replace").lower().split():
            levels[word] = min(level, levels.get(word, level))
            if variety != "english":
                found.regional.add(word)
    return found


def homophones(path: Path) -> list[list[str]]:
    """Read the sets of words that the CMU pronouncing dictionary says alike."""
    alike = defaultdict(list)
    for line in path.read_text().splitlines():
        word, sounds = line.split(" ", 1)
        if "(" not in word:
            alike[sounds].append(word)
    return [words for words in alike.values() if len(words) > 1]


def recorded_misspellings() -> dict[str, list[str]]:
    """Read what each misspelling stands for, according to codespell's dictionary."""
    lines = (files("codespell_lib") / "data" / "dictionary.txt").read_text("utf-8").lower().splitlines()
    entries = (line.split("->") for line in lines)
    return {typed: [word.strip() for word in meant.split(",") if word.strip()] for typed, meant in entries}


def posts(data: Path) -> list[Post]:
    """Read the distinct posts of all the sets in POSTS."""
    found = {}
    for name, genre in POSTS.items():
        for record in rows(data, name):
            text = html.unescape(record["text"]).replace("`", "'").replace("[NAME]", "@name")
            # CEBaB holds several edits of each review, which must not fall on both sides.
            family = record["id"].split("_")[0] if name.startswith("cebab") else text
            found[text] = Post(text, genre, stable_hash(family) % PARTS)
    return list(found.values())


def gold_examples(data: Path, name: str) -> list[tuple[str, Example]]:
    """Read a set's examples, each with the document that it is from."""
    return [(row["id"].rsplit("-", 1)[0], Example.from_record(row)) for row in rows(data, name, "spelling")]


def pairs(data: Path, name: str) -> list[tuple[str, str]]:
    """Read a file of misspellings, as (meant, typed)."""
    with gzip.open(data / "spelling" / f"{name}.pairs.tsv.gz", "rt") as lines:
        found = [line.rstrip("\n").lower().split("\t") for line in lines]
    return [
        (meant, typed) for typed, meant in found if typed != meant and all(map(SPELLABLE.fullmatch, (typed, meant)))
    ]
