"""This module builds the base model: every part of a spelling model but its error detector and its ranker."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pocketsphinx

from models.spelling.recipe import candidates, error_model, gap_model, language_model, sources, words
from models.spelling.recipe.backoff import SphinxFile
from models.spelling.recipe.sources import Post
from streamer import model_folder
from streamer.spelling import lexicon as lx
from streamer.spelling.feature_layout import DETECTOR_INPUTS, RANKER_INPUTS
from streamer.spelling.model import KIND, Model
from streamer.spelling.thresholds import as_table
from streamer.training.spelling.arrays import untrained


class BaseModel(NamedTuple):
    """A base model is a model with untrained networks, and the data that making their training set needs."""

    model: Model
    """Its detector and its ranker are all zeros."""
    words: words.WordList
    confusions: dict[tuple[int, int], float]
    pairs: list[tuple[str, str]]
    held_out: list[Post]
    dictionary: sources.Dictionary
    flags: dict[str, int]
    """Of each spelling in the lexicon."""


def shipped_thresholds() -> np.ndarray:
    """Read the shipped model's thresholds. They are set, not fitted, so a rebuilt model keeps them."""
    manifest = json.loads((model_folder.shipped(KIND) / model_folder.MANIFEST).read_bytes())
    return as_table(manifest["settings"]["thresholds"])


def build(data: Path, without_part: int | None = None) -> BaseModel:
    """Build a base model from the data folder, holding out one part of the posts if asked."""
    dictionary, posts = sources.dictionary(), sources.posts(data)
    counted = [post for post in posts if post.part != without_part]
    sphinx = SphinxFile(Path(pocketsphinx.get_model_path("en-us/en-us.lm.bin")))
    recorded = sources.recorded_misspellings()
    word_list = words.build(dictionary, words.usage_in(counted), sphinx.words, recorded.keys())
    lexicon, size = word_list.lexicon, len(word_list.lexicon.common)

    homophones = sources.homophones(Path(pocketsphinx.get_model_path("en-us/cmudict-en-us.dict")))
    confusions = candidates.known_confusions(word_list, sources.confusions(), homophones)
    general = sphinx.model({word: number for number, word in enumerate(word_list.spellings[:size])}, size)
    text = language_model.running_text(
        word_list, [post.text for post in counted], words.without_apostrophes(dictionary)
    )
    frequent = {pair: rate for pair, rate in confusions.items() if rate >= 0.01}
    text = text._replace(context_words=language_model.with_confusions_corrected(text.context_words, general, frequent))
    ngram_model = language_model.build(word_list, general, text.context_words)
    gap = gap_model.fit(word_list, text)

    pair_files = [sources.pairs(data, name) for name in sources.PAIR_FILES]
    frequent_words = zip(word_list.spellings[:150_000], lexicon.words["flags"], strict=False)
    unlisted = (word for word, flags in frequent_words if not flags & lx.DICTIONARY)
    costs = error_model.fit(pair_files, filter(sources.SPELLABLE.fullmatch, unlisted))
    index = candidates.build_index(word_list)
    finder = candidates.CandidateFinder(word_list, index, costs, ngram_model.ngrams, dictionary.regional)
    lexicon = finder.lexicon(confusions | candidates.known_misspellings(word_list, recorded))
    thresholds = shipped_thresholds()
    model = Model(
        lexicon, index, costs, ngram_model, gap, untrained(DETECTOR_INPUTS), untrained(RANKER_INPUTS), thresholds
    )
    pairs = [pair for pairs in pair_files for pair in pairs]
    held_out = [post for post in posts if post.part == without_part]
    flags = dict(zip(word_list.spellings, lexicon.words["flags"].tolist(), strict=False))
    return BaseModel(model, word_list, confusions, pairs, held_out, dictionary, flags)
