import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamer import Enricher
from streamer.spelling import Corrector
from streamer.text.language import LanguageDetector
from streamer.text.tokeniser import tokenise

FOREIGN = [
    "El servicio fue terrible y la comida llegó fría",
    "no me gusta nada este producto",
    "Muy buena calidad, lo recomiendo",
    "Le service était vraiment mauvais, je ne reviendrai pas",
    "tres bon produit, livraison rapide",
    "Die Lieferung war schnell und die Qualität ist gut",
    "Das ist leider nicht so gut wie erwartet",
    "Ottimo prodotto, consegna veloce",
    "O atendimento foi muito ruim, não recomendo",
    "gostei muito do produto chegou rapido",
    "De bezorging was snel en het product is goed",
    "Leveransen var snabb och jag är nöjd",
    "Jeg er meget tilfreds med min ordre",
    "Toimitus oli nopea ja tuote on hyvä",
    "Bardzo dobry produkt, polecam",
    "Zboží dorazilo rychle, jsem spokojen",
    "Nagyon jó termék, gyors szállítás",
    "Produsul este foarte bun, recomand",
    "Ürün çok güzel, teşekkür ederim",
    "Barangnya bagus dan pengiriman cepat",
    "Ang ganda ng produkto, salamat po",
    "Sản phẩm rất tốt, giao hàng nhanh",
    "yeh phone bahut accha hai lekin bilkul nahi chalta",
    "Очень плохое обслуживание",
    "Спасибо",
    "Πολύ καλό προϊόν",
    "الخدمة سيئة جدا",
    "השירות היה מצוין",
    "यह बहुत अच्छा है",
    "这个产品非常好",
    "新しいiPhoneはとても良いです",
    "배송이 빨라요",
    "สินค้าดีมาก",
    "DIE LIEFERUNG WAR SEHR SCHLECHT",
    "@acme mi pedido no ha llegado https://t.co/abc #fail",
]
ENGLISH = [
    "",
    "😀😀",
    "https://example.com @someone #tag",
    "ok",
    "meh",
    "lol smh idk tbh fr fr no cap",
    "omg yaaas bae u slay",
    "¯\\_(ツ)_/¯ ಠ_ಠ",
    "Great café, lovely crème brûlée",
    "We had the pollo asado, arroz con leche and agua fresca",
    "The pad see ew and tom kha gai were delicious",
    "Real Madrid vs Bayern München tonight",
    "Los Angeles, San Diego, Las Vegas",
    "Feliz Navidad to all my friends",
    "Loved the 寿司 at this place, great service",
    "Hasta la vista, and thanks for nothing",
    "Love the Dolce Gabbana eau de parfum",
    "teh servce wsa terible adn slwo",
    "teh servce wsa realy terible adn " * 20,
    "Nice",
    "Die Hard",
]


@pytest.fixture(scope="module")
def statistics():
    return Corrector.load().word_statistics()


def test_nearly_all_texts_are_told_rightly(statistics):
    english = LanguageDetector(statistics).is_english(tokenise(FOREIGN + ENGLISH))
    wrong = [text for text, verdict in zip(FOREIGN + ENGLISH, english, strict=True) if verdict != (text in ENGLISH)]
    assert len(wrong) <= 2, wrong


def test_a_text_without_words_is_english_and_one_in_another_script_is_not(statistics):
    texts = ["", "😀😀", "https://example.com @someone #tag", "Очень плохое обслуживание", "这个产品非常好"]
    assert LanguageDetector(statistics).is_english(tokenise(texts)).tolist() == [True, True, True, False, False]


def test_ignored_tokens_count_for_no_language(statistics):
    detector, tokens = LanguageDetector(statistics), tokenise(["the staff would know that, pero muy buena calidad"] * 2)
    ignored = np.arange(len(tokens.key)) < 5
    assert detector.is_english(tokens).tolist() == [True, True]
    assert detector.is_english(tokens, ignored).tolist() == [False, True]


@given(st.lists(st.sampled_from(["the", "would", "which", "muy", "pero", "llegó", "Очень", "!", "zqxv"]), max_size=16))
def test_the_cache_changes_no_verdict(statistics, words):
    detector, tokens = LanguageDetector(statistics), tokenise([" ".join(words)])
    with_empty_cache = detector.is_english(tokens)
    detector.is_english(tokenise(["the would", "would which"]))
    assert detector.is_english(tokens) == with_empty_cache


def test_a_post_in_another_language_is_untouched_uncounted_and_unscored():
    (event,) = Enricher().enrich(["El servicio fue terible y la comida llegó fría"])
    assert (event["lang"], event["corrections"], event["sentiment"]) == ("und", [], None)
    assert event["spelling"] == {"words": 0, "errors": 0}
