"""Spelling correction and sentiment for a live feed of posts and reviews."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from streamer.pipeline.enricher import Enricher

__all__ = ["Enricher"]


def __getattr__(name: str) -> Any:
    """The models and numba load on first use, so that `streamer --help` is quick."""
    if name != "Enricher":
        raise AttributeError(name)
    from streamer.pipeline.enricher import Enricher

    return Enricher
