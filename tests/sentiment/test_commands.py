"""These tests run `streamer train` and `streamer evaluate sentiment`."""

import csv
import json

import pytest
from click.testing import CliRunner

from streamer import Enricher
from streamer.cli import main
from streamer.cli.evaluate_sentiment import METHODS
from tests.sentiment.oracle import tickets

NEUTRAL = "The meeting is at 3pm"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("tickets.csv", zip(*tickets(120), strict=True))
    write("reviews.csv", [("Wonderful stay", "Positive"), ("Terible", "negative"), (NEUTRAL, "negative")])


def write(name, rows):
    with open(name, "w", newline="") as file:  # noqa: PTH123
        csv.writer(file).writerows([("text", "label"), *rows])


def run(command, status=0):
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def report(command):
    return json.loads(run(f"{command} --json").stdout)


@pytest.mark.parametrize("options", ["", "--from-scratch", "--method nb-ld --ngram 5"])
def test_a_trained_model_is_reported_on_and_served(options):
    held = report(f"train tickets.csv --out model {options}")["held_out"]
    assert held["rows"] == 12 and held["accuracy"] >= 0.75
    assert Enricher("model").enrich(["I forgot my pasword"])[0]["sentiment"]["label"] == "login"
    assert report("evaluate sentiment tickets.csv --model model")["macro_recall"] == 1


@pytest.mark.parametrize("method", METHODS)
def test_every_method_cross_validates(method):
    n = "" if method.startswith(("weighted", "ncd")) else "--ngram 1" if "words" in method else "--ngram 6"
    found = report(f"evaluate sentiment tickets.csv --method {method} --folds 3 {n} --from-scratch")
    assert found["rows"] == found["as_written"]["rows"] == 120
    assert found["accuracy"] > 0.5


def test_a_method_can_train_on_another_file():
    write("new.csv", zip(*tickets(30, seed=1), strict=True))
    found = report("evaluate sentiment new.csv --train tickets.csv")
    assert (found["rows"], found["accuracy"]) == (30, 1)


def test_a_two_class_file_is_judged_on_its_two_classes():
    assert Enricher().enrich([NEUTRAL])[0]["sentiment"]["label"] == "neutral"
    assert set(report("evaluate sentiment reviews.csv")["confusion"]) == {"negative", "positive"}


def test_correction_is_judged_apart():
    write("typos.csv", [("The food was excelent", "positive"), ("The food was terible", "negative")])
    write("clean.csv", [("The food was excellent", "positive"), ("The food was terrible", "negative")])
    typos, clean = report("evaluate sentiment typos.csv"), report("evaluate sentiment clean.csv")
    assert typos["calibration_error"] == clean["calibration_error"] != typos["as_written"]["calibration_error"]


def test_feedback_is_learned_before_scoring():
    write("contrary.csv", [("Wonderful stay", "negative"), ("It was terible", "positive")])
    assert report("evaluate sentiment contrary.csv")["accuracy"] == 0
    assert report("evaluate sentiment contrary.csv --feedback contrary.csv")["accuracy"] == 1


def test_labels_reach_the_terminal_as_text():
    texts, names = tickets(60)
    write("odd.csv", zip(texts, [f"[bold]{name}:smile:\x1b[2j" for name in names], strict=True))
    printed = run("train odd.csv --out model").output
    assert "[bold]login:smile:" in printed and "\x1b" not in printed


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train one.csv --out model", "Every row has the label 'billing'"),
        ("train empty.csv --out model", "no usable labelled rows in empty.csv"),
        ("train many.csv --out model", "300 different labels"),
        ("train tickets.csv --out other", "not a sentiment model's"),
        ("evaluate sentiment tickets.csv", "'billing' is not one of negative, neutral, positive"),
        ("evaluate sentiment tickets.csv --train reviews.csv", "'billing' is not one of the training file's"),
        ("evaluate sentiment reviews.csv --folds 5", "5 folds need as many distinct texts"),
        ("evaluate sentiment reviews.csv --model other", "other is damaged"),
    ],
)
def test_a_fault_names_its_cause_and_leaves_the_model_whole(command, cause, tmp_path):
    write("one.csv", [("invoice", "billing"), ("refund", "billing")])
    write("empty.csv", [])
    write("many.csv", [("text", number) for number in range(300)])
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "manifest.json").write_text('{"name": "a web app"}')
    run("train reviews.csv --out model --from-scratch")
    before = {path: path.read_bytes() for path in tmp_path.glob("*/*")}
    assert cause in run(command, status=1).stderr
    assert {path: path.read_bytes() for path in tmp_path.glob("*/*")} == before


@pytest.mark.parametrize(
    "options", ["--folds 2 --model x", "--folds 2 --train reviews.csv", "--ngram 3", "--from-scratch"]
)
def test_options_that_would_be_ignored_are_refused(options):
    assert "Error: " in run(f"evaluate sentiment reviews.csv {options}", status=2).stderr
