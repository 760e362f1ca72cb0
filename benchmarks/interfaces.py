"""The cost of each command and of the Python API, on small and large inputs."""

import csv
import gzip
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from benchmarks.texts import distinct_posts, parser_with_data
from harness.commands import environment
from harness.rig import local_rig
from models.data import rows
from streamer import Enricher

_TIME = "2026-05-04T10:00:00.000Z"
PAYLOADS: dict[str, Callable[[str, str], Any]] = {
    "twitter-v1": lambda n, text: {"id_str": n, "text": text, "created_at": "Mon May 04 10:00:00 +0000 2026"},
    "twitter-v2": lambda n, text: {"data": {"id": n, "text": text, "created_at": _TIME}},
    "bluesky": lambda n, text: {
        "did": "did:plc:a",
        "commit": {"collection": "app.bsky.feed.post", "rkey": n, "record": {"text": text, "createdAt": _TIME}},
    },
    "mastodon": lambda n, text: {"uri": n, "content": f"<p>{text}</p>", "created_at": _TIME},
    "reddit": lambda n, text: {"name": n, "body": text, "created_utc": 1_777_888_800 + int(n)},
    "amazon": lambda n, text: {"user_id": n, "asin": "B", "title": "", "text": text, "timestamp": 1_777_888_800_000},
    "yelp": lambda n, text: {"review_id": n, "text": text, "date": "2026-05-04 10:00:00"},
}


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def cost(*arguments: Any, env: dict[str, str] | None = None, runs: int = 3) -> Cost:
    """The medians for a command whose output is thrown away. A small launcher keeps our own memory out of its peak."""
    launcher = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=-3, stderr=-3); "
    launcher += "u = r.getrusage(r.RUSAGE_CHILDREN); print(u.ru_utime + u.ru_stime, u.ru_maxrss * 1024 / 1e6)"
    command = [sys.executable, "-S", "-c", launcher, sys.executable, "-m", "streamer", *map(str, arguments)]
    env, costs = (env or environment()) | {"PYTHONDONTWRITEBYTECODE": ""}, []
    for _ in range(runs):
        started = time.monotonic()
        used = subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE).stdout
        costs.append((time.monotonic() - started, *map(float, used.split())))
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def compare(name: str, small: Cost, large: Cost, count: int) -> None:
    each = (large.cpu - small.cpu) / count * 1e6
    print(f"{name:28}{small.seconds:9.2f}{count:11,}{large.seconds:9.2f}{each:11.1f}{large.megabytes:9.0f}", flush=True)


def write_lines(path: Path, records: Iterable[Any]) -> Path:
    with (gzip.open if path.suffix == ".gz" else open)(path, "wb") as file:
        file.writelines(orjson.dumps(record) + b"\n" for record in records)
    return path


def enrich_files(folder: Path, posts: list[Any]) -> None:
    with tempfile.TemporaryDirectory() as cache:
        first = cost(
            "enrich",
            one := write_lines(folder / "one.jsonl", posts[:1]),
            env=environment(NUMBA_CACHE_DIR=cache),
            runs=1,
        )
    print(f"--help {cost('--help').seconds:.2f} s; the first enrich ever {first.seconds:.1f} s\n")
    print(f"{'':28}{'small s':>9}{'large rows':>11}{'large s':>9}{'CPU µs/row':>11}{'peak MB':>9}")
    small, million = cost("enrich", one), itertools.islice(itertools.cycle(posts), 1_000_000)
    with (folder / "posts.csv").open("w", newline="") as file:
        csv.writer(file).writerows([posts[0].keys(), *(post.values() for post in posts)])
    (folder / "posts.json").write_bytes(orjson.dumps(posts, option=orjson.OPT_INDENT_2))
    (folder / "posts.txt").write_text("\n".join(" ".join(post["text"].split()) for post in posts))
    for path in (write_lines(folder / name, posts) for name in ("posts.jsonl", "posts.jsonl.gz")):
        compare(f"enrich {path.name}", small, cost("enrich", path), len(posts))
    compare("enrich, the same ten times", small, cost("enrich", write_lines(folder / "many", million), runs=1), 10**6)
    for name in ("posts.csv", "posts.json", "posts.txt"):
        compare(f"enrich {name}", small, cost("enrich", folder / name), len(posts))
    compare(
        "enrich --output .csv", small, cost("enrich", folder / "posts.csv", "--output", folder / "o.csv"), len(posts)
    )
    compare("enrich --explain", small, cost("enrich", folder / "posts.jsonl", "--explain", runs=1), len(posts))
    for feed, payload in PAYLOADS.items():
        path = write_lines(folder / "feed", (payload(post["id"], post["text"]) for post in posts))
        compare(f"enrich --format {feed}", small, cost("enrich", path, "--format", feed), len(posts))


