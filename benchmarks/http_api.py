"""What does POST /v1/enrich cost the worker, for single posts and for lists, against the stream?

python -m benchmarks.http_api --data DIR [--rounds 5]
"""

import statistics
from collections.abc import Iterable
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import orjson

from benchmarks.stream import measure
from benchmarks.texts import distinct_posts, parser_with_data
from harness.rig import Rig, local_rig
from harness.worker import Worker

SINGLES = 5000
LIST_SIZE = 1000


def request_cost(worker: Worker, requests: Iterable[Any]) -> float:
    """The worker's CPU-seconds for each request, sent one at a time on one connection. The answers are checked."""
    bodies, answers = [orjson.dumps(request) for request in requests], []
    with closing(HTTPConnection("127.0.0.1", worker.port)) as connection:
        before = worker.cpu_seconds()
        for body in bodies:
            connection.request("POST", "/v1/enrich", body, {"Content-Type": "application/json"})
            answers.append(connection.getresponse().read())
        spent = float(worker.cpu_seconds() - before)
    for body, answer in zip(bodies, answers, strict=True):
        assert _ids(answer) == _ids(body)
    return spent / len(bodies)


def _ids(body: bytes) -> list[str]:
    value = orjson.loads(body)
    return [record["id"] for record in (value if isinstance(value, list) else [value])]


def main(data: Path, rounds: int) -> None:
    posts, costs = distinct_posts(data, "tweets"), []
    starts = range(SINGLES, len(posts) - LIST_SIZE + 1, LIST_SIZE)
    with local_rig() as (kafka, outer):
        for _ in range(rounds):
            with Rig(kafka.address, outer.folder) as rig:
                single = request_cost(worker := rig.worker(), posts[:SINGLES])
                listed = request_cost(worker, [posts[start : start + LIST_SIZE] for start in starts]) / LIST_SIZE
            with Rig(kafka.address, outer.folder) as rig:
                costs.append((single * 1e6, listed * 1e6, measure(rig, "streamer", posts, data).microseconds))
    single, listed, stream = map(statistics.median, zip(*costs, strict=True))
    print(f"Medians of {rounds} rounds of {len(posts):,} tweets. No worker sees a text twice.")
    print(f"one post a request  {single:6.1f} µs  {1e6 / single:,.0f} requests per CPU-second")
    print(f"lists of {LIST_SIZE:,}      {listed:6.1f} µs a post  {listed / stream:.2f}x the stream's cost")
    print(f"stream              {stream:6.1f} µs a post")


if __name__ == "__main__":
    parser = parser_with_data(__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    main(**vars(parser.parse_args()))
