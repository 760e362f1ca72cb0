"""This package scores sentiment at run time: a trained `Classifier`, and a `Learner` that adds feedback to it.

Fitting and evaluating a classifier is the job of `streamer.training.sentiment`.
"""

from streamer.sentiment.classifier import Classifier
from streamer.sentiment.learner import Learner
from streamer.sentiment.votes import text_keys

__all__ = ["Classifier", "Learner", "text_keys"]
