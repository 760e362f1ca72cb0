"""Where each microsecond of a post goes, step by step in one process, with no broker."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import orjson

from benchmarks.texts import SETS, distinct_posts, parser_with_data
from streamer.app.metrics import Metrics
from streamer.formats.decoding import decode
from streamer.formats.reader import OWN_FORM_READER
from streamer.kafka.batches import POST_BATCH_BYTES
from streamer.pipeline.batch import PostBatch
from streamer.pipeline.events import events_of
from streamer.pipeline.models import BaseModels
from streamer.tuning import tune_for_batches


def breakdown(values: list[bytes]) -> Counter[str]:
    models, spent = BaseModels.load(), Counter[str]()
    models.warm_up()
    metrics = Metrics(tables := models.empty_tables())
    tune_for_batches()

    def timed(step: str, work: Callable[..., Any], *arguments: Any) -> Any:
        started = time.process_time()
        result = work(*arguments)
        spent[step] += (time.process_time() - started) * 1e6 / len(values)
        return result

    size = POST_BATCH_BYTES * len(values) // sum(map(len, values))
    for start in range(0, len(values), size):
        batch = values[start : start + size]
        posts = timed("read JSON", lambda batch: [OWN_FORM_READER.posts(decode(value))[0] for value in batch], batch)
        tokenised = timed("tokenise", PostBatch, posts)
        corrected = timed("correct", models.correction(tables.vocabulary).process, tokenised)
        scored = timed("score", models.sentiment(tables.model).process, corrected)
        timed("write JSON", lambda scored: sum(map(len, map(orjson.dumps, events_of(scored)))), scored)
        timed("count", metrics.count_posts, scored)
    return spent


if __name__ == "__main__":
    data = parser_with_data(__doc__).parse_args().data
    for kind in SETS:
        spent = breakdown([orjson.dumps(post) for post in distinct_posts(data, kind)])
        print(kind, *(f"{step} {cost:.2f}" for step, cost in spent.items()), f"in all {spent.total():.2f}", sep=" | ")
