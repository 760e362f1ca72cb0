from functools import cache

from streamer.spelling import Corrector, Vocabulary, apply_edits
from streamer.text.tokeniser import tokenise

shipped = cache(Corrector.load)


def corrections(texts, vocabulary=None):
    return shipped().correct(texts, tokenise(texts), Vocabulary() if vocabulary is None else vocabulary)


def edits(text, vocabulary=None):
    return corrections([text], vocabulary).edits.get(0, [])


def corrected(text, vocabulary=None):
    return apply_edits(text, edits(text, vocabulary))
