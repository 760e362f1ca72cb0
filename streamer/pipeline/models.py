"""This module loads the trained models, and makes pipelines of them and the tables."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from streamer.pipeline.batch import PostBatch
from streamer.pipeline.correction import Correct, DetectLanguage, MatchVocabulary
from streamer.pipeline.learning import learn, update_vocabulary
from streamer.pipeline.scoring import Explain, Score
from streamer.pipeline.stage import Pipeline
from streamer.records.entries import Entry
from streamer.records.labels import Label
from streamer.sentiment import Classifier
from streamer.spelling import Corrector
from streamer.state.database import Database
from streamer.state.labels import ModelTable
from streamer.state.tables import Tables
from streamer.state.vocabulary import VocabularyTable
from streamer.text.language import LanguageDetector


class BaseModels(NamedTuple):
    """Base models are the models as they were trained. They never change: what users teach is in the tables."""

    language_detector: LanguageDetector
    corrector: Corrector
    classifier: Classifier

    @classmethod
    def load(cls, sentiment: str | Path | None = None) -> "BaseModels":
        """Load the shipped models. A folder made by `streamer train` takes the place of the sentiment model."""
        corrector, classifier = Corrector.load(), Classifier.load(None if sentiment is None else Path(sentiment))
        return cls(LanguageDetector(corrector.word_statistics()), corrector, classifier)

    def empty_tables(self) -> Tables:
        """Make tables for these models, with no labels or vocabulary yet."""
        # The corrector's digest covers the language detector, whose statistics are part of its lexicon.
        base = hashlib.sha256((self.corrector.digest + self.classifier.digest).encode()).hexdigest()[:8]
        return Tables(ModelTable(Database(), self.classifier, base), VocabularyTable(Database()))

    def correction(self, vocabulary: VocabularyTable) -> Pipeline:
        """Return the stages that the correction agent runs."""
        return Pipeline(MatchVocabulary(vocabulary), DetectLanguage(self.language_detector), Correct(self.corrector))

    def sentiment(self, model: ModelTable) -> Pipeline:
        """Return the stages that the sentiment agent runs, on a batch that has been corrected."""
        return Pipeline(Score(model))

    def enrichment(self, tables: Tables, *, explain: bool = False) -> Pipeline:
        """Return all the stages in one pipeline."""
        stages = self.correction(tables.vocabulary), self.sentiment(tables.model)
        return Pipeline(*stages, Explain(tables.model)) if explain else Pipeline(*stages)

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no post, label or heartbeat waits for that later."""
        tables = self.empty_tables()
        for _ in range(2):
            self.enrichment(tables, explain=True).process(PostBatch.of_texts(["The servce was not terible", "Zalando"]))
            update_vocabulary(tables.vocabulary, [Entry("Zalando")])
            label = Label("", "", tables.model.labels[0].casefold(), "The servce was fine", {})
            learn(self.correction(tables.vocabulary), tables.model, [label])
        tables.info()
