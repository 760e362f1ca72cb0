"""A text with HTML entities is read as the same text with their characters, wherever it is read."""

import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamer import Enricher
from streamer.text.tokeniser import token_texts, tokenise

ENTITIES = "&#39; &#x27; &#X2019; &apos; &rsquo; &amp; &quot; &lt; &gt; &nbsp; &#10; &eacute; &#128545; &#101;"
WORDS = "We weren t DOESN Y happy terible servce not good amazn s 3 . !"
pieces = st.sampled_from([*ENTITIES.split(), *WORDS.split(), " ", " ", " ", " "])
batches = st.lists(st.lists(pieces, max_size=20).map("".join), max_size=4)


@pytest.fixture(scope="module")
def enricher():
    enricher = Enricher()
    enricher.update_vocabulary([{"word": "amazn", "replacement": "Amazon"}])
    return enricher


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We weren&#39;t happy", "We|weren't|happy"),
        ("caf&eacute;&nbsp;&lt;3", "café|<3"),
        ("weren&amp;#39;t &amp;amp;", "weren't|&"),
        ("AT&amp;T; &notaname; a&copy=2", "AT|&|T|;|&notaname;|a|&|copy|=|2"),
        ("a&#1;b &#0; &#99999999;", "a|b|\ufffd|\ufffd"),
    ],
)
def test_an_entity_is_tokenised_as_its_character(text, expected):
    assert token_texts(tokenise(["&lt;", text]), 1) == expected.split("|")


@given(batches)
def test_an_event_is_that_of_the_unescaped_text_with_its_positions_in_the_text_as_sent(enricher, texts):
    plain_events = enricher.enrich(map(html.unescape, texts), explain=True)
    for text, event, plain in zip(texts, enricher.enrich(texts, explain=True), plain_events, strict=True):
        assert event["text"] == text
        assert html.unescape(event["corrected_text"]) == plain["corrected_text"]
        for edit in event["corrections"]:
            assert text[edit["start_char"] : edit["end_char"]] == edit["original"]
        if plain["sentiment"]:
            assert event["sentiment"]["scores"] == plain["sentiment"]["scores"]
            spans = [html.unescape(span["text"]) for span in event["sentiment"]["explanation"]]
            assert spans == [span["text"] for span in plain["sentiment"]["explanation"]]


def test_a_correction_leaves_the_entities_around_it(enricher):
    (event,) = enricher.enrich(["&quot;Terible&quot; &amp; amazn&#39;s servce wasn&#39;t good"])
    assert event["corrected_text"] == "&quot;Terrible&quot; &amp; Amazon&#39;s service wasn&#39;t good"


def test_a_label_teaches_the_same_with_or_without_entities():
    text, escaped, plain = "&quot;It&#39;s lovely&quot;", Enricher(), Enricher()
    escaped.learn([{"text": text, "label": "negative"}])
    plain.learn([{"text": html.unescape(text), "label": "negative"}])
    assert escaped.model_info()["checksum"] == plain.model_info()["checksum"]
    (span,) = plain.enrich([text], explain=True)[0]["sentiment"]["explanation"]
    assert span["text"] == text
