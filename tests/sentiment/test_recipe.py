"""This test runs the shipped model's recipe on made-up data. It needs the `sentiment-recipe` dependency group."""

import gzip
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from models.data import path_of
from models.sentiment.recipe.sources import DEVELOPMENT, LABELS, TRAINING
from streamer.sentiment import Classifier
from streamer.text.tokeniser import tokenise

# Invented words, so that only the made-up data can have taught them.
WORDS = {"negative": "zorbly", "neutral": "quindle", "positive": "vaxmush"}
THINGS = ["room", "soup", "film", "phone", "train", "song", "hotel", "update"]


def write_set(data, name, rng):
    path = path_of(data, name)
    path.parent.mkdir(exist_ok=True)
    with gzip.open(path, "wt") as file:
        for label in LABELS * 40:
            text = "the {} and the {} were ".format(*rng.sample(THINGS, 2)) + WORDS[label]
            print(json.dumps({"text": text, "label": label}), file=file)


@pytest.mark.recipe
def test_the_recipe_builds_a_model_from_its_data_and_its_lexicon(tmp_path):
    rng = random.Random(0)
    for name in (*TRAINING, *DEVELOPMENT):
        write_set(tmp_path, name, rng)
    command = [sys.executable, "-m", "models.sentiment.recipe", tmp_path, "--out", tmp_path / "model"]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)

    classifier = Classifier.load(tmp_path / "model")
    assert classifier.labels == LABELS
    assert classifier.score(tokenise([f"it was {WORDS[label]}" for label in LABELS])).argmax(1).tolist() == [0, 1, 2]
    assert classifier.score(tokenise(["horrible", "wonderful"])).argmax(1).tolist() == [0, 2]
