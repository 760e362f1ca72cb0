"""The steps that every door calls: correct, score and learn."""

import hashlib
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from streamer.formats.decoding import repaired
from streamer.formats.lists import read_all, read_post_at
from streamer.pipeline.events import UNSCORED, Corrected, Event, Scored
from streamer.records.entries import Entry
from streamer.records.labels import Label, check_label, read_label
from streamer.records.posts import ENGLISH, Post
from streamer.sentiment import Classifier, text_keys
from streamer.spelling import Corrector, apply_edits
from streamer.state.database import Database
from streamer.state.labels import LabelTable, label_change
from streamer.state.table import Change, Origin
from streamer.state.vocabulary import VocabularyTable, entry_change, read_checked_entry
from streamer.text.tokeniser import tokenise
from streamer.text.tokens import Tokens

_BATCH_CHARS = 200_000
"""Keeps a batch's arrays in the processor's cache."""


class Enricher:
    """Corrects and scores posts, and learns from labels, with no broker. Threads may share one.

    >>> event = Enricher().enrich(["The servce was terible"])[0]
    >>> event["corrected_text"], event["sentiment"]["label"]
    ('The service was terrible', 'negative')

    A method that is given a record which it cannot use raises a ValueError naming it, and changes nothing.
    """

    def __init__(self, model: str | Path | None = None) -> None:
        """`model` is a folder made by `streamer train`; the default is the shipped model."""
        self.corrector = Corrector.load()
        self.classifier = Classifier.load(None if model is None else Path(model))
        self.base = hashlib.sha256((self.corrector.digest + self.classifier.digest).encode()).hexdigest()[:8]
        self.label_table = LabelTable(Database(), self.classifier)
        self.vocabulary_table = VocabularyTable(Database())
        self._lock = threading.Lock()

    def enrich(self, posts: Iterable[str | Mapping[str, Any]], *, explain: bool = False) -> list[Event]:
        """An event for each post, in order. `explain` adds the spans that drove each label."""
        return self.enrich_posts(read_all(posts, "post", "text", read_post_at), explain=explain)

    def learn(self, feedback: Iterable[Mapping[str, Any]]) -> None:
        """Add, replace or retract labels."""
        self.learn_labels(read_all(feedback, "label", "text", lambda r, _: self.check(read_label(repaired(r)))))

    def update_vocabulary(self, entries: Iterable[str | Mapping[str, Any]]) -> None:
        """Protect words and phrases, force corrections, or remove entries."""
        self.apply_entries(read_all(entries, "entry", "word", lambda r, _: read_checked_entry(r)))

    def model_info(self) -> dict[str, Any]:
        """What identifies the model as it is now."""
        with self._lock:
            learner = self.label_table.learner
            return {
                "base": self.base,
                "revision": self.label_table.revision,
                "vocabulary": self.vocabulary_table.revision,
                "examples": learner.examples,
                "checksum": hashlib.sha256((self.base + learner.checksum()).encode()).hexdigest()[:16],
                "labels": list(self.classifier.labels),
                "ignored": dict(self.label_table.ignored),
            }

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no post, label or heartbeat waits for that later."""
        live = self.label_table, self.vocabulary_table
        self.label_table, self.vocabulary_table = LabelTable(Database(), self.classifier), VocabularyTable(Database())
        for _ in range(2):
            self.enrich(["The servce was not terible", "Zalando"], explain=True)
            self.update_vocabulary(["Zalando"])
            self.learn([{"text": "The servce was fine", "label": self.classifier.labels[0]}])
        self.model_info()
        self.label_table, self.vocabulary_table = live

    # The same for records that have been read already

    def enrich_posts(self, posts: list[Post], *, explain: bool = False) -> list[Event]:
        with self._lock:
            return list(self.each_event(posts, explain=explain))

    def each_event(self, posts: list[Post], *, explain: bool = False) -> Iterator[Event]:
        """For a caller that is the only one, and need not hold the events."""
        for batch in in_batches(posts):
            scored = self.score(self.correct(batch))
            yield from self._explained(scored) if explain else scored.events()

    def learn_labels(self, labels: list[Label]) -> None:
        with self._lock:
            for batch in in_batches(labels):
                self.label_table.apply(self.label_changes(batch, [Origin()] * len(batch))[0])

    def apply_entries(self, entries: list[Entry]) -> None:
        with self._lock:
            self.vocabulary_table.apply([entry_change(entry, Origin()) for entry in entries])

    # The steps, which the agents call one at a time

    def correct(self, posts: list[Post]) -> Corrected:
        # A post that is blank or states another language keeps its row, as an empty text.
        passed = [
            row
            for row, post in enumerate(posts)
            if not post.text or post.text.isspace() or (post.lang and post.lang != ENGLISH)
        ]
        texts = [post.text for post in posts]
        for row in passed:
            texts[row] = ""
        tokens = tokenise(texts)
        corrections = self.corrector.correct(texts, tokens, self.vocabulary_table.vocabulary)
        covered = corrections.english
        if passed:
            covered[passed] = False
        corrected = {row: apply_edits(texts[row], edits) for row, edits in corrections.edits.items()}
        return Corrected(posts, tokens, covered, corrections, corrected, self.vocabulary_table.revision)

    def correct_texts(self, texts: Iterable[str]) -> Corrected:
        """As posts that state no language."""
        return self.correct([Post("", "", None, None, text, {}) for text in texts])

    def score(self, corrected: Corrected, *, base_only: bool = False) -> Scored:
        """Only the texts that were changed are tokenised again."""

        def scores_of(tokens: Tokens, keys: np.ndarray) -> np.ndarray:
            return self.classifier.score(tokens) if base_only else self.label_table.learner.score(tokens, keys)

        keys = text_keys(corrected.tokens)
        if len(corrected.texts) == len(corrected.posts):
            scores = scores_of(tokenise([corrected.texts[row] for row in range(len(keys))]), keys)
        elif corrected.texts:
            changed = np.fromiter(corrected.texts, np.int64)
            last = corrected.tokens.last.copy()
            last[changed] = corrected.tokens.first[changed]
            scores = scores_of(corrected.tokens._replace(last=last), keys)
            scores[changed] = scores_of(tokenise(list(corrected.texts.values())), keys[changed])
        else:
            scores = scores_of(corrected.tokens, keys)
        classes = np.where(corrected.covered, scores.argmax(1), UNSCORED)
        model = {"base": self.base, "revision": self.label_table.revision, "vocabulary": corrected.vocabulary}
        return Scored(corrected, self.classifier.labels, scores, classes, model)

    def check(self, label: Label) -> Label:
        """Raises Refused unless the model has this label."""
        return check_label(label, self.classifier.labels)

    def label_changes(self, labels: list[Label], origins: list[Origin]) -> tuple[list[Change], Corrected]:
        """The rows that these labels make, their texts corrected as posts are. Applying the rows is what learns."""
        corrected = self.correct_texts([label.text for label in labels])
        rows = enumerate(zip(labels, origins, strict=True))
        return [label_change(label, corrected.texts.get(n, label.text), at) for n, (label, at) in rows], corrected

    def _explained(self, scored: Scored) -> list[Event]:
        events = list(scored.events())
        texts = [event["corrected_text"] for event in events]
        keys = text_keys(scored.corrected.tokens)
        spans = self.label_table.learner.explain(tokenise(texts), scored.classes.clip(0), keys)
        for event, text, found in zip(events, texts, spans, strict=True):
            if event["sentiment"]:
                event["sentiment"]["explanation"] = [
                    {"start_char": start, "end_char": end, "text": text[start:end], "weight": weight}
                    for start, end, weight in found
                ]
        return events


def in_batches(items: list[Any]) -> Iterator[list[Any]]:
    """Posts or labels, in batches of the size that is quickest."""
    start = size = 0
    for end, item in enumerate(items, 1):
        size += len(item.text) + 1
        if size >= _BATCH_CHARS or end == len(items):
            yield items[start:end]
            start, size = end, 0
