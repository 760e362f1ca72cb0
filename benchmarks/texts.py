"""The public texts that the speed benchmarks run on."""

import argparse
import random
from pathlib import Path

from models.data import rows

SETS = {
    "tweets": "semeval_pool.train tweeteval.dev tweeteval.test kaggle_tse.train kaggle_tse.test fin_tweets.train",
    "reviews": "yelp10k.all opspam_hotels.all imdb.test",
}


def distinct_posts(data: Path, kind: str) -> list[dict[str, str]]:
    """Each text of the kind once, so that no cache is flattered, in a fixed random order. Ids are their numbers."""
    sources = {row["text"]: name.partition(".")[0] for name in SETS[kind].split() for row in rows(data, name)}
    texts = random.Random(0).sample(list(sources), len(sources))
    return [{"id": str(number), "source": sources[text], "text": text} for number, text in enumerate(texts)]


def parser_with_data(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds sentiment/ and spelling/")
    return parser
