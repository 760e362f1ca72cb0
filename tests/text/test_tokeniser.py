import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamer.text import tokens as tk
from streamer.text.tokeniser import token_texts, tokenise

KINDS = {
    tk.WORD: "hello Hello don't don’t café cafe\u0301 привет 日本語 rock'n'roll ser\u00advice",
    tk.NUMBER: "3 1,000.50 10:30pm 24/7 XM5 10kg 2nd",
    tk.IDENTIFIER: "snake_case T_T",
    tk.CENSORED: "f**k f*** a$$ sh*tty",
    tk.URL: "https://t.co/aB3?x=1 www.example.it my-shop.co.uk example.com/a_b youtu.be/xyz HTTP://EXAMPLE.ORG",
    tk.EMAIL: "jo@example.com jo.ann+news@mail.example.org",
    tk.MENTION: "@acme @acme_help @jo@example.social @jo.bsky.social r/mildlyinfuriating u/some-one",
    tk.HASHTAG: "#fail #2026 #día",
    tk.CASHTAG: "$AAPL",
    tk.EMOTICON: ":) :-( ;) :D =P :'( :))) <3 </3 (: ^_^ -__- >.< :/",
    tk.EMOJI: "😡 ❤ ★",
    tk.PUNCTUATION: ". ... !!! … - &",
    tk.MARKUP: "&unknown; <br/> </p>",
}
awkward = st.lists(st.sampled_from([*"aZ9_ .:/@#$&<>;'*-()=\n\u0301\u200d😡\ud83d", "com", "br", "www"])).map("".join)
any_texts = st.lists(st.text() | awkward, max_size=5)


@pytest.mark.parametrize(("kind", "token"), [(kind, t) for kind, tokens in KINDS.items() for t in tokens.split()])
def test_each_kind_is_one_token(kind, token):
    for text in (token, f"so {token} then"):
        batch = tokenise([text])
        assert batch.kind[token_texts(batch, 0).index(token)] == kind


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("good.It works", "good|.|It|works"),
        ("(see https://example.com/a).", "(|see|https://example.com/a|)|."),
        ("'quoted' dogs'", "'|quoted|'|dogs|'"),
        ("well-known and/or", "well|-|known|and|/|or"),
        ("note:Did it", "note|:|Did|it"),
        ("fine:)thanks", "fine|:)|thanks"),
        ("one<br />two", "one|<br />|two"),
        ("<i love it>", "<|i|love|it|>"),
        ("👍🏽❤️ok", "👍|❤|ok"),
    ],
)
def test_where_tokens_part(text, expected):
    assert token_texts(tokenise([text]), 0) == expected.split("|")


def test_shapes():
    assert tokenise(["The iPhone,USA\nit’s é я"]).shape.tolist() == [
        tk.STARTS_LINE | tk.CAPITALISED | tk.HAS_LOWER,
        tk.INNER_CAPITAL | tk.HAS_LOWER,
        tk.GLUED,
        tk.GLUED | tk.CAPITALISED | tk.INNER_CAPITAL,
        tk.STARTS_LINE | tk.HAS_LOWER | tk.HAS_APOSTROPHE,
        tk.HAS_LOWER | tk.NON_ASCII,
        tk.HAS_LOWER | tk.NON_ASCII | tk.NON_LATIN,
    ]


def test_keys_ignore_case_and_apostrophe_style():
    assert set(tokenise(["don't DON’T Don`t"]).key.tolist()) == {tk.key_of("don't")}


@given(any_texts)
def test_tokens_lie_in_order_inside_their_text_and_carry_its_key(texts):
    batch = tokenise(texts)
    for row, text in enumerate(texts):
        at = batch.origin[row]
        for token in range(batch.first[row], batch.last[row]):
            assert at <= batch.start[token] < batch.end[token] <= batch.origin[row] + len(text)
            at = batch.end[token]
            assert batch.key[token] == tk.key_of("".join(map(chr, batch.folded[batch.start[token] : at])))


@given(any_texts)
def test_neighbours_in_a_batch_make_no_difference(texts):
    batch = tokenise(texts)
    for row, text in enumerate(texts):
        alone, span = tokenise([text]), slice(batch.first[row], batch.last[row])
        assert token_texts(batch.select(np.array([row])), 0) == token_texts(alone, 0)
        assert (batch.kind[span] == alone.kind).all() and (batch.shape[span] == alone.shape).all()
