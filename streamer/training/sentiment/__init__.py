"""This package trains and evaluates sentiment classifiers. Nothing that serves posts imports it."""
