"""Patches that make something go wrong inside a worker."""


def slow(step, seconds):
    """Each batch takes this much longer in PostWork's `correct` or `score`."""
    return f"""
import time
from streamer.app.posts import PostWork
real = PostWork.{step}
PostWork.{step} = lambda *arguments: time.sleep({seconds}) or real(*arguments)
"""


def bug(step, condition):
    """The enricher's `correct` or `score` raises when the condition holds of its `texts`."""
    return f"""
from streamer.pipeline.enricher import Enricher
real, state = Enricher.{step}, {{}}
def faulty(self, batch, **options):
    texts = [post.text for post in getattr(batch, "posts", batch)]
    if {condition}:
        raise KeyError(texts)
    return real(self, batch, **options)
Enricher.{step} = faulty
"""


def breaks_for_good(step, text):
    return bug(step, f"{text!r} in texts and state.update(broken=True) or state")


def first_confirmation_waits_for(path):
    return f"""
import asyncio, os
from streamer.kafka import sink
real, seen = sink._confirmed, []
async def held(receipts, outputs):
    if receipts and receipts[0][0].endswith(".enriched") and not seen:
        seen.append(True)
        while not os.path.exists({str(path)!r}):
            await asyncio.sleep(0.05)
    await real(receipts, outputs)
sink._confirmed = held
"""


SENTIMENT_AGENT_NEVER_SENDS = """
import asyncio
from streamer.kafka.sink import Sink
real = Sink.send
async def send(self, outputs):
    if any(topic.endswith(".enriched") for output in outputs for topic, _ in output.batches):
        print("holding a batch", flush=True)
        await asyncio.Event().wait()
    return await real(self, outputs)
Sink.send = send
"""
NEVER_COMMITS = "from streamer.kafka import source; source._COMMIT_SECONDS = 3600"
SLOW_TABLES = """
import time
from streamer.state.table import Table
real = Table.apply
Table.apply = lambda *arguments: time.sleep(0.3) or real(*arguments)
"""
STUCK_TABLES = """
import asyncio
from streamer.kafka import changelogs
from streamer.app import health
health._TABLE_STALL_SECONDS = 1
changelogs.Changelog.follow = lambda self: asyncio.Event().wait()
"""
QUICK_TICKS = "from streamer.kafka import changelogs as c; c._FIRST_TICK_SECONDS = c._TICK_SECONDS = 1"
IMPATIENT = "from streamer.kafka import patience; patience.NOTICE_SECONDS = 2"
PRINTS_REQUESTS = """
from aiokafka.conn import AIOKafkaConnection as Connection
real = Connection.send
Connection.send = lambda self, request, **options: print(type(request).__name__) or real(self, request, **options)
"""
