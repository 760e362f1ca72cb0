import pytest
from numba import njit

from streamer.spelling.respelling import POSSIBLE, TYPICAL, UNLIKE, respelling
from streamer.training.spelling.arrays import encode


@njit
def verdict(meant, typed):
    return respelling(meant, typed)


@pytest.mark.parametrize(
    ("expected", "pairs"),
    [
        (TYPICAL, "flicker>flickr lift>lyft cloud>kloud purple>purpl pets>petz box>boxx phone>iphone night>nite"),
        (POSSIBLE, "tiffany>tifany dribble>dribbble kristen>kristan timmy>mimmy"),
        (UNLIKE, "sunday>sudnay restaurant>resaurant central>cjentral special>speciaf"),
    ],
)
def test_tells_a_respelling_from_a_typo(expected, pairs):
    verdicts = {pair: verdict(*map(encode, pair.split(">"))) for pair in pairs.split()}
    assert verdicts == dict.fromkeys(verdicts, expected)
