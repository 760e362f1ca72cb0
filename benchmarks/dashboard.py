"""What does the dashboard cost the worker?

python -m benchmarks.dashboard --data DIR [--rounds 7]

A worker drains the same backlog with the page open in Chromium and with it closed, in turn. That difference is small
beside the noise, so the parts are also timed by themselves, at their worst.
"""

import asyncio
import itertools
import signal
import statistics
import time
from collections.abc import Callable
from typing import Any
from unittest.mock import Mock

from aiohttp.test_utils import make_mocked_request

from benchmarks.texts import distinct_posts, parser_with_data
from harness.browser import chromium
from harness.rig import Rig, local_rig
from harness.worker import Worker
from streamer.app.http.activity import Activity
from streamer.app.http.backend import Backend
from streamer.app.metrics import MAX_SOURCES, WINDOW_SECONDS, Metrics
from streamer.pipeline.batch import PostBatch
from streamer.pipeline.models import BaseModels
from streamer.records.posts import read_post

_CALLS = 200


def stream_cost(rig: Rig, worker: Worker, posts: list[Any]) -> float:
    """The worker's CPU-seconds for each post of a backlog."""
    worker.signal(signal.SIGSTOP)
    rig.send("posts", posts)
    before = worker.cpu_seconds()
    worker.signal(signal.SIGCONT)
    rig.drained()
    return float(worker.cpu_seconds() - before) / len(posts)


def open_against_closed(posts: list[Any], rounds: int) -> None:
    costs: dict[bool, list[float]] = {True: [], False: []}
    with local_rig() as (_, rig), chromium() as browser:
        worker, page = rig.worker(), browser.new_page()
        stream_cost(rig, worker, posts)
        for number in range(rounds):
            for is_open in (True, False) if number % 2 else (False, True):
                page.goto(worker.url if is_open else "about:blank")
                if is_open:
                    page.wait_for_selector("#feed li")
                costs[is_open].append(stream_cost(rig, worker, posts) * 1e6)
    print(f"CPU a post, the median and range of {rounds} backlogs of {len(posts):,}")
    for name, found in (("closed", costs[False]), ("open", costs[True])):
        print(f"  {name:7} {statistics.median(found):.2f} µs ({min(found):.2f} to {max(found):.2f})")
    print(f"  open costs {statistics.median(costs[True]) / statistics.median(costs[False]) - 1:+.1%}")


def parts(posts: list[Any]) -> None:
    models, now = BaseModels.load(), [0.0]
    metrics = Metrics(tables := models.empty_tables(), clock=lambda: now[0])
    activity = Activity(Backend(models, tables, metrics, Mock(not_ready=lambda: None), Mock()))
    records = itertools.cycle(posts)

    def batch(size: int, source: Callable[[int], str]) -> PostBatch:
        read = [read_post(next(records) | {"source": source(row)}) for row in range(size)]
        return models.enrichment(tables).process(PostBatch(read))

    for size in (1, 100, 2000):
        batches, start = [batch(size, lambda row: f"source-{row % 4}") for _ in range(_CALLS)], time.process_time()
        for scored in batches:
            now[0] += 0.02
            metrics.count_posts(scored)
        print(f"Metrics and samples for a batch of {size:,}: {(time.process_time() - start) / _CALLS * 1e6:.0f} µs")

    for _ in range(WINDOW_SECONDS):
        now[0] += 1
        metrics.count_posts(batch(2000, lambda row: f"source-{row % MAX_SOURCES}"))

    async def answers() -> float:
        request, start = make_mocked_request("GET", "/activity"), time.process_time()
        for _ in range(_CALLS):
            await activity.answer(request)
        return (time.process_time() - start) / _CALLS

    cost = asyncio.run(answers())
    print(f"An answer with a full history of {MAX_SOURCES} sources: {cost * 1e3:.1f} ms, or {cost:.2%} of each second")


if __name__ == "__main__":
    parser = parser_with_data(__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    parts(all_posts := distinct_posts(options.data, "tweets"))
    open_against_closed(all_posts, options.rounds)
