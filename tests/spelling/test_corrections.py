"""These hold for any sane model: they follow from the rules, or need only the most evident typos to be corrected."""

from unittest.mock import ANY

import pytest

from tests.spelling.support import corrected, corrections, edits


@pytest.mark.parametrize("word", ["couldd", "automaticallyy", "outstandin"])
def test_a_doubled_last_letter_or_a_dropped_g_stays_in_chat(word):
    assert edits(f"@acme The service was {word}.") == []


def test_one_smiley_does_not_make_a_long_review_chat():
    review = "We came for dinner and the waiter brought fresh bread to the table. " * 12
    review += "We couldd not wait. The service was outstandin. They automaticallyy added a tip."
    assert corrected(f"{review} :)") == corrected(review) + " :)" != f"{review} :)"


def test_a_capitalised_word_inside_chat_without_typos_is_taken_for_a_name():
    assert edits("@acme thanks for the Terible update") == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Definately not.", "Definitely not."),
        ("THE SERVCE WAS TERIBLE", "THE SERVICE WAS TERRIBLE"),
        ("Dont go there", "Don't go there"),
        ("It’s late and I dont care", "It’s late and I don’t care"),
        ("It`s late and I dont care", "It`s late and I don`t care"),
        ("  the\tservce was  (terible)!!\r\n😀", "  the\tservice was  (terrible)!!\r\n😀"),
    ],
)
def test_keeps_capitals_apostrophe_style_and_all_else(typed, meant):
    assert corrected(typed) == meant


@pytest.mark.parametrize(
    "text",
    [
        "see https://exmaple.com/servce or www.terible.org or servce.txt",
        "write to servce@exmaple.com or @servce about #terible $TERIB",
        "the XM5 weighs 254g and lasts 30hrs at 5mph, the 2nd one 1,200mAh",
        "so good 😍 :D xD <3 ¯\\_(ツ)_/¯",
        "My new venmo works better. I ordered this from vimeo last week. Stihl has the best service in town.",
        "The ACIA and the UVP sent an RSVP to the HOA",
        "my iPhnoe and the PlayStaton",
        "lol u gonna luv this tho, idk tbh, ur kinda late bruh",
        "we were goin home and nothin' happened, just chillin",
        "sooo goooood, yesss pleeease, love itt, thankss",
        "my favourite colour is grey and my favorite color is gray",
        "we organised the programme and they organized the program at the theatre",
        "a naïve café with crème brûlée and jalapeños",
        "this f**king sh*t is a b!tch, f%#king *ss",
        "RT the service at this place was terribl…",
        "the service at this place was terribl… https://t.co/abc",
        "the service at this place was terribl... https://t.co/abc",
        "write to righ...@example.com for details",
    ],
)
def test_leaves_alone_what_a_rule_or_the_dictionary_protects(text):
    assert edits(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "I do now like it",
        "I am not ready and I will do it right not",
        "I no that it is true",
        "There is know way to tell",
        "I do want go there again",
        "I wont to go home",
        "It was very unexpensiv",
    ],
)
def test_never_guesses_at_a_negation(text):
    def negations(text):
        return sum(word in ("no", "not", "wont", "won't") or word.startswith(("un", "in")) for word in text.split())

    assert negations(corrected(text)) == negations(text)


@pytest.mark.parametrize("text", ["@acme I CANF DO IT UNTIL I GET HOME", "I canf believe it."])
def test_a_typo_in_a_negation_never_becomes_its_opposite(text):
    assert "can" not in corrected(text).lower().split()


@pytest.mark.parametrize(
    "text", ["what the fukc is this", "this is a piece of shti", "she is such a bitvh", "you fcuking idiot"]
)
def test_a_misspelled_obscenity_becomes_neither_that_nor_another_word(text):
    assert edits(text) == []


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


def test_counts_words_and_errors():
    found = corrections(["The servce was terible @acme #fail 42 https://a.com", "", "Fine."])
    assert (found.words.tolist(), found.errors.tolist(), list(found.edits)) == ([4, 0, 1], [2, 0, 0], [0])


def test_an_edit_is_plain_data_at_code_points():
    (edit,) = edits("😀 The servce was slow")
    assert edit == {"start_char": 6, "end_char": 12, "original": "servce", "replacement": "service", "confidence": ANY}
    assert 0.5 < edit["confidence"] < 1
    assert [type(value) for value in edit.values()] == [int, int, str, str, float]
