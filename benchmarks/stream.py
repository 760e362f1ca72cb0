"""Posts per CPU-second from topic to topic, for us and for pipelines made from peers, in turn on one Kafka.

Each pipeline is started and warmed on a few posts, then frozen while the backlog is written. What counts is the CPU
time of its whole process, from waking until every id is in the output.
"""

import signal
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import psutil

from benchmarks.peers import fasttext_path
from benchmarks.texts import SETS, distinct_posts, parser_with_data
from harness.rig import Rig, local_rig
from harness.waiting import until
from models.data import rows
from streamer.local.kafka import die_with_parent

PARTITIONS = 12
_WARM_POSTS = 600
_USUAL_POSTS = {"tweets": 20_000, "reviews": 2000}
"""It is too slow to be given all of them."""
_LABELS = 100_000
_NO_MODELS = """
import orjson
from streamer.app.posts import PostHandler

def score(self, correction, sentiment, piece):
    output = self.sink.output()
    for origin, records in piece.parts:
        events = [(r.key, orjson.dumps(orjson.loads(r.value)), r.headers) for r in records]
        output.add(self.sink.topics["enriched"], origin.partition, events)
    return output

PostHandler.correct, PostHandler.score = lambda self, correction, piece: piece, score
"""


class Result(NamedTuple):
    microseconds: float
    """Of CPU a post."""
    cores: float
    megabytes: float


def peer(name: str) -> Callable[[Rig, Path], list[Any]]:
    def start(rig: Rig, data: Path) -> list[Any]:
        command = [sys.executable, "-m", "benchmarks.peer_pipelines", name, rig.client["bootstrap.servers"], rig.prefix]
        command += [str(fasttext_path(data))] if name == "fastest" else []
        env = rig.env | {"PYTHONPATH": str(Path(__file__).parent.parent)}
        return [psutil.Popen(command, cwd=rig.folder, env=env, preexec_fn=die_with_parent)]

    return start


def with_labels(rig: Rig, data: Path) -> list[Any]:
    worker = rig.worker()
    sets = "goemotions.train", "cebab.train", "sentence_polarity.all", "pros_cons.all"
    labels = [row for name in sets for row in rows(data, name) if row["text"].strip()]
    rig.send("feedback", [label | {"id": number} for number, label in enumerate(labels[:_LABELS])])
    until(lambda: worker.model()["examples"] == _LABELS, 120, every=1)
    time.sleep(6)  # Until the counts have been saved
    return [worker.process]


PIPELINES: dict[str, Callable[[Rig, Path], list[Any]]] = {
    "usual": peer("usual"),
    "fastest": peer("fastest"),
    "floor": lambda rig, data: [rig.worker(patch=_NO_MODELS).process],
    "streamer": lambda rig, data: [rig.worker().process],
    "labels": with_labels,
    "two-workers": lambda rig, data: [rig.worker().process, rig.worker().process],
}


def measure(rig: Rig, name: str, posts: list[Any], data: Path) -> Result:
    for role in ("posts", "enriched"):
        rig.create(role, PARTITIONS)
    processes = PIPELINES[name](rig, data)
    try:
        records = [(post["id"].encode(), orjson.dumps(post)) for post in posts]
        time.sleep(2 * (len(processes) - 1))  # For the group to settle
        rig.send("posts", records[:_WARM_POSTS])
        until(lambda: rig.end("enriched") >= _WARM_POSTS, 120)
        for process in processes:
            process.send_signal(signal.SIGSTOP)
        rig.send("posts", records[_WARM_POSTS:])
        cpu, started = _cpu(processes), time.monotonic()
        for process in processes:
            process.send_signal(signal.SIGCONT)
        until(lambda: rig.end("enriched") >= len(posts), 600, every=0.03)
        cpu, seconds = _cpu(processes) - cpu, time.monotonic() - started
        peak = max(map(peak_bytes, processes))
    finally:
        for process in processes:
            process.kill()
            process.wait()
    if sorted(int(event["id"]) for event in rig.events()) != list(range(len(posts))):
        raise SystemExit(f"The output of {name} is not one event for each post.")
    for role in ("posts", "enriched"):
        rig.delete(role)
    return Result(cpu / (len(posts) - _WARM_POSTS) * 1e6, cpu / seconds, peak / 1e6)


def _cpu(processes: list[Any]) -> float:
    return float(sum(sum(process.cpu_times()[:2]) for process in processes))


def peak_bytes(process: Any) -> int:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--texts", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--pipelines", nargs="+", choices=PIPELINES, default=list(PIPELINES))
    options = parser.parse_args()
    with local_rig() as (kafka, outer):
        for kind in options.texts:
            posts, results = distinct_posts(options.data, kind), {name: [] for name in options.pipelines}
            for name in options.pipelines * options.runs:
                with Rig(kafka.address, outer.folder) as rig:
                    some = posts[: _USUAL_POSTS[kind]] if name == "usual" else posts
                    results[name].append(measure(rig, name, some, options.data))
            _report(kind, posts, results)


def _report(kind: str, posts: list[Any], results: dict[str, list[Result]]) -> None:
    size = statistics.mean(len(post["text"]) for post in posts)
    print(f"\n{len(posts):,} {kind} of {size:.0f} characters; medians")
    print(f"{'':12}{'µs a post':>10}{'range':>14}{'posts/CPU-s':>13}{'vs fastest':>12}{'cores':>7}{'peak MB':>9}")
    medians = {name: Result(*map(statistics.median, zip(*runs, strict=True))) for name, runs in results.items()}
    for name, (cost, cores, megabytes) in medians.items():
        ratio = f"{medians['fastest'].microseconds / cost:.2f}x" if "fastest" in medians else ""
        spread = f"{min(results[name]).microseconds:.1f}-{max(results[name]).microseconds:.1f}"
        print(
            f"{name:12}{cost:10.1f}{spread:>14}{1e6 / cost:13,.0f}{ratio:>12}{cores:7.2f}{megabytes:9.0f}", flush=True
        )


if __name__ == "__main__":
    main()
