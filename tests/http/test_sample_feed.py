import asyncio
from itertools import islice

from streamer.local.sample_feed import SOURCES, paced, sample_posts


def test_pacing_keeps_every_post_in_order():
    async def played(posts):
        return [batch async for batch in paced(iter(posts), rate=2000)]

    batches = asyncio.run(played(posts := list(islice(sample_posts(0), 250))))
    assert [len(batch) for batch in batches] == [100, 100, 50]
    assert [post for batch in batches for post in batch] == posts


def test_the_command_publishes_as_many_as_asked(rig):
    assert "Sent 200 posts" in rig.run("sample", "--count", 200, "--rate", 10_000).stderr
    records = rig.records("posts")
    assert len({record.key() for record in records}) == 200
    assert all(any(source.encode() in record.value() for record in records) for source in SOURCES)
