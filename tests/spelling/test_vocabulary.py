import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamer.spelling import Vocabulary
from tests.spelling.support import corrected, corrections, edits


def vocabulary_of(*entries):
    vocabulary = Vocabulary()
    for entry in entries:
        vocabulary.protect(entry) if isinstance(entry, str) else vocabulary.force(*entry)
    return vocabulary


def test_a_protected_word_is_kept_in_any_case_and_as_a_possessive():
    text = "Servce is terible, the SERVCE IS SLOW and so is the servce's app"
    assert corrected(text, vocabulary_of("sERVCE")) == text.replace("terible", "terrible")


def test_a_protected_phrase_protects_its_words_only_together():
    vocabulary = vocabulary_of("terible  Towel")
    assert corrected("The terible towel was terible.", vocabulary) == "The terible towel was terrible."


def test_a_protected_word_is_not_joined_to_its_neighbour():
    assert edits("I had to fix it my self.", vocabulary_of("self")) == []


def test_a_forced_correction_is_certain_and_is_no_error():
    found = corrections(["amazn has terible servce"], vocabulary_of(("amazn", "Amazon")))
    assert [edit["replacement"] for edit in found.edits[0]] == ["Amazon", "terrible", "service"]
    assert (found.edits[0][0]["confidence"], found.errors[0], found.words[0]) == (1.0, 2, 4)


@pytest.mark.parametrize(
    ("entry", "typed", "meant"),
    [
        (("gr8", "great"), "Gr8 and GR8 and gr8", "Great and GREAT and great"),
        (("i phone", "iPhone"), "my I Phone's case", "my iPhone's case"),
        (("wi-fi", "WiFi"), "wi-fi, not wi - fi", "WiFi, not wi - fi"),
        (("amazn", "Amazon"), "#amazn @amazn amazn.com", "#amazn @amazn amazn.com"),
        (("mcdonalds’", "McDonald's"), "at McDonalds' today", "at McDonald's today"),
    ],
)
def test_forced_corrections(entry, typed, meant):
    assert corrected(typed, vocabulary_of(entry)) == meant


def test_text_that_is_already_as_forced_has_no_edit():
    assert edits("I like Amazon", vocabulary_of(("amazon", "Amazon"))) == []


def test_the_longest_entry_wins():
    vocabulary = vocabulary_of(("acme", "ACME"), "acme labs")
    assert corrected("acme labs and acme", vocabulary) == "acme labs and ACME"


def test_nothing_is_forced_in_another_language():
    assert edits("no me gusta nada amazn", vocabulary_of(("amazn", "Amazon"))) == []


def test_a_protected_name_is_no_sign_of_another_language():
    texts = ["love mejor que nunca"]
    assert corrections(texts).words.tolist() == [0]
    assert corrections(texts, vocabulary_of("mejor que nunca")).words.tolist() == [4]


def test_entries_change_between_calls():
    vocabulary = vocabulary_of("servce")
    assert corrected("the servce", vocabulary) == "the servce"
    vocabulary.force("Servce", "Serv-CE")
    assert (corrected("the servce", vocabulary), len(vocabulary)) == ("the Serv-CE", 1)
    vocabulary.remove("SERVCE")
    vocabulary.remove("never added")
    assert (corrected("the servce", vocabulary), len(vocabulary)) == ("the service", 0)


def test_many_entries():
    vocabulary = vocabulary_of(*((f"item{number} x", f"#{number}") for number in range(100_000)))
    assert corrected("item7 x, item99999 x, item100000 x", vocabulary) == "#7, #99999, item100000 x"


@pytest.mark.parametrize("phrase", ["", "  \n", "?!", "x" * 101])
def test_what_cannot_be_an_entry(phrase):
    with pytest.raises(ValueError, match="A vocabulary entry"):
        Vocabulary.normalise(phrase)


def test_normal_form():
    assert Vocabulary.normalise("  L’Oréal\tPARIS ") == "l'oréal paris"


phrases = st.lists(st.sampled_from(["ab", "cd", "ef"]), min_size=1, max_size=3).map(" ".join)


@given(st.dictionaries(phrases, st.sampled_from([None, "X", "Y"])), st.lists(phrases).map(" ".join), st.randoms())
def test_matching_equals_a_plain_search_in_any_order_of_entries(entries, text, random):
    words, expected = text.split(), []
    while words:
        size = next((n for n in (3, 2, 1) if len(words) >= n and " ".join(words[:n]) in entries), 1)
        expected.append(entries.get(" ".join(words[:size])) or " ".join(words[:size]))
        words = words[size:]
    shuffled = random.sample(list(entries.items()), len(entries))
    vocabulary = vocabulary_of(*(entry if entry[1] else entry[0] for entry in shuffled))
    for word in {"ab", "cd", "ef"} - entries.keys():
        vocabulary.protect(word)
    assert corrected(text, vocabulary) == " ".join(expected)
