"""These stages find the user's vocabulary in the posts, detect their language, and correct their spelling."""

from streamer.pipeline.batch import PostBatch
from streamer.spelling import Corrector, apply_edits
from streamer.state.vocabulary import VocabularyTable
from streamer.text.language import LanguageDetector


class MatchVocabulary:
    """This stage finds the entries of the vocabulary table in the posts."""

    def __init__(self, vocabulary: VocabularyTable) -> None:
        self._vocabulary = vocabulary

    def process(self, batch: PostBatch) -> PostBatch:
        """Set `vocabulary_matches` and `vocabulary_revision`."""
        batch.vocabulary_matches = self._vocabulary.vocabulary.match(batch.tokens)
        batch.vocabulary_revision = self._vocabulary.revision
        return batch


class DetectLanguage:
    """This stage tells which posts are English. A word of the user's vocabulary is no sign of any language."""

    def __init__(self, detector: LanguageDetector) -> None:
        self._detector = detector

    def process(self, batch: PostBatch) -> PostBatch:
        """Set `english`, which is false for a post with no tokens."""
        tokens = batch.tokens
        batch.english = self._detector.is_english(tokens, batch.vocabulary_matches.covered) & (
            tokens.last > tokens.first
        )
        return batch


class Correct:
    """This stage corrects the English posts, and makes the vocabulary's forced corrections."""

    def __init__(self, corrector: Corrector) -> None:
        self._corrector = corrector

    def process(self, batch: PostBatch) -> PostBatch:
        """Set `corrections` and `corrected_texts`."""
        matches = batch.vocabulary_matches
        batch.corrections = found = self._corrector.correct(batch.texts, batch.tokens, matches, batch.english)
        batch.corrected_texts = {row: apply_edits(batch.texts[row], edits) for row, edits in found.edits.items()}
        return batch
