import pytest

from streamer.sentiment import Classifier, training
from tests.sentiment.oracle import tickets


@pytest.fixture(scope="session")
def shipped():
    return Classifier.load()


@pytest.fixture(scope="session", params=["weighted", "nb-ld"])
def topics(request):
    """A model of other labels than sentiment's, by each method."""
    texts, names = tickets(300)
    return training.train(texts, *training.number_labels(names), request.param, n=5).classifier
