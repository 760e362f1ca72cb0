"""The stages that correct spelling."""

from streamer.pipeline.batch import PostBatch
from streamer.spelling import Corrector, apply_edits
from streamer.state.vocabulary import VocabularyTable


class Correct:
    """Corrects the English posts, and obeys the vocabulary table."""

    def __init__(self, corrector: Corrector, vocabulary: VocabularyTable) -> None:
        self._corrector, self._vocabulary = corrector, vocabulary

    def process(self, batch: PostBatch) -> PostBatch:
        batch.corrections = found = self._corrector.correct(batch.texts, batch.tokens, self._vocabulary.vocabulary)
        batch.english = found.english
        if batch.passed_over:
            batch.english[batch.passed_over] = False
        batch.corrected_texts = {row: apply_edits(batch.texts[row], edits) for row, edits in found.edits.items()}
        batch.vocabulary_revision = self._vocabulary.revision
        return batch
