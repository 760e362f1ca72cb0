"""This module holds slow and obvious versions of the sentiment kernels, and made-up labelled texts."""

import random
import re
from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from streamer.sentiment import scopes
from streamer.text import tokens as tk
from streamer.text.tokeniser import tokenise
from streamer.text.tokens import key_of

_WORDS = "good bad not don't but very if sooooo #Fail $ACME 5 1234 @bob http://x.co/a :) 😡 ! , &amp; é the it"
texts = st.one_of(st.lists(st.sampled_from(_WORDS.split()), max_size=25).map(" ".join), st.text(max_size=40))
_ALL = 2**64 - 1
_CUES = {word: scope for scope, words in scopes._CUES.items() for word in words.split()}


def mix(key):
    """Return a key with its bits mixed."""
    key = (key ^ key >> 32) * 0xD6E8FEB86659FD93 & _ALL
    return key ^ key >> 32


def join(left, right):
    """Return the key of one thing followed by another."""
    return mix(left * 0xD6E8FEB86659FD93 + (right ^ right >> 32) & _ALL)


def word_features(word, scope):
    """Return the keys of a word as a whole, in its scope, and of its character n-grams."""
    word = re.sub(r"(.)\1\1+", r"\1\1", (word.removeprefix("#") or word)[:100], flags=re.DOTALL)
    padded = f" {word} "
    grams = [padded[at : at + n] for at in range(len(padded)) for n in (3, 4, 5) if at + n <= len(padded)]
    return [join(key_of(word), s) for s in dict.fromkeys([scopes.NO_SCOPE, scope])] + [mix(key_of(g)) for g in grams]


def _passage(tokens):
    words, keys, scope, until = set(), [key_of("\n")], scopes.NO_SCOPE, 0
    for at, (word, kind) in enumerate(token for token in tokens if token[1] != tk.MARKUP):
        cue = _CUES.get(word)
        if at > until or cue == scopes.CONTRASTED or kind in (tk.EMOTICON, tk.EMOJI, tk.PUNCTUATION):
            scope = scopes.NO_SCOPE
        address = kind in (tk.URL, tk.EMAIL, tk.MENTION)
        if not address:
            words.add((word, scope))
        keys.append(kind if address or kind == tk.CASHTAG or (kind == tk.NUMBER and len(word) > 2) else key_of(word))
        if cue and (scope != scopes.NEGATED or cue == scopes.NEGATED):
            scope, until = cue, at + scopes.SCOPE_LENGTH[cue]
    phrases, pair = {}, keys[0]
    for left, right in pairwise([*keys, keys[0]] if len(keys) > 1 else []):
        phrases.setdefault(join(left, right), join(pair, right))
        pair = join(left, right)
    return [word_features(*word) for word in words], [*phrases, *phrases.values()]


def terms(text):
    """Return the features of each word of a text, and those of its phrases."""
    batch = tokenise([text])
    spans = zip(batch.start, batch.end, batch.kind.tolist(), strict=True)
    tokens = [("".join(map(chr, batch.folded[start:end])), kind) for start, end, kind in spans]
    words, phrases = _passage(tokens)
    more_words, more_phrases = _passage(tokens[-60:] if len(tokens) >= 200 else [])
    return words + more_words, phrases + more_phrases


def features(text):
    """Return the keys of all the features of a text."""
    words, phrases = terms(text)
    return [key for word in words for key in word] + phrases


def weight_of(table, key):
    """Return a feature's weights in a table, or zeros."""
    bucket = (key >> 32) * (len(table) // 4) >> 32
    rows = [row[1:] for row in table[4 * bucket : 4 * bucket + 4].astype(int) if row[0] == key & 0x7FFF]
    return rows[0] if rows else np.zeros(table.shape[1] - 1, int)


TOPICS = {
    "billing": ["invoice", "refund", "charge", "payment", "card", "receipt"],
    "login": ["password", "account", "username", "locked", "reset", "signin"],
    "shipping": ["parcel", "courier", "tracking", "delivery", "warehouse", "postage"],
}
_FILLER = ["my", "the", "about", "today", "again", "please", "there", "question", "with", "your", "this", "week"]


def tickets(count, seed=0, noise=0.0):
    """Return texts of a topic's word among fillers, and their topics. A share of `noise` gets a topic at random."""
    rng, rows = random.Random(seed), []
    for number in range(count):
        topic = list(TOPICS)[number % len(TOPICS)]
        words = rng.sample([rng.choice(TOPICS[topic]), *rng.sample(_FILLER, 5)], 6)
        rows.append((" ".join(words), rng.choice(list(TOPICS)) if rng.random() < noise else topic))
    return [text for text, _ in rows], [topic for _, topic in rows]
