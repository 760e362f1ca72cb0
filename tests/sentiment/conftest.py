"""These fixtures are the classifiers that the sentiment tests share."""

import pytest

from streamer.sentiment import Classifier
from streamer.training.sentiment.labels import encode_labels
from streamer.training.sentiment.train import train
from tests.sentiment.oracle import tickets


@pytest.fixture(scope="session")
def shipped():
    """Return the shipped model."""
    return Classifier.load()


@pytest.fixture(scope="session", params=["weighted", "nb-ld"])
def topics(request):
    """Return a model of the made-up tickets' topics, trained by each method in turn."""
    texts, names = tickets(300)
    return train(texts, *encode_labels(names), request.param, n=5).classifier
