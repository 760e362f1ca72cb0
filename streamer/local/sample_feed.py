"""This module makes up an endless feed of posts, from sources that differ in sentiment and in their rate of typos."""

import asyncio
import itertools
import math
import random
import time
from collections.abc import AsyncIterator, Iterator
from typing import NamedTuple

from streamer.records.posts import Post


class Profile(NamedTuple):
    """A profile says how often a made-up source posts, and how it writes."""

    share: int
    typo_rate: float
    sentiment_weights: tuple[int, int, int]
    """The weights of negative, neutral and positive posts."""
    openings: tuple[str, ...] = ("",)
    endings: tuple[str, ...] = ("",)


SOURCES = {
    "social": Profile(4, 0.10, (4, 2, 4), ("", "", "@acme "), ("", "", " #acme", " https://example.com/p/42")),
    "app-store": Profile(3, 0.05, (4, 1, 5)),
    "support-chat": Profile(2, 0.18, (6, 3, 1), ("", "Hi. ", "Hello, quick message. ")),
    "newsroom": Profile(1, 0.0, (1, 8, 1)),
}
_BATCHES_PER_SECOND = 20
_POSTS_PER_SWING = 2400
"""Each source's mood rises and falls, so that there is something to watch."""
_MISSPELLINGS = {
    "definitely": "definately",
    "disappointed": "dissapointed",
    "recommend": "reccomend",
    "address": "adress",
}
_THINGS = "headphones/blender/backpack/coffee grinder/desk lamp/keyboard/rain jacket/speaker/kettle/office chair"
_DAYS = "Monday/Tuesday/Wednesday/Thursday/Friday/Saturday"
_NEGATIVE = """
The {thing} stopped working after three days, what a waste of money.
Still waiting for my {thing}, and nobody answers the phone. Terrible service.
Really disappointed with the quality of the {thing}.
The latest update is awful, it crashes every time I open my basket.
You charged me twice for the {thing} and I am getting very annoyed.
My {thing} arrived broken and the driver was rude about it 😡
I would not recommend the {thing} to anyone.
Worst delivery experience I have ever had, never ordering again.
The instructions for the {thing} are useless and two screws were missing.
Why is it so difficult to cancel a subscription? This is ridiculous.
"""
_NEUTRAL = """
The {thing} will be available in two more colours from {day}.
Does the {thing} come with a cable in the box?
Our warehouse moves to a different address on {day}.
I ordered the {thing} on {day} and chose the standard delivery.
Which countries do you currently ship the {thing} to?
The company publishes its quarterly figures on {day} morning.
Can someone tell me the measurements of the {thing}?
Is the {thing} listed in the shoppr app yet?
Stores open at nine on {day} and close at six.
"""
"""`shoppr` is a made-up name that looks like a typo: a word to protect."""
_POSITIVE = """
Absolutely love my new {thing}, worth every penny!
The {thing} arrived a day early and it works perfectly.
Fantastic customer service, they replaced my {thing} straight away.
Really impressed with the quality of the {thing} :)
Thanks for the quick answer, that was very helpful.
Best {thing} I have owned, I would definitely recommend it.
The new version is beautiful and so much easier to use.
Bought the {thing} for my sister and she is delighted with it ❤
Excellent value, friendly people and a wonderful experience.
"""
_SENTENCES = [sentences.strip().splitlines() for sentences in (_NEGATIVE, _NEUTRAL, _POSITIVE)]


def sample_posts(seed: int | None = None) -> Iterator[Post]:
    """Yield made-up posts without end. The same seed gives the same texts."""
    rng, run = random.Random(seed), f"{int(time.time()):x}"
    for number in itertools.count(1):
        (source,) = rng.choices(list(SOURCES), [profile.share for profile in SOURCES.values()])
        profile = SOURCES[source]
        swing = 2 ** math.sin(number / _POSTS_PER_SWING * math.tau + profile.share)
        negative, neutral, positive = profile.sentiment_weights
        sentence = rng.choice(rng.choices(_SENTENCES, (negative * swing, neutral, positive / swing))[0])
        words = sentence.format(thing=rng.choice(_THINGS.split("/")), day=rng.choice(_DAYS.split("/"))).split()
        typed = [_mistyped(word, rng) if rng.random() < profile.typo_rate else word for word in words]
        text = rng.choice(profile.openings) + " ".join(typed) + rng.choice(profile.endings)
        yield Post(f"sample-{run}-{number}", source, None, None, text, {})


async def paced(posts: Iterator[Post], rate: float) -> AsyncIterator[list[Post]]:
    """Yield the posts in small batches, at `rate` posts a second. Time lost to a stall is not made up for."""
    at_a_time, due = max(1, round(rate / _BATCHES_PER_SECOND)), time.monotonic()
    while batch := list(itertools.islice(posts, at_a_time)):
        yield batch
        due = max(due + at_a_time / rate, time.monotonic())
        await asyncio.sleep(due - time.monotonic())


def _mistyped(word: str, rng: random.Random) -> str:
    """Return a common misspelling, or the word with a letter dropped, doubled or swapped. Short words stay right."""
    if word in _MISSPELLINGS:
        return _MISSPELLINGS[word]
    letters = len(word.rstrip(".,!?"))
    if letters < 5:
        return word
    at = rng.randrange(1, letters - 1)
    return (
        word[:at] + rng.choice([word[at + 1], word[at] + word[at : at + 2], word[at + 1] + word[at]]) + word[at + 2 :]
    )
