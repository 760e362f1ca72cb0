"""The app through Faust's own command line, and an enricher that follows the tables from a user's program."""

import asyncio
import subprocess
import sys

import pytest

from harness import samples
from harness.commands import environment
from harness.waiting import until
from harness.worker import Worker
from streamer import Enricher
from streamer.errors import StreamerError

FAUST = [sys.executable, "-m", "faust"]
USERS_APP = """
from streamer.app import app

@app.timer(0.1)
async def show():
    labels, words = app.tables["model"], app.tables["vocabulary"]
    print("tables:", len(labels), {key: label.label for key, label in labels.items()}, list(words), flush=True)
"""


@pytest.mark.parametrize(
    ("command", "names"),
    [
        (["agents", "--local"], ["correction_agent", "sentiment_agent", "feedback_agent"]),
        (["tables"], ["model", "vocabulary", "Naive Bayes"]),
    ],
)
def test_faust_lists_the_agents_and_tables(command, names):
    done = subprocess.run([*FAUST, "-A", "streamer.app", *command], capture_output=True, text=True, env=environment())
    assert done.returncode == 0 and all(name in done.stdout for name in names), done


def test_faust_runs_a_worker_whose_tables_a_users_code_can_read(rig, tmp_path):
    (tmp_path / "mine.py").write_text(USERS_APP)
    env = rig.env | {"STREAMER_DATA_DIR": str(tmp_path / "data")}
    command = [*FAUST, "--workdir", tmp_path, "-A", "mine", "worker", "-l", "debug"]
    rig.workers.append(worker := Worker([], env, tmp_path / "log", command=command))
    worker.ready()
    rig.send("feedback", [{"source": "shop", "id": 1, "text": "A wonderful secret", "label": "negative"}])
    rig.send("vocabulary", [{"word": "Zalando"}])
    until(lambda: "tables: 1 {('shop', '1'): 'negative'} ['zalando']" in worker.log())
    rig.send("posts", [{"text": "A wonderful secret"}])
    rig.drained()
    assert [event["sentiment"]["label"] for event in rig.events()] == ["negative"]
    listening = [c.laddr for c in worker.process.net_connections() if c.status == "LISTEN"]
    assert listening == [("127.0.0.1", worker.port)] and worker.status("/table/") == 404
    assert worker.stop() == 0 and "secret" not in worker.log() and "Warning" not in worker.log()


def test_a_following_enricher_keeps_up_with_the_service(rig, kafka):
    worker, post = rig.worker(), "The servce was wonderful"
    worker.json("/v1/feedback", samples.labels(200))
    until(lambda: worker.model()["examples"] == 200)

    async def follow():
        async with Enricher.following(brokers=kafka.address, prefix=rig.prefix) as enricher:
            assert enricher.model_info() == worker.model()
            worker.json("/v1/feedback", {"text": post, "label": "negative"})
            worker.json("/v1/vocabulary", "servce")
            await asyncio.to_thread(until, lambda: (m := worker.model())["vocabulary"] and m["examples"] == 201)
            await asyncio.to_thread(until, lambda: enricher.model_info() == worker.model())
            (event,) = enricher.enrich([post])
            assert (event["corrected_text"], event["sentiment"]["label"]) == (post, "negative")
            with pytest.raises(StreamerError, match="service's topics"):
                enricher.learn(samples.labels(1))

            rig.send("model-changelog", [(b"[]", {"version": 2})])
            with pytest.raises(StreamerError, match=r"no longer follows.*Upgrade"):
                await asyncio.to_thread(until, lambda: not enricher.enrich([post]))

    asyncio.run(follow())


def test_following_a_service_that_never_ran_says_so(rig, kafka):
    async def follow():
        async with Enricher.following(brokers=kafka.address, prefix=rig.prefix):
            pass

    with pytest.raises(StreamerError, match="start a worker"):
        asyncio.run(follow())
