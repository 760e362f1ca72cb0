"""What the dashboard keeps of the posts that pass: a few of them, and the commonest corrections.

Both see every batch, so each does a bounded amount of work for one, and holds a bounded amount.
"""

import random
from collections import Counter, deque
from collections.abc import Callable
from typing import Any

from streamer.app.metrics import WINDOW_SECONDS, spaced
from streamer.pipeline.batch import UNSCORED, PostBatch

KEPT_POSTS = 10
_SECONDS_PER_POST = 1.5
"""About as fast as one can follow."""
_ROWS_PER_BATCH = 16
_PERIOD_SECONDS = 60
_KEPT_PAIRS = 300
_FORCED = 1.0

Pair = tuple[str, str]
"""A word as typed, in lower case, and its replacement."""


class FeedSample:
    """All posts of a quiet feed, and a random few of a busy one, as they were published."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._taken_until = clock, float("-inf")
        self._posts: deque[dict[str, Any]] = deque(maxlen=KEPT_POSTS)
        self._taken = 0

    def see(self, scored: PostBatch) -> None:
        now, size = self._clock(), len(scored.classes)
        if 0 <= now - self._taken_until < _SECONDS_PER_POST:
            return
        waited = min(abs(now - self._taken_until), KEPT_POSTS * _SECONDS_PER_POST)
        count = min(size, int(waited / _SECONDS_PER_POST))
        self._taken_until = now - waited + count * _SECONDS_PER_POST
        for row in sorted(random.sample(range(size), count)):
            self._taken += 1
            self._posts.append({"number": self._taken, **_shown(scored, row)})

    def after(self, number: int) -> list[dict[str, Any]]:
        """Oldest first."""
        return [post for post in self._posts if post["number"] > number]


def _shown(scored: PostBatch, row: int) -> dict[str, Any]:
    post, label = scored.posts[row], int(scored.classes[row])
    return {
        "id": post.id,
        "source": post.source,
        "created_at": post.created_at,
        "text": post.text,
        "corrections": scored.corrections.edits.get(row, []),
        "label": None if label == UNSCORED else scored.labels[label],
        "score": None if label == UNSCORED else float(scored.scores[row, label]),
    }


class CommonCorrections:
    """Counts over about five minutes. In a large batch, evenly spaced posts stand for their neighbours."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._periods: deque[tuple[float, Counter[Pair]]] = deque(maxlen=WINDOW_SECONDS // _PERIOD_SECONDS)

    def see(self, scored: PostBatch) -> None:
        if not (corrected := scored.corrections.edits):
            return
        period = self._clock() // _PERIOD_SECONDS
        if not self._periods or self._periods[-1][0] != period:
            self._periods.append((period, Counter()))
        counts, (some, weight) = self._periods[-1][1], spaced(len(corrected), _ROWS_PER_BATCH)
        for edits in list(corrected.values())[some]:
            for edit in edits:
                if edit["confidence"] != _FORCED:
                    pair = edit["original"].lower(), edit["replacement"].lower()
                    counts[pair] = counts.get(pair, 0) + weight
        if len(counts) > 4 * _KEPT_PAIRS:
            self._periods[-1] = period, Counter(dict(counts.most_common(_KEPT_PAIRS)))

    def commonest(self, number: int) -> list[tuple[Pair, int]]:
        total, since = Counter[Pair](), (self._clock() - WINDOW_SECONDS) // _PERIOD_SECONDS
        for period, counts in self._periods:
            if period > since:
                total.update(counts)
        return total.most_common(number)
