"""Reading takes constant memory and linear time, whatever a file holds.

Each case runs in a process of its own, under limits on memory and processor time that a busy machine does not affect.
"""

import gzip
import json
import subprocess
import sys

import pytest

try:
    from compression import zstd
except ImportError:
    from backports import zstd

MB = 1_000_000
READ = """
import collections, json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (250_000_000, 250_000_000))
resource.setrlimit(resource.RLIMIT_CPU, (90, 90))
from pathlib import Path
from streamer.formats.files import Files
from streamer.settings import FileLayout
bad = collections.deque(maxlen=1)
count, last = 0, None
for posts in Files([Path(sys.argv[1])], FileLayout(format=sys.argv[2] or None), bad.append).posts():
    count, last = count + len(posts), posts[-1].text
print(json.dumps([count, last, "".join(bad)]))
"""
POST = '{"text": "end"}\n'

pytestmark = pytest.mark.parametrize("scale", [1, 10])


def read_capped(path, parts, feed=""):
    """Return the number of posts, the last one's text, and the last complaint. A part is a text and its repeats."""
    compress = gzip.compress if path.suffix == ".gz" else zstd.compress  # zstd unpacks a long run many times faster.
    path.write_bytes(b"".join(compress(text.encode()) * times for text, times in parts))
    done = subprocess.run([sys.executable, "-c", READ, path, feed], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("name", "before", "filler", "after"),
    [
        ("a.jsonl.gz", "", "\n", POST),
        ("a.csv.zst", "", "\n", "id,text\n1,end\n"),
        ("a.csv.zst", "text\n", "\n", "end\n"),
        ("a.txt.zst", "", "\n", "end\n"),
        ("a.json.zst", "", "[", POST),
        ("a.json.zst", "[", " ", POST),
    ],
    ids=range(6),
)
def test_a_long_run_of_nothing(tmp_path, scale, name, before, filler, after):
    parts = [(before, 1), (filler * MB, 50 * scale), (after, 1)]
    assert read_capped(tmp_path / name, parts) == [1, "end", ""]


@pytest.mark.parametrize(("before", "filler"), [("{", "\n"), ("", " "), ('[\n{"a": ', "["), ('[\n{"a": "', "x")])
def test_a_value_that_never_ends(tmp_path, scale, before, filler):
    parts = [(before, 1), (filler * MB, 5 * scale), ("x\n" + POST, 1)]
    count, last, bad = read_capped(tmp_path / "a.json.zst", parts)
    assert (count, last) == (1, "end") and "line" in bad


@pytest.mark.parametrize("line", ["{x\n", '{"a": [' + "1," * 500 + "\n"], ids=["short", "nested"])
def test_many_broken_values(tmp_path, scale, line):
    parts = [("[\n", 1), (line * (100_000 // len(line)), scale), ("{x\n" + POST, 1)]
    count, last, bad = read_capped(tmp_path / "a.json.gz", parts)
    assert (count, last) == (1, "end") and "skipped up to" in bad


def test_rows_that_each_open_a_quotation(tmp_path, scale):
    parts = [("id,text,size\n", 1), ('1,a","b\n' * 20_000, scale)]
    assert read_capped(tmp_path / "a.csv.gz", parts) == [20_000 * scale, 'a"', ""]


def test_a_page_of_retweets_of_one_long_text(tmp_path, scale):
    retweet = {"id": "2", "text": "RT", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}
    page = {"data": [retweet] * 400 * scale, "includes": {"tweets": [{"id": "1", "text": "&lt; a" * 6000}]}}
    count, last, bad = read_capped(tmp_path / "a.gz", [(f"{json.dumps(page)}\n{POST}", 1)], "twitter-v2")
    assert (count, last) == (1, "end") and "line 1: the page's tweets hold over 3,000,000 characters" in bad


@pytest.mark.parametrize(
    ("feed", "field", "opening", "filler"),
    [
        ("amazon", "text", "[[ASIN:", "a"),
        ("amazon", "text", "", "[[VIDEOID:"),
        ("amazon", "text", "<a", " "),
        ("amazon", "text", "", "<a b="),
        ("mastodon", "content", "", "</p> "),
        ("reddit", "body", "[ Removed by Reddit", " "),
    ],
)
def test_markup_that_is_never_closed(tmp_path, scale, feed, field, opening, filler):
    records = [{field: opening + filler * (90_000 * scale // len(filler))}, {field: "end"}]
    parts = [(json.dumps(record) + "\n", 1) for record in records]
    assert read_capped(tmp_path / "a.gz", parts, feed)[1] == "end"
