import pytest

from tests.spelling.support import corrected


@pytest.mark.parametrize(
    "code",
    [
        r"dented.\nthe lid",
        r"dented \tthe lid",
        r"C:\Users\lcoal",
        "C:/lcoal",
        "/usr/lcoal/bin",
        '"/lcoal"',
        "~/documnets",
        "../servce",
        "usr/lcoal/bin",
        "servce/main.py",
        "servce/",
        "len(strng)",
        "lenght(x)",
        "max(len(x), strng, 2)",
        'print("the servce was slow")',
        "items[nubmer]",
        "std::strng",
        "item->nubmer",
        "{{nubmer}}",
        'name="strng"',
        "List<strng>",
        "--verison",
        "`the servce was slow`",
        "```\nthe servce was slow\n```",
    ],
)
def test_code_stays_and_the_prose_around_it_is_corrected(code):
    text = "The {} was slow. I typed {} and it was {}."
    assert corrected(text.format("servce", code, "terible")) == text.format("service", code, "terrible")


@pytest.mark.parametrize(
    "text",
    [
        "good/bad servce",
        "The food/servce was slow.",
        "nice (realy nice)",
        "It was nice(realy nice).",
        "It was nice (realy).",
        "It was slow--the servce too.",
        "It was slow.<br />The servce<br/>was <b>realy</b> slow.",
        r"We hated the servce.\nIt was slow.",
        "It was ``slow'' and the servce was ``cold''.",
        "The kids` servce was slow and the parents` too.",
        "We gave 2/5,realy 1/5.",
    ],
)
def test_prose_with_the_same_marks_is_corrected(text):
    assert corrected(text) == text.replace("servce", "service").replace("realy", "really")


@pytest.mark.parametrize("unit", ["f(", "a/", "` ", "`a ", 'f("a '])
def test_unclosed_code_does_not_hide_the_prose_after_it(unit):
    assert corrected(unit * 50_000 + " The servce was terible.").endswith(" terrible.")
