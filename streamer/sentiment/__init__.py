"""Sentiment from character n-grams: a trained `Classifier`, and a `Learner` that adds feedback to it."""

from streamer.sentiment.classifier import Classifier
from streamer.sentiment.known_texts import text_keys
from streamer.sentiment.learner import Learner

__all__ = ["Classifier", "Learner", "text_keys"]
