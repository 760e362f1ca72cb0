"""The corrector is the package's entry point: it runs the kernel over a batch, and writes the result as edits."""

import threading
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamer import model_folder
from streamer.compiled.kernels import same_types
from streamer.spelling.annotation import ANNOTATION
from streamer.spelling.edits import Edit, apostrophe_of, with_capitals_of
from streamer.spelling.lexicon import ALPHABET, USUALLY_WRONG
from streamer.spelling.model import FORMAT_VERSION, KIND, Model, Workspace
from streamer.spelling.scan import CHANGE, scan
from streamer.spelling.vocabulary import Matches, forced_spelling
from streamer.text.entities import unescape
from streamer.text.language import WordStatistics
from streamer.text.tokens import Tokens

_MAX_CONFIDENCE = 0.99
"""1 is kept for forced corrections."""


class Corrections(NamedTuple):
    """Corrections are what the corrector found in a batch, with one row for each text."""

    words: np.ndarray
    errors: np.ndarray
    """The edits that were not forced."""
    edits: dict[int, list[Edit]]
    """Only the rows that have any, each sorted by position."""


class Corrector:
    """A corrector finds and fixes misspellings. Its result depends only on the text, the model and the vocabulary.

    >>> from streamer.text.tokeniser import tokenise
    >>> from streamer.spelling.vocabulary import NO_MATCHES
    >>> texts = ["The servce at Zalando was sooo slow"]
    >>> found = Corrector.load().correct(texts, tokenise(texts), NO_MATCHES, np.array([True]))
    >>> [(edit["original"], edit["replacement"]) for edit in found.edits[0]]
    [('servce', 'service')]
    """

    def __init__(self, model: Model, digest: str) -> None:
        self.model = model
        self.digest = digest
        self._spellings = model.lexicon.letters.tobytes().translate(ALPHABET.encode().ljust(256)).decode()
        self._starts = model.lexicon.common["offset"]
        self._scan, self._local = same_types(scan), threading.local()

    @classmethod
    def load(cls, folder: Path | None = None) -> "Corrector":
        """Read a model, by default the shipped one. Raises ModelError unless it is whole."""
        stored = model_folder.load_parts(folder or model_folder.shipped(KIND), KIND, FORMAT_VERSION)
        return cls(Model.from_stored(stored), stored.digest)

    def spelling(self, word: int) -> str:
        """Return the letters of a common word, given its number in the lexicon."""
        start = self._starts.item(word) + 1
        return self._spellings[start : self._spellings.index(" ", start)]

    def word_statistics(self) -> WordStatistics:
        """Return the part of the lexicon that a language detector needs. The large arrays are shared, not copied."""
        slots, words = self.model.lexicon.slots, self.model.lexicon.words
        return WordStatistics(slots, words, words["flags"] & USUALLY_WRONG != 0)

    def correct(self, texts: Sequence[str], tokens: Tokens, matches: Matches, english: np.ndarray) -> Corrections:
        """Correct a batch, where `tokens` is `tokenise(texts)` and `matches` are a vocabulary's in those tokens.

        `english` has a bool for each text. A text that is not English gets no words, errors or edits. Several threads
        may call this at once.
        """
        counts, changes = np.empty((2, len(english)), np.int64), np.empty(len(tokens.key), CHANGE)
        annotations, work = np.empty(len(tokens.key), ANNOTATION), self._workspace()
        made = self._scan(self.model, tokens, english, matches.covered, annotations, work, counts, changes)
        edits = self._spell_changes(texts, tokens, changes[:made]) if made else {}
        if matches.forced:
            _add_forced(texts, tokens, [match for match in matches.forced if english[match[0]]], edits)
        return Corrections(counts[0], counts[1], edits)

    def _workspace(self) -> Workspace:
        try:
            return self._local.workspace
        except AttributeError:
            self._local.workspace = Workspace.create()
            return self._local.workspace

    def _spell_changes(self, texts: Sequence[str], tokens: Tokens, changes: np.ndarray) -> dict[int, list[Edit]]:
        edits: dict[int, list[Edit]] = {}
        apostrophes: dict[int, str] = {}
        if len(tokens.removed):
            for edge in ("start", "end"):
                changes[edge] = tokens.as_written(changes["row"], changes[edge])
        for row, start, end, word, second, confidence in changes.tolist():
            original, replacement = texts[row][start:end], self.spelling(word)
            if second:
                replacement += " " + self.spelling(second)
            if "'" in replacement:
                if row not in apostrophes:
                    apostrophes[row] = apostrophe_of(unescape(texts[row]))
                replacement = replacement.replace("'", apostrophes[row])
            edit: Edit = {
                "start_char": start,
                "end_char": end,
                "original": original,
                "replacement": with_capitals_of(original, replacement),
                "confidence": min(int(confidence * 100) / 100, _MAX_CONFIDENCE),
            }
            edits.setdefault(row, []).append(edit)
        return edits


def _add_forced(
    texts: Sequence[str], tokens: Tokens, forced: list[tuple[int, int, int, str]], edits: dict[int, list[Edit]]
) -> None:
    for row, start, end, replacement in forced:
        start, end = tokens.as_written(row, start), tokens.as_written(row, end)
        original = texts[row][start:end]
        replacement = forced_spelling(original, replacement)
        if unescape(replacement) != unescape(original):
            edit = Edit(start_char=start, end_char=end, original=original, replacement=replacement, confidence=1.0)
            edits.setdefault(row, []).append(edit)
    for row in edits.keys() & {match[0] for match in forced}:
        edits[row].sort(key=itemgetter("start_char"))
