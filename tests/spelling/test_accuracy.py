"""The shipped model must be right on most of these texts. It may miss any one of them."""

from streamer.training.spelling.evaluation import edits_by
from streamer.training.spelling.names import name_outcomes
from tests.spelling.support import corrected, shipped

MISSPELLED = [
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
    ("We had dinner at this Resaurant last week.", "We had dinner at this Restaurant last week."),
    ("We went there on Sudnay for lunch.", "We went there on Sunday for lunch."),
    ("This is the best Iatlian food in town.", "This is the best Italian food in town."),
    ("The food was HORIRBLE and cold.", "The food was HORRIBLE and cold."),
    ("Worsst service ever.", "Worst service ever."),
    ("We stayed at the Marriojt hotel.", "We stayed at the Marriott hotel."),
    ("We couldd not get a table.", "We could not get a table."),
    ("Our waitress automaticallyy added a tip.", "Our waitress automatically added a tip."),
    ("The service was outstandin.", "The service was outstanding."),
    ("alot of problems", "a lot of problems"),
    ("There were alot of problems with it.", "There were a lot of problems with it."),
    ("That isn'ta very nice thing to say.", "That isn't a very nice thing to say."),
    ("This is a agreat phone.", "This is a great phone."),
    ("It was an eexcellent pizzaa.", "It was an excellent pizza."),
    ("The tservice was greatr.", "The service was great."),
    ("@acme lol see you tomorow", "@acme lol see you tomorrow"),
    (
        "@acme thnaks for the Terible updtae, my phoen is useless",
        "@acme thanks for the Terrible update, my phone is useless",
    ),
    (
        "@acme my pakage from Zalando nevre arived and Klarna still chargd me",
        "@acme my package from Zalando never arrived and Klarna still charged me",
    ),
    ("It will tabe a lnog time.", "It will take a long time."),
    ("I had a cup of cofee.", "I had a cup of coffee."),
    ("We sat at a nice tabe.", "We sat at a nice table."),
    ("It will tabe a long time.", "It will take a long time."),
    ("Terible food.", "Terrible food."),
]
RIGHT = [
    "I ordered from Zalando and Shein, paid with Klarna and took a Lyft",
    "We use Toggl, Flickr, Tumblr, Fiverr and Scribd every day",
    "I bought a Kleen bottle from Shoppr and it came with Delivry",
    "my lyft was late so i watched netflix on my iphone",
    "Thanks to Khris, Siwon and Mimmy at the Radison",
    "Brite smile whitening did nothing. Purpl mattresses are better. Chatr has no coverage.",
    "Synopsys beats estimates on strong demand",
    "We will despatch the tyre and enquire about the cheque whilst travelling",
    "I was goin to order the soup. The food was goood and I lovee this place.",
    "The dog wagged its tail and their cat ran over there.",
    "Its screen is bright. Its battery lasts all day.",
    "Its small size helps. Its great battery lasts. Its very small screen is bright.",
    "The lid is loose, and then it fell off.",
]


def test_the_shipped_model_fixes_most_mistakes_and_breaks_few_right_texts():
    missed = {typed: corrected(typed) for typed, meant in MISSPELLED if corrected(typed) != meant}
    right = RIGHT + [meant for _, meant in MISSPELLED]
    broken = {text: corrected(text) for text in right if corrected(text) != text}
    outcomes = name_outcomes(edits_by(shipped()))
    brands = outcomes["brands", "inside a sentence"] + outcomes["brands", "opening a sentence"]
    rewritten = [outcome for outcome in brands if outcome.output != outcome.typed]

    assert len(missed) <= 0.1 * len(MISSPELLED), missed
    assert len(broken) <= 0.04 * len(right), broken
    assert len(rewritten) <= 0.002 * len(brands), rewritten
