import json

import pytest

from harness.commands import streamer
from streamer.training.spelling.evaluation import Example, Score, evaluate


def edit(text, original, replacement, confidence=0.95):
    start = text.index(original)
    return {
        "start_char": start,
        "end_char": start + len(original),
        "original": original,
        "replacement": replacement,
        "confidence": confidence,
    }


def test_each_kind_of_outcome_is_counted():
    text = "Teh, cat saat onn the mat lol mised"
    changes = [
        edit(text, "Teh", "The"),
        edit(text, "saat", "seat"),
        edit(text, "onn", "on", 0.7),
        edit(text, "mat", "map"),
        edit(text, "lol", "lot"),
    ]
    score = Score.of(
        evaluate(lambda _: {0: changes}, [Example(text, "the CAT sat on the mat! lol missed", frozenset({6}))])
    )
    assert score == Score(tokens=7, errors=4, changed=4, fixed=2, broken=1, confident=3, confident_fixed=1)
    assert score.percentages() == pytest.approx(
        {"fix": 50, "break": 100 / 3, "precision": 50, "f05": 50, "confident_precision": 100 / 3}
    )


def test_joining_and_splitting_keep_later_tokens_in_line():
    text = "my self alot teh"
    changes = [edit(text, "my self", "myself"), edit(text, "alot", "a lot"), edit(text, "teh", "the")]
    outcomes = evaluate(lambda _: {0: changes}, [Example(text, "my self alot the")])
    assert [outcome.output for outcome in outcomes] == ["myself", "", "a lot", "the"]


@pytest.mark.parametrize(
    "record", [{"text": "a"}, {"text": "a b", "gold": "a"}, {"text": "a", "gold": "a", "skip": "0"}]
)
def test_what_is_not_an_example(record):
    with pytest.raises(ValueError, match=r"gold|skip"):
        Example.from_record(record)


def test_the_command_scores_a_file_with_a_vocabulary(tmp_path):
    (tmp_path / "words.txt").write_text("terible\n")
    (tmp_path / "gold.csv").write_text("text,gold\nThe servce was terible,The service was terrible\n")
    done = streamer(
        "evaluate", "spelling", tmp_path / "gold.csv", "--vocabulary", tmp_path / "words.txt", "--json", "--show", "5"
    )
    report = json.loads(done.stdout)
    assert (report["file"], report["errors"], report["fix"], report["precision"]) == ("gold.csv", 2, 50, 100)
    assert report["missed"] == [{"from": "terible", "to": "terrible", "count": 1}]


def test_the_command_reports_a_bad_row_and_prints_text_as_text():
    rows = [{"text": "a b", "gold": "a"}, {"text": "x[red]\x1by", "gold": "z"}]
    done = streamer("evaluate", "spelling", "--show", "1", input="\n".join(map(json.dumps, rows)), check=False)
    assert done.returncode == 1 and "line 1" in done.stderr and '"gold" has 1' in done.stderr
    assert "x[red]\ufffdy → z" in done.stdout
