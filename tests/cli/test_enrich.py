import csv
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from harness import samples
from harness.commands import environment, lines_of, streamer
from streamer.cli import main

ENRICH = [sys.executable, "-m", "streamer", "enrich", "--format", "text"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": environment()}


def test_a_bad_row_is_reported_and_sets_the_exit_status():
    done = streamer("enrich", input='{"text": "one"}\nnot json\n{"text": "two"}\n', check=False)
    assert [event["text"] for event in lines_of(done.stdout)] == ["one", "two"]
    assert done.returncode == 1 and "stdin, line 2: not valid JSON" in done.stderr


def test_feedback_and_vocabulary_files(tmp_path):
    (tmp_path / "labels.csv").write_text("Review;Sentiment\nI love the servce;Negative\n")
    (tmp_path / "words.txt").write_text("servce\n")
    variables = environment(STREAMER_SOURCE="shop", STREAMER_VOCABULARY=str(tmp_path / "words.txt"))
    done = streamer(
        "enrich", "--format", "text", "--feedback", tmp_path / "labels.csv", input="I love the servce", env=variables
    )
    (event,) = lines_of(done.stdout)
    assert (event["source"], event["corrections"], event["sentiment"]["label"]) == ("shop", [], "negative")


def test_csv_output_gives_the_rows_back_with_no_formula(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text('Review;Change;Sentiment;=X\n"=1+1 is terible, =2";-1.5;mine;@a\nTrès bien;+2;;\n')
    streamer("enrich", path, "--output", path)
    header, first, second = csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=";")
    assert header[:9] == [
        *[
            "Review",
            "Change",
            "Sentiment",
            "'=X",
            "corrected_text",
            "corrections",
            "words",
            "spelling_errors",
            "streamer_sentiment",
        ]
    ]
    assert first[:6] == ["'=1+1 is terible, =2", "-1.5", "mine", "'@a", "'=1+1 is terrible, =2", "terible → terrible"]
    assert second[:4] == ["Très bien", "+2", "", ""] and len(header) == len(first) == len(second) == 12


def test_our_csv_teaches_only_the_labels_that_a_person_added(tmp_path):
    posts, scored = tmp_path / "posts.csv", tmp_path / "scored.csv"
    posts.write_text("text,stars\n@acme I love it,5\n,4\n")
    streamer("enrich", posts, "--output", scored)
    header, first, rating = scored.read_text("utf-8-sig").splitlines()
    assert first.startswith("\"'@acme") and rating.endswith(',0,0,"","","",""')
    unedited = streamer("enrich", posts, "--feedback", scored, check=False)
    assert (unedited.returncode, unedited.stdout) == (1, "") and "add a column named 'label'" in unedited.stderr
    scored.write_text(f"{header},label\n{first},negative\n")
    events = lines_of(streamer("enrich", posts, "--feedback", scored).stdout)
    assert [event["sentiment"] and event["sentiment"]["label"] for event in events] == ["negative", None]


@pytest.mark.parametrize("name", ["x.xlsx", "x.PARQUET", "x.csv.gz", "x.jsonl.zst", "x.xml"])
def test_an_output_name_that_promises_another_format_is_refused(tmp_path, name):
    done = CliRunner().invoke(main, ["enrich", "--output", str(tmp_path / name)], input="")
    assert done.exit_code == 2 and ".jsonl, .csv or .tsv" in done.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments", ["enrich --model a --model=b", "train --out a --out b", "evaluate sentiment --source a --source b"]
)
def test_an_option_with_two_values_is_refused(arguments):
    done = CliRunner().invoke(main, arguments.split(), input="")
    assert done.exit_code == 2 and "takes one value, but was given two" in done.stderr


def test_an_option_may_repeat_its_value_and_override_its_variable():
    arguments = ["enrich", "--source", "a", "--source", "a", "--text-field", "x", "--text-field", "y"]
    done = streamer(*arguments, input='{"x": "1", "y": "2"}', env=environment(STREAMER_SOURCE="b"))
    assert [(event["source"], event["text"]) for event in lines_of(done.stdout)] == [("a", "1\n2")]


def test_a_live_pipe_gets_each_answer_at_once():
    with subprocess.Popen(ENRICH, **PIPES) as process:
        for text in ("one", "two"):
            process.stdin.write(f"{text}\n\n".encode())
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["text"] == text


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "many").write_text("\n".join(post["text"] for post in samples.posts(20_000)))
    with subprocess.Popen([*ENRICH, tmp_path / "many"], **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        assert [line for line in process.stderr if not line.startswith(b"Compiling")] == []


def test_help_loads_no_heavy_library():
    program = "import sys, streamer.cli; print(*{'numba', 'numpy', 'faust', 'aiokafka', 'rich'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout == b"\n"
