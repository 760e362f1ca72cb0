"""Made-up posts and labels."""

import random
from itertools import islice

from streamer.local.sample_feed import sample_posts

LABELS = ("negative", "neutral", "positive")


def posts(count, start=0):
    """Their ids are their numbers."""
    made = enumerate(islice(sample_posts(start), count), start)
    return [{"id": str(number), "source": post.source, "text": post.text} for number, post in made]


def labels(count, start=0):
    chance = random.Random(start)
    return [
        post | {"text": f"{post['text']} no{post['id']}x", "label": chance.choice(LABELS)}
        for post in posts(count, start)
    ]


def ids(records):
    return sorted(int(record["id"]) for record in records)


def churn(count, seed=0):
    """Feedback with repeats, relabels and retractions, and the labels that survive it."""
    chance, pool, feedback, live = random.Random(seed), labels(count * 2 // 3, seed), [], {}
    for _ in range(count):
        label, roll = chance.choice(pool), chance.random()
        if roll < 0.15:
            feedback.append({"source": label["source"], "id": label["id"], "label": None})
            live.pop(label["id"], None)
        else:
            feedback.append(label | {"label": chance.choice(LABELS)} if roll < 0.45 else label)
            live[label["id"]] = feedback[-1]
    return feedback, chance.sample(list(live.values()), len(live))
