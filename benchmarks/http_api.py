"""What does POST /v1/enrich cost the worker, for single posts and for lists, against the same worker's stream?

python -m benchmarks.http_api --data DIR [--rounds 3]
"""

import signal
import statistics
from collections.abc import Iterable, Sequence
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import orjson

from benchmarks.cluster import local_rig
from benchmarks.texts import distinct_posts, parser_with_data
from tests.rig import Rig, Worker

SINGLES = 2000
LIST_SIZE = 1000


def stream_cost(rig: Rig, worker: Worker, posts: Sequence[Any]) -> float:
    """The worker's CPU-seconds for each post of a backlog."""
    worker.signal(signal.SIGSTOP)
    rig.send("posts", posts)
    before = worker.cpu_seconds()
    worker.signal(signal.SIGCONT)
    rig.drained()
    return float(worker.cpu_seconds() - before) / len(posts)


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
    size = (len(posts) // (rounds + 1) - SINGLES) // 2 // LIST_SIZE * LIST_SIZE
    fresh = iter(posts)

    def take(count: int) -> list[Any]:
        return [next(fresh) for _ in range(count)]

    with local_rig() as (_, rig):
        worker = rig.worker()
        for _ in range(rounds + 1):
            lists = request_cost(worker, [take(LIST_SIZE) for _ in range(size // LIST_SIZE)]) / LIST_SIZE
            costs.append((request_cost(worker, take(SINGLES)), lists, stream_cost(rig, worker, take(size))))
    single, lists, stream = map(statistics.median, zip(*costs[1:], strict=True))
    print(f"Medians of {rounds} rounds, after one to warm up. No post is sent twice.")
    print(f"one post a request  {single * 1e6:6.1f} µs  {1 / single:,.0f} requests per CPU-second")
    print(f"lists of {LIST_SIZE:,}      {lists * 1e6:6.1f} µs a post  {lists / stream:.2f}x the stream's cost")
    print(f"stream              {stream * 1e6:6.1f} µs a post, in backlogs of {size:,}")


if __name__ == "__main__":
    parser = parser_with_data(__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    main(**vars(parser.parse_args()))
