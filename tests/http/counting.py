"""Batches to count, and a clock to count them by."""

import functools
from dataclasses import dataclass

from streamer.formats.lists import read_all, read_post_at
from streamer.pipeline.batch import PostBatch
from streamer.pipeline.models import BaseModels

models = functools.cache(BaseModels.load)
tables = functools.cache(lambda: models().empty_tables())


@dataclass
class Clock:
    now: float = 1_800_000_000.0

    def __call__(self):
        return self.now


def scored(posts):
    return models().enrichment(tables()).process(PostBatch(read_all(posts, "post", "text", read_post_at)))
