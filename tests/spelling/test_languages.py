import pytest

from tests.spelling.support import corrections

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


@pytest.mark.parametrize("text", FOREIGN)
def test_another_language_is_untouched_and_uncounted(text):
    found = corrections([text])
    assert (found.english[0], found.words[0], found.errors[0], found.edits) == (False, 0, 0, {})


@pytest.mark.parametrize("text", ENGLISH)
def test_whatever_is_not_evidently_foreign_is_english(text):
    assert corrections([text]).english[0]
