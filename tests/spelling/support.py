from functools import cache

from streamer.spelling import Corrector, apply_edits
from streamer.training.spelling.evaluation import corrections_by

shipped = cache(Corrector.load)


def corrections(texts, vocabulary=None):
    return corrections_by(shipped(), vocabulary)(texts)


def edits(text, vocabulary=None):
    return corrections([text], vocabulary).edits.get(0, [])


def corrected(text, vocabulary=None):
    return apply_edits(text, edits(text, vocabulary))
