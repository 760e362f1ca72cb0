"""Patches that make something go wrong inside a worker."""

from harness.rig import timing


def slow(step, seconds):
    """Each batch takes this much longer in PostHandler's `correct` or `score`."""
    return f"""
import time
from streamer.app.posts import PostHandler
real = PostHandler.{step}
PostHandler.{step} = lambda *arguments: time.sleep({seconds}) or real(*arguments)
"""


def bug(step, condition):
    """The `correct` or `score` stage raises when the condition holds of its `texts`."""
    return f"""
from streamer.pipeline.correction import Correct
from streamer.pipeline.scoring import Score
real, state = {step.title()}.process, {{}}
def faulty(self, batch):
    texts = [post.text for post in batch.posts]
    if {condition}:
        raise KeyError(texts)
    return real(self, batch)
{step.title()}.process = faulty
"""


def breaks_for_good(step, text):
    return bug(step, f"{text!r} in texts and state.update(broken=True) or state")


def first_confirmation_waits_for(path):
    return f"""
import asyncio, os
from streamer.kafka import sink
real, seen = sink._confirmed, []
async def held(receipts, output):
    if receipts and receipts[0][0].endswith(".enriched") and not seen:
        seen.append(True)
        while not os.path.exists({str(path)!r}):
            await asyncio.sleep(0.05)
    await real(receipts, output)
sink._confirmed = held
"""


SENTIMENT_AGENT_NEVER_SENDS = """
import asyncio
from streamer.kafka.sink import Sink
real = Sink.send
async def send(self, output):
    if any(topic.endswith(".enriched") for topic, _ in output.batches):
        print("holding a batch", flush=True)
        await asyncio.Event().wait()
    return await real(self, output)
Sink.send = send
"""
SHORT_SESSION = timing(session=3)
"""For a worker that will be killed, so that the next need not wait long. Load alone could end so short a session."""
NEVER_COMMITS = timing(commit=3600)
SLOW_TABLES = """
import time
from streamer.state.table import Table
real = Table.apply
Table.apply = lambda *arguments: time.sleep(0.3) or real(*arguments)
"""
STUCK_TABLES = (
    timing(table_stall=1)
    + """
import asyncio
from streamer.kafka.changelogs import Changelog
Changelog.follow = lambda self: asyncio.Event().wait()
"""
)
QUICK_TICKS = timing(first_marker=1, marker=1)
IMPATIENT = "from streamer.kafka import patience; patience.NOTICE_SECONDS = 2"
PRINTS_REQUESTS = """
from aiokafka.conn import AIOKafkaConnection as Connection
real = Connection.send
def send(self, request, **options):
    print(type(request).__name__, flush=True)
    return real(self, request, **options)
Connection.send = send
"""
