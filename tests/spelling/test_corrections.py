import pytest

from tests.spelling.support import corrected, corrections, edits


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("The servce was terible @acme", "The service was terrible @acme"),
        ("I would definately reccomend this resturant.", "I would definitely recommend this restaurant."),
        (
            "The delivery was very quixk and the driver was frirndly.",
            "The delivery was very quick and the driver was friendly.",
        ),
        ("It was an unneccesary and rediculous charge.", "It was an unnecessary and ridiculous charge."),
        ("Please send me a fotograph of the damage.", "Please send me a photograph of the damage."),
        ("I did not want to loose it.", "I did not want to lose it."),
        ("I think their is a problem with my order.", "I think there is a problem with my order."),
        ("its a great phone", "it's a great phone"),
        ("Its really good. Its great for kids.", "It's really good. It's great for kids."),
        ("This one is much better then the old one.", "This one is much better than the old one."),
        ("The soup was way to salty.", "The soup was way too salty."),
        ("I dont know why they didnt call.", "I don't know why they didn't call."),
        ("I cant log in and it wont load.", "I can't log in and it won't load."),
        ("We waited alot longer than that.", "We waited a lot longer than that."),
        ("The customerservice was slow.", "The customer service was slow."),
        ("I had to fix it my self.", "I had to fix it myself."),
        ("The room was very comfor table.", "The room was very comfortable."),
        ("The charger doesng work.", "The charger doesn't work."),
        ("The plates were colorfol and the flavrs were bold.", "The plates were colorful and the flavors were bold."),
        ("The waitrsss was kind and we will return.", "The waitress was kind and we will return."),
        ("This is the #1 place for a quixk lunch.", "This is the #1 place for a quick lunch."),
        ("They have a great selectin of wines.", "They have a great selection of wines."),
    ],
)
def test_corrects(typed, meant):
    assert corrected(typed) == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("We had dinner at this Resaurant last week.", "We had dinner at this Restaurant last week."),
        ("We went there on Sudnay for lunch.", "We went there on Sunday for lunch."),
        ("This is the best Iatlian food in town.", "This is the best Italian food in town."),
        ("The food was HORIRBLE and cold.", "The food was HORRIBLE and cold."),
        ("Worsst service ever.", "Worst service ever."),
        ("We stayed at the Marriojt hotel.", "We stayed at the Marriott hotel."),
    ],
)
def test_corrects_a_capitalised_slip_that_no_name_would_have(typed, meant):
    assert corrected(typed) == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("We couldd not get a table.", "We could not get a table."),
        ("Our waitress automaticallyy added a tip.", "Our waitress automatically added a tip."),
        ("The service was outstandin.", "The service was outstanding."),
    ],
)
def test_an_ending_that_is_playful_in_chat_is_a_slip_in_a_review(typed, meant):
    assert corrected(typed) == meant
    assert edits(f"@acme {typed}") == []


def test_one_smiley_does_not_make_a_long_review_chat():
    review = "We came for dinner and the waiter brought fresh bread to the table. " * 12 + "We couldd not wait."
    assert corrected(f"{review} :)") == corrected(review) + " :)" != f"{review} :)"


def test_corrects_a_well_known_misspelling_in_chat():
    assert corrected("@acme lol see you tomorow") == "@acme lol see you tomorrow"


def test_other_slips_in_a_post_make_a_capitalised_one_believable():
    assert edits("@acme thanks for the Terible update") == []
    assert corrected("@acme thnaks for the Terible updtae, my phoen is useless") == (
        "@acme thanks for the Terrible update, my phone is useless"
    )


def test_a_sloppy_post_keeps_its_names():
    typed = "@acme my pakage from Zalando nevre arived and Klarna still chargd me"
    assert corrected(typed) == "@acme my package from Zalando never arrived and Klarna still charged me"


def test_a_slip_on_the_right_does_not_spoil_the_context():
    assert corrected("It will tabe a lnog time.") == "It will take a long time."


def test_context_chooses_between_candidates():
    assert corrected("I had a cup of cofee.") == "I had a cup of coffee."
    assert corrected("We sat at a nice tabe.") == "We sat at a nice table."
    assert corrected("It will tabe a long time.") == "It will take a long time."


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Terible food.", "Terrible food."),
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
        "I ordered from Zalando and Shein, paid with Klarna and took a Lyft",
        "We use Toggl, Flickr, Tumblr, Fiverr and Scribd every day",
        "I bought a Kleen bottle from Shoppr and it came with Delivry",
        "my lyft was late so i watched netflix on my iphone",
        "My new venmo works better. I ordered this from vimeo last week. Stihl has the best service in town.",
        "Thanks to Khris, Siwon and Mimmy at the Radison",
        "Brite smile whitening did nothing. Purpl mattresses are better. Chatr has no coverage.",
        "Synopsys beats estimates on strong demand",
        "We will despatch the tyre and enquire about the cheque whilst travelling",
        "The ACIA and the UVP sent an RSVP to the HOA",
        "my iPhnoe and the PlayStaton",
        "lol u gonna luv this tho, idk tbh, ur kinda late bruh",
        "we were goin home and nothin' happened, just chillin",
        "I was goin to order the soup. The food was goood and I lovee this place.",
        "sooo goooood, yesss pleeease, love itt, thankss",
        "my favourite colour is grey and my favorite color is gray",
        "we organised the programme and they organized the program at the theatre",
        "a naïve café with crème brûlée and jalapeños",
        "this f**king sh*t is a b!tch, f%#king *ss",
        "RT the service at this place was terribl…",
        "the service at this place was terribl… https://t.co/abc",
        "the service at this place was terribl... https://t.co/abc",
        "The dog wagged its tail and their cat ran over there.",
        "Its screen is bright. Its battery lasts all day.",
        "Its small size helps. Its great battery lasts. Its very small screen is bright.",
        "write to righ...@example.com for details",
        "The lid is loose, and then it fell off.",
    ],
)
def test_leaves_alone(text):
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
def test_a_slip_in_a_negation_never_becomes_its_opposite(text):
    assert "can" not in corrected(text).lower().split()


@pytest.mark.parametrize(
    "text", ["what the fukc is this", "this is a piece of shti", "she is such a bitvh", "you fcuking idiot"]
)
def test_a_misspelled_obscenity_becomes_neither_that_nor_another_word(text):
    assert edits(text) == []


def test_counts_words_and_errors():
    found = corrections(["The servce was terible @acme #fail 42 https://a.com", "", "Fine."])
    assert (found.words.tolist(), found.errors.tolist(), list(found.edits)) == ([4, 0, 1], [2, 0, 0], [0])


def test_an_edit_is_plain_data_at_code_points():
    (edit,) = edits("😀 The servce was slow")
    assert edit == {"start_char": 6, "end_char": 12, "original": "servce", "replacement": "service", "confidence": 0.99}
    assert [type(value) for value in edit.values()] == [int, int, str, str, float]
