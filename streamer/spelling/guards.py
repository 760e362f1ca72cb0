"""Guards are the rules that leave a word alone, whatever the ranker would say."""

import numpy as np

from streamer.compiled.kernels import as_int, step
from streamer.spelling import lexicon as lx
from streamer.spelling.language_model import bigram_cost
from streamer.spelling.lexicon import Lexicon, Record
from streamer.text import tokens as tk
from streamer.text.patterns import among, ascii_set, is_name_part, key_between
from streamer.text.tokens import Tokens, extend_key, key_of
from streamer.text.word_table import NAT, UNKNOWN, find

_ELLIPSIS = ord("…")
_LINKS = ascii_set(".*!&+=\\|")
"""A mark that makes one thing of the letters on its two sides: notes.txt, sh!t, R&B."""
_CENSOR_MARKS = ascii_set("@#$%")
_STRETCHABLE = ascii_set("aeiouyhwz")
_RAREST_TO_STRETCH = 12 * NAT
LONGER_THAN_A_NAME = 8
"""Few brands respell a word of this many letters."""

# Tuned on the train and dev sets.
CHAT = 0.5
"""The casualness from which a text is chat."""
_RARE = 17 * NAT
"""A spelling this rare is not an established form."""
_ESTABLISHED = 15 * NAT
"""A capitalised spelling that is commoner than this is a name."""
MANY_TYPOS = 0.8
"""With this many other typos in a post, a capitalised word is no longer assumed to be a name."""
_LONGER_THAN_AN_ACRONYM = 5
_ADJECTIVE_SLACK, _NOUN_LEAD = NAT // 2, NAT

_ITS, _THE, _A, _IS, _VERY = (np.uint64(key_of(word)) for word in ("its", "the", "a", "is", "very"))

# What a word's capitals say
NOT_A_NAME, NAME_OR_TYPO, NAME = range(3)


@step
def read_capitals(known: Record, shapes: np.ndarray, target: Record) -> int:
    """Judge whether its capitals make a word a name or an acronym: iPhone, Lyft, or any word inside a sentence.

    Capitals say less in a text that is shouted, and little of a well-known misspelling. A spelling that hardly anybody
    uses may still be a typo, outside chat or among other typos.
    """
    token, shape = target.token, shapes[target.token]
    if shape & tk.INNER_CAPITAL and shape & tk.HAS_LOWER:
        return NAME
    if not shape & tk.CAPITALISED:
        return NOT_A_NAME
    if known.flags & lx.USUALLY_WRONG and (
        target.length >= LONGER_THAN_A_NAME or shape & tk.INNER_CAPITAL or known.flags & lx.NEGATION
    ):
        return NOT_A_NAME
    if known.flags & lx.NAME and not known.flags & lx.DICTIONARY:
        return NAME
    if shape & tk.INNER_CAPITAL:
        before = token > target.first and _is_shouted(shapes[token - 1])
        if before or (token + 1 < target.last and _is_shouted(shapes[token + 1])):
            return NOT_A_NAME
        if target.length < _LONGER_THAN_AN_ACRONYM:
            return NAME
    elif target.left == lx.BOUNDARY:
        return NOT_A_NAME
    unused = known.flags & lx.USUALLY_WRONG or (known.neg_log_frequency >= _ESTABLISHED and not known.flags & lx.LISTED)
    return (
        NAME_OR_TYPO if unused and target.length > 2 and (target.casualness < 1 or target.typos >= MANY_TYPOS) else NAME
    )


@step
def _is_shouted(shape: int) -> bool:
    return shape & (tk.CAPITALISED | tk.HAS_LOWER) == tk.CAPITALISED


@step
def is_fragment(tokens: Tokens, token: int, last: int) -> bool:
    """Tell whether the marks around a word show it to be part of something else, shortened on purpose, or cut off."""
    text, start, end = tokens.folded, tokens.start[token], tokens.end[token]
    before, after = text[start - 1] if start else ord(" "), text[end]
    if among(before, _CENSOR_MARKS) or (among(before, _LINKS) and start > 1 and is_name_part(text[start - 2])):
        return True
    if before == ord("*") and after != ord("*"):
        return True
    if among(after, _CENSOR_MARKS) or (among(after, _LINKS) and is_name_part(text[end + 1])):
        return True
    if (after == ord("'")) != (before == ord("'")) and (after == ord("'") or end - start < 6):
        return True
    if token + 1 == last:
        return False
    mark = tokens.start[token + 1]
    dots = text[mark] == ord(".") and tokens.end[token + 1] - mark == 3
    if text[mark] != _ELLIPSIS and not dots:
        return False
    if mark == end and text[tokens.end[token + 1]] == ord("@"):  # An address with its end hidden.
        return True
    for later in range(token + 2, last):
        if tokens.kind[later] == tk.WORD:
            return False
    return not dots or (token + 2 < last and tokens.kind[token + 2] == tk.URL)


