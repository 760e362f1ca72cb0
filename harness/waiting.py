"""Waiting for a condition to hold."""

import time
from contextlib import suppress

from confluent_kafka import KafkaException


def until(condition, seconds=60, every=0.05):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(every)
    return value


def unless_kafka_fails(condition):
    """The condition, which counts as false while the broker is starting, loading or handing over."""

    def tried():
        with suppress(KafkaException):
            return condition()

    return tried
