"""Puts together all of the model but its screen and its ranker."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pocketsphinx

from models.spelling.recipe import error_model, gap_model, language_model, rivals, sources, words
from models.spelling.recipe.backoff import SphinxFile
from models.spelling.recipe.sources import Post
from streamer.spelling import lexicon as lx
from streamer.spelling.evidence import FEATURES, FIRST_FEATURES
from streamer.spelling.model import Model
from streamer.spelling.ranker import untrained

_BARS = (
    (0.85, 0.65, 0.6, 0.35, 0.9, 0.35, 0.35, 0.4, 0.75, 0.9, 0.99, 0.8, 0.9, 0.95),
    (0.9995, 0.9995, 0.9995, 0.85, 0.995, 0.87, 0.985, 0.985, 0.99, 0.998, 0.998, 0.995, 0.998, 0.998),
)
"""For a careful text and a casual one, in the columns that `streamer.spelling.decision` names.

Tuned on the cross-validated train sets, generated edits in dev reviews, and the names of `benchmarks.spelling.names`.
"""


class Knowledge(NamedTuple):
    model: Model
    """Its screen and its ranker are all zeros."""
    words: words.WordList
    confusions: dict[tuple[int, int], float]
    pairs: list[tuple[str, str]]
    held_out: list[Post]
    dictionary: sources.Dictionary
    flags: dict[str, int]
    """Of each spelling in the lexicon."""


def build(data: Path, without_part: int | None = None) -> Knowledge:
    dictionary, posts = sources.dictionary(), sources.posts(data)
    counted = [post for post in posts if post.part != without_part]
    sphinx = SphinxFile(Path(pocketsphinx.get_model_path("en-us/en-us.lm.bin")))
    recorded = sources.recorded_misspellings()
    word_list = words.build(dictionary, words.usage_in(counted), sphinx.words, recorded.keys())
    lexicon, size = word_list.lexicon, len(word_list.lexicon.common)

    homophones = sources.homophones(Path(pocketsphinx.get_model_path("en-us/cmudict-en-us.dict")))
    confusions = rivals.known_confusions(word_list, sources.confusions(), homophones)
    general = sphinx.model({word: number for number, word in enumerate(word_list.spellings[:size])}, size)
    text = language_model.running_text(
        word_list, [post.text for post in counted], words.without_apostrophes(dictionary)
    )
    frequent = {pair: rate for pair, rate in confusions.items() if rate >= 0.01}
    text = text._replace(states=language_model.with_confusions_mended(text.states, general, frequent))
    context = language_model.build(word_list, general, text.states)
    gap = gap_model.fit(word_list, text)

    pair_files = [sources.pairs(data, name) for name in sources.PAIR_FILES]
    unlisted = (
        word_list.spellings[word] for word in np.flatnonzero(lexicon.words["flags"][:150_000] & lx.DICTIONARY == 0)
    )
    costs = error_model.fit(pair_files, filter(sources.PLAIN.fullmatch, unlisted))
    index = rivals.build_index(word_list)
    finder = rivals.RivalFinder(word_list, index, costs, context.ngrams, dictionary.regional)
    lexicon = finder.lexicon(confusions | rivals.known_misspellings(word_list, recorded))
    model = Model(lexicon, index, costs, context, gap, untrained(FIRST_FEATURES), untrained(FEATURES), np.array(_BARS))
    pairs = [pair for pairs in pair_files for pair in pairs]
    held_out = [post for post in posts if post.part == without_part]
    flags = dict(zip(word_list.spellings, lexicon.words["flags"].tolist(), strict=False))
    return Knowledge(model, word_list, confusions, pairs, held_out, dictionary, flags)