def other_commands(folder: Path, data: Path, count: int) -> None:
    labels = [row for name in ("semeval_pool.train", "goemotions.train") for row in rows(data, name)]
    few, many = write_lines(folder / "few.jsonl", labels[:100]), write_lines(folder / "labels.jsonl", labels)
    for name, *options in (("train", "--out", folder / "model"), ("evaluate sentiment",)):
        compare(name, *(cost(*name.split(), path, *options) for path in (few, many)), len(labels))
    one = folder / "one.jsonl"
    compare("enrich --feedback", *(cost("enrich", one, "--feedback", path) for path in (few, many)), len(labels))
    gold = data / "spelling" / "ewt-web.train.jsonl.gz"
    sentences = gzip.decompress(gold.read_bytes()).splitlines()
    (folder / "gold.jsonl").write_bytes(b"\n".join(sentences[:100]))
    compare(
        "evaluate spelling", *(cost("evaluate", "spelling", p) for p in (folder / "gold.jsonl", gold)), len(sentences)
    )
    with local_rig() as (_, rig):
        rig.worker()
        found: dict[str, list[Cost]] = {}
        for posts, path in ((one, few), (folder / "posts.jsonl", many)):
            steps = (
                ["send", posts],
                ["tail", "--no-follow"],
                ["feedback send", path],
                ["feedback export"],
                ["feedback retract", path],
            )
            for name, *arguments in steps:
                found.setdefault(str(name), []).append(cost(*str(name).split(), *arguments, env=rig.env, runs=1))
                rig.drained()
                rig.drained("feedback")
        for name, (small, large) in found.items():
            compare(name, small, large, len(labels) if "feedback" in name else count)


def python_calls(posts: list[Any]) -> None:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    texts, enricher, vader = [post["text"] for post in posts], Enricher(), SentimentIntensityAnalyzer()
    enricher.enrich(["The servce was not terible"] * 2)
    calls: dict[str, Callable[[list[str]], Any]] = {
        "one post a call": lambda some: all(enricher.enrich([text]) for text in some),
        "VADER alone": lambda some: all(vader.polarity_scores(text) for text in some),
        "lists of 1,000": enricher.enrich,
    }
    spent = dict.fromkeys(calls, 0.0)
    for number, start in enumerate(range(0, 90_000, 1000)):  # In turn, each on texts that no other has had
        name, started = list(calls)[number % 3], time.process_time()
        calls[name](texts[start : start + 1000])
        spent[name] += (time.process_time() - started) / 30_000 * 1e6
    print("\nPython, µs a post:", "; ".join(f"{name} {each:.1f}" for name, each in spent.items()))


if __name__ == "__main__":
    parser = parser_with_data(__doc__)
    parser.add_argument("--only", choices=["enrich", "python"], help="default: those, and the other commands")
    options = parser.parse_args()
    tweets = distinct_posts(options.data, "tweets")
    with tempfile.TemporaryDirectory() as scratch:
        if options.only != "python":
            enrich_files(Path(scratch), tweets)
        if not options.only:
            other_commands(Path(scratch), options.data, len(tweets))
    if options.only != "enrich":
        python_calls(tweets)
