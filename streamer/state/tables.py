"""The pair of tables that holds all that users have taught."""

import hashlib
from typing import Any, NamedTuple

from streamer.state.labels import ModelTable
from streamer.state.vocabulary import VocabularyTable


class Tables(NamedTuple):
    """The model table and the vocabulary table of one worker or enricher."""

    model: ModelTable
    vocabulary: VocabularyTable

    def info(self) -> dict[str, Any]:
        """What identifies the model as it is now, which is the answer to `GET /v1/model`."""
        model = self.model
        return {
            "base": model.base,
            "revision": model.revision,
            "vocabulary": self.vocabulary.revision,
            "examples": model.learner.examples,
            "checksum": hashlib.sha256((model.base + model.learner.checksum()).encode()).hexdigest()[:16],
            "labels": list(model.labels),
            "ignored": dict(model.ignored),
        }
