"""Batches to count, and a clock to count them by."""

import functools
from dataclasses import dataclass

from streamer import Enricher
from streamer.formats.lists import read_all, read_post_at

enricher = functools.cache(Enricher)


@dataclass
class Clock:
    now: float = 1_800_000_000.0

    def __call__(self):
        return self.now


def scored(posts):
    return enricher().score(enricher().correct(read_all(posts, "post", "text", read_post_at)))
