import pytest

from benchmarks.spelling.names import name_outcomes
from streamer.training.spelling.evaluation import edits_by
from tests.spelling.support import corrected, shipped


@pytest.mark.parametrize(
    "text",
    [
        "alot of problems",
        "such as efax",
        "isn'ta",
        "That isn'ta very nice thing to say.",
        "It was sucha good day.",
        "The food was agreat deal.",
        "I think thati will return.",
        "Please send the einvoice today.",
        "We paid with the ewallet.",
        "I want to thanku for the help.",
    ],
)
def test_a_word_or_prefix_at_the_edge_of_another_is_never_dropped(text):
    assert corrected(text).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("alot of problems", "a lot of problems"),
        ("There were alot of problems with it.", "There were a lot of problems with it."),
        ("That isn'ta very nice thing to say.", "That isn't a very nice thing to say."),
        ("This is a agreat phone.", "This is a great phone."),
        ("It was an eexcellent pizzaa.", "It was an excellent pizza."),
        ("The tservice was greatr.", "The service was great."),
    ],
)
def test_a_word_that_fits_is_split_off_and_a_stray_letter_is_dropped(typed, meant):
    assert corrected(typed) == meant


def test_real_brands_with_a_capital_are_hardly_ever_rewritten():
    outcomes = name_outcomes(edits_by(shipped()))
    for place, most in (("inside a sentence", 0), ("opening a sentence", 0.004)):
        found = outcomes["brands", place]
        assert sum(outcome.output != outcome.typed for outcome in found) <= most * len(found)