@step
def is_stretched(lexicon: Lexicon, text: np.ndarray, casualness: float) -> bool:
    """Tell whether a word is stretched for emphasis: sooo and yesss, but not litttle.

    In a careful text a word must be left when the run is cut short, so wlll is not stretched.
    """
    runs = run = 0
    for at in range(2, len(text)):
        tripled = text[at] == text[at - 1] and text[at] == text[at - 2]
        if tripled and (_STRETCHABLE[text[at]] or at == 2 or at == len(text) - 1 or text[at + 1] == text[at]):
            runs, run = runs + 1, at
    if runs != 1 or casualness >= CHAT:
        return runs > 0
    for kept in range(run - 1, run + 1):
        key = key_between(text, as_int(0), kept)
        for char in text[run + 1 :]:
            key = extend_key(key, char)
        if lexicon.words[find(lexicon.slots, lexicon.words, key)].neg_log_frequency < _ESTABLISHED:
            return True
    return False


@step
def informal_variant_of(lexicon: Lexicon, tokens: Tokens, token: int, known: Record, casualness: float) -> int:
    """Return the known word that a token is with its last letter doubled or its g dropped, or UNKNOWN.

    In a careful text such a form counts only if people often write the word so.
    """
    if casualness < CHAT and known.neg_log_frequency >= _RARE:
        return UNKNOWN
    text, start, end = tokens.folded, tokens.start[token], tokens.end[token]
    if end - start > 2 and text[end - 1] == text[end - 2] and text[end - 1] != ord("l"):
        word = find(lexicon.slots, lexicon.words, key_between(text, start, end - 1))
        known = lexicon.words[word]
        return word if known.flags & lx.LISTED and known.neg_log_frequency < _RAREST_TO_STRETCH else UNKNOWN
    if end - start > 3 and text[end - 2] == ord("i") and text[end - 1] == ord("n"):
        word = find(lexicon.slots, lexicon.words, extend_key(tokens.key[token], np.uint32(ord("g"))))  # type: ignore[arg-type]
        return word if lexicon.words[word].flags & lx.DICTIONARY else UNKNOWN
    return UNKNOWN


@step
def is_contraction(lexicon: Lexicon, tokens: Tokens, token: int) -> bool:
    """Tell whether a token is a known word or a name with 's, 'd or 'll added."""
    text, start, end = tokens.folded, tokens.start[token], tokens.end[token]
    if text[end - 2] == ord("'") and (text[end - 1] == ord("s") or text[end - 1] == ord("d")):
        end -= 2
    elif end - start > 3 and text[end - 3] == ord("'") and text[end - 1] == ord("l") and text[end - 2] == ord("l"):
        end -= 3
    else:
        return False
    stem = find(lexicon.slots, lexicon.words, key_between(text, start, end))
    return (stem != UNKNOWN or tokens.shape[token] & tk.CAPITALISED != 0) and not (
        lexicon.words[stem].flags & lx.USUALLY_WRONG
    )


@step
def is_possessive(
    lexicon: Lexicon, ngrams: np.ndarray, tokens: Tokens, annotations: np.ndarray, target: Record
) -> bool:
    """Tell whether "its" may be the possessive before an adjective and its noun, as in "its small size".

    The verb that would tell is beyond the context that the models read. An adjective is a word that can follow an
    article, and a noun one that follows "the" more readily than "is".
    """
    if tokens.key[target.token] != _ITS:
        return False
    at, common = target.token + 1, lexicon.common
    at += at < target.last and tokens.key[at] == _VERY
    if at + 1 >= target.last or tokens.kind[at] != tk.WORD or tokens.kind[at + 1] != tk.WORD:
        return False
    adjective, noun = as_int(annotations[at].context_word), as_int(annotations[at + 1].context_word)
    slots, words = lexicon.slots, lexicon.words
    the, a, verb = find(slots, words, _THE), find(slots, words, _A), find(slots, words, _IS)
    after_article = min(bigram_cost(ngrams, common, the, adjective), bigram_cost(ngrams, common, a, adjective))
    lead = bigram_cost(ngrams, common, verb, noun) - bigram_cost(ngrams, common, the, noun)
    return after_article < as_int(common[adjective].neg_log_prob) + _ADJECTIVE_SLACK and lead > _NOUN_LEAD
