"""Files as people save them give what a clean one gives, or a message that names the cause."""

import gzip
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamer.errors import StreamerError
from streamer.formats import file_text
from streamer.formats.csv_output import write_spreadsheet
from streamer.formats.files import Files
from streamer.records.refusals import MAX_RECORD_BYTES
from streamer.settings import FileLayout
from streamer.state.vocabulary import read_checked_entry

try:
    from compression import zstd
except ImportError:
    from backports import zstd

ROWS = [("1", 'Très "bon", non?'), ("2", "two\nlines; here"), ("3", "")]
RECORDS = [{"id": number, "text": text} for number, text in ROWS]
JSON_LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
CSV = 'id,text\n1,"Très ""bon"", non?"\n2,"two\nlines; here"\n3,\n'
SEMICOLONS = 'id;text\n1;"Très ""bon"", non?"\n2;"two\nlines; here"\n3;\n'
TABS = SEMICOLONS.replace(';"', '\t"').replace("id;", "id\t").replace("3;", "3\t")


def open_files(folder, name, content, **layout):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    bad = []
    return Files(
        [folder / name], FileLayout(**layout), lambda message: bad.append(message.removeprefix(f"{folder}/"))
    ), bad


def read(folder, name, content, **layout):
    files, bad = open_files(folder, name, content, **layout)
    return [post for posts in files.posts() for post in posts], bad


@pytest.mark.parametrize("piece_bytes", [3, 1 << 18])
@pytest.mark.parametrize(
    ("name", "content", "layout"),
    [
        ("a.jsonl", JSON_LINES, {}),
        ("a.log", "\ufeff\n" + JSON_LINES.replace("\n", "\r\n\r\n").strip(), {}),
        ("a.jsonl", JSON_LINES.replace('"id"', '"ID"').replace('"text"', '"Text"'), {}),
        ("a.json", json.dumps(RECORDS), {}),
        ("a.json", json.dumps(RECORDS, indent=2), {}),
        ("a.json", "\n".join(json.dumps(record, indent=2) for record in RECORDS), {}),
        ("a.jsonl.gz", gzip.compress(JSON_LINES.encode(), mtime=0), {}),
        ("a.csv.zst", zstd.compress(CSV[:9].encode()) + zstd.compress(CSV[9:].encode()), {}),
        ("a.csv", CSV, {}),
        ("A.CSV", "\ufeff" + SEMICOLONS.replace("\n", "\r\n"), {}),
        ("a.csv", "sep=;\n" + SEMICOLONS, {}),
        ("a.csv", CSV.replace("\n", "\r"), {}),
        ("a.csv", CSV.replace("\n", "\r").replace("two\r", "two\n"), {}),
        ("a.csv", CSV.replace("\n", "\r\r\n"), {}),
        ("a.jsonl", JSON_LINES.replace("\n", "\r"), {}),
        ("a.csv", "Reviews, May 2026\n" + CSV, {}),
        ("a.csv", CSV.replace("1,", " 1 , "), {}),
        ("a.csv", "Review\n" + CSV.replace("id,text", "ID, Review "), {}),
        ("a.csv", "Reviews, May 2026,\n,,\n\n" + CSV.replace("\n3", "\n,\n\nid,text\n3") + ",,\n", {}),
        ("a.csv", CSV.replace("text", "Opinion"), {"text_field": ("opinion",)}),
        ("a.csv", CSV.encode("cp1252"), {"encoding": "cp1252"}),
        ("a.tsv", TABS, {}),
        ("a.dat", TABS.encode("utf-16"), {"encoding": "utf-16", "format": "tsv"}),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_each_form_gives_the_same_posts(tmp_path, monkeypatch, name, content, layout, piece_bytes):
    monkeypatch.setattr(file_text, "_PIECE_BYTES", piece_bytes)
    posts, bad = read(tmp_path, name, content, **layout)
    assert ([(post.id, post.text, post.meta) for post in posts], bad) == ([(*row, {}) for row in ROWS], [])


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", "one\n\n{two}, 2\n", ["one", "{two}, 2"]),
        ("a.txt", "id\tText\n1\tone\n", ["one"]),
        ("a.csv", "Review\nGood, cheap; fast\nBad\n", ["Good, cheap; fast", "Bad"]),
        ("a.tsv", 'id\ttext\n1\t"Great" they said\n2\t"open\n3\tfine\n', ['"Great" they said', '"open', "fine"]),
        ("a.jsonl", '{"text": "half \\ud83d", "n": NaN}\n{"text": "a\u2028b"}', ["half \ufffd", "a\u2028b"]),
        ("a.csv", 'id,text,stars\n1,fine\rbut awful,1\n"2",a\rb\rc\rd,1\n', ["fine\rbut awful", "a\rb\rc\rd"]),
        ("a.txt", "fine\rbut awful\r\nnext\r\n", ["fine\rbut awful", "next"]),
        ("a.tsv", 'id\ttext\n1\ta\n2\t"Big\n3\tb\n4\tonly 5"\n5\tc\n', ["a", '"Big', "b", 'only 5"', "c"]),
        ("a.csv", 'id|text|stars\n1|"Big|5\n2|only 5"|1\n', ['"Big', 'only 5"']),
        ("a.tsv", 'id\ttext\tn\n1\t"Big\t1\n2\tb\t2\n3\tonly 5"\n', ['"Big', "b", 'only 5"']),
        ("a.tsv", 'id\ttext\tn\n\t"Big\t1\n2\tonly 5"\t2\n', ['"Big', 'only 5"']),
        ("a.csv", "shop,text\nTotal,dear fuel\nShell,Total\nTotal,\n", ["dear fuel", "Total", ""]),
        ("a.csv", "text,extended_tweet.full_text,retweeted_status.text\nc…,a,\nRT c…,,b\nc,,\n", ["a", "b", "c"]),
        ("a.tsv", 'title\ttext\n"Big\tonly 5"\n', ['only 5"']),
        ("a.tsv", 'id\ttext\n1\t"Pros:\n\tbig\n\n\tcheap"\n', ["Pros:\n\tbig\n\n\tcheap"]),
        ("a.csv", 'id,text\n1,"Big\nyes, big\n \nno, small"\n', ["Big\nyes, big\n \nno, small"]),
        ("a.csv", "id,text\n1,'@acme' is a name\n", ["'@acme' is a name"]),
        ("a.csv", "text,label\n'@acme hi,neutral\n'tis,neutral\n", ["@acme hi", "'tis"]),
        ("a.jsonl", '{"text": null}\n{"Text": NaN}', ["", ""]),
        ("a.json", json.dumps([{"text": "\xe9" * 3000}, {"text": "b"}]), ["\xe9" * 3000, "b"]),
        ("a.csv", "", []),
        ("a.json", "[]", []),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_texts(tmp_path, name, content, texts):
    posts, bad = read(tmp_path, name, content)
    assert ([post.text for post in posts], bad) == (texts, [])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n\n{"text": \n{"text": "b"}', "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b"}\n{"text": "half a li', "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", '[1]\n{"text": "a"}\n{"text": "b"}', "a.jsonl, line 1: the record is not a JSON object"),
        ("a.jsonl", b'{"text": "a"}\n{"text": "caf\xe9"}\n{"text": "b"}', "line 2: some bytes are not valid"),
        (
            "a.jsonl",
            '{"text": "a"}\n{"text": "' + "a" * 3 * MAX_RECORD_BYTES + '"}\n{"text": "b"}',
            "line 2: the record is over",
        ),
        (
            "a.json",
            '[\n {"text": "a"},\n {"text" "x", "y":\n  {"text": "inner"}},\n {"text": "b"}\n]',
            "line 3: not valid JSON",
        ),
        ("a.csv", "id,text\n1,a\n2,x, y\n3,b\n", "a.csv, line 3: the row has 3 cells"),
        ("a.csv", 'id,text\n1,a\n2,"x, y\n3,b\n', "a.csv, line 3: a quoted cell is not closed"),
        ("a.csv", "id,text\n1,a\n6.39455E+17,x\n3,b\n", "line 3: a spreadsheet has rounded the id"),
        ("a.csv", b"id,text\n1,a\n2,caf\xe9\n3,b\n", "--encoding"),
        ("a.csv", "text,created_at\na,\nx,01/02/2026\nb,13/02/2026\n", "line 3: the time '01/02/2026' could be"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "a"}\n{"text": "b"}\n')[:-4], "damaged or cut short"),
        ("a.tsv", 'id\ttext\n1\ta\n2\t"Big\n3\t5"\n4\tb\n', "line 3: this line and the next could be one row"),
        ("a.jsonl", '\n\n{"text": "a"}\n{"stars": 5}\n{"text": "b"}', "line 4: there is no text"),
        ("a.csv", "Review,stars\na,1\nb,2\nTotal,3\n", "line 4: 'Total' looks like a totals row"),
        ("a.csv", "id;text;stars\n1;a;1\n2;b;2\n;TOTAL (2);3\n", "line 4: 'TOTAL (2)' looks like a totals row"),
        ("a.csv", 'id,text\n1,a\n2,b\nGrand Total,"1,204"\n', "line 4: 'Grand Total' looks like a totals row"),
    ],
    ids=range(17),
)
def test_a_bad_row_is_reported_and_the_others_go_on(tmp_path, name, content, message):
    posts, (bad,) = read(tmp_path, name, content)
    assert [post.text for post in posts] == ["a", "b"] and message in bad


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,opinion\n1,a\n", "--text-field; the columns are 'id', 'opinion'"),
        ("a.csv", "review,comment\na,b\n", "'review' or 'comment' could be the text"),
        ("a.txt", "id\ttext\n".encode("utf-16"), "--encoding utf-16"),
        ("a.csv", "1,good\n2,bad\n3,Review\n4,fine\n", "line 3 could be the header or a row"),
        ("a.csv", "jo,good\nal,bad\nmo,Review\n", "line 3 could be the header or a row"),
        ("a.csv", "jo,good\nal,bad\n\nmo,Review\n", "line 4 could be the header or a row"),
        ("a.csv", "good\nbad\nReview\nfine\n", "line 3 could be the header or a row"),
        ("a.csv", "1,Comment\n2,bad\n", "line 1 could be the header or a row"),
        ("a.csv", "jo,good,x\nal,bad,\nmo,Review,y\n", "line 3 could be the header or a row"),
        ("a.csv", "jo,Review,4.5\nal,bad,1.0\n", "line 1 could be the header or a row"),
        ("a.csv", "2026-05-01T10:00:00Z;Review\n2026-05-02T10:00:00Z;bad\n", "line 1 could be the header or a row"),
        ("a.xlsx", b"PK", "save it as CSV"),
    ],
)
def test_an_unreadable_file_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(StreamerError, match=message):
        read(tmp_path, name, content)


def test_a_missing_id_comes_from_the_place_and_the_content(tmp_path):
    def ids(name, content):
        return [post.id for post in read(tmp_path, name, content)[0]]

    first, second = ids("a.txt", "Great!\nGreat!\n")
    assert ids("a.txt", "Great!\r\nGreat!") == [first, second]
    assert len({first, second, *ids("b.txt", "Great!"), *ids("a.txt", "Awful")}) == 4


def test_an_id_past_64_bits_is_not_rounded(tmp_path):
    (post,), _ = read(tmp_path, "a.jsonl", '{"id": 123456789012345678901234, "text": "", "n": 18446744073709551616}')
    assert (post.id, post.meta) == ("123456789012345678901234", {"n": "18446744073709551616"})


def test_dotted_paths(tmp_path):
    record = {
        "text": "kept",
        "r": {"title": "T", "body": "B", "stars": 4},
        "keys": [7, "x"],
        "at": 1777888800,
        "in": "de",
    }
    fields = {"text_field": ("r.title", "r.body"), "id_field": ("keys.0", "keys.1"), "source_field": "keys.1"}
    (post,), _ = read(tmp_path, "a.jsonl", json.dumps(record), **fields, time_field="at", lang_field="in")
    assert post.record() == {
        **{"id": "7/x", "source": "x", "created_at": "2026-05-04T10:00:00.000Z", "lang": "de", "text": "T\nB"},
        **{"original_text": "kept", "r": {"stars": 4}, "keys": [7, "x"]},
    }


def test_a_null_at_a_named_path_is_an_empty_text_but_an_absent_one_is_refused(tmp_path):
    posts, (bad,) = read(tmp_path, "a.jsonl", '{"r": {"body": null}}\n{"r": {}}', text_field=("r.title", "r.body"))
    assert [post.text for post in posts] == [""] and "line 2: there is no text" in bad


@given(st.lists(st.text("'@=-1 \t\r\n\",a", max_size=8), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_our_spreadsheet_reads_back_as_it_was(tmp_path_factory, texts, separator):
    event = {"corrected_text": "", "corrections": [], "spelling": {"words": 0, "errors": 0}, "sentiment": None}
    write_spreadsheet(out := io.StringIO(), [({"text": text}, event) for text in texts], [], separator)
    posts, bad = read(tmp_path_factory.getbasetemp(), "a.csv", out.getvalue())
    assert ([post.text for post in posts], bad) == ([re.sub("\r\r?\n", "\n", text) for text in texts], [])


def test_only_an_explicit_null_retracts(tmp_path):
    files, bad = open_files(tmp_path, "a.csv", "ID,Review,Sentiment\n1,good, Positive \n2,bad,\n")
    assert [(label.id, label.label) for labels in files.labels() for label in labels] == [("1", "positive")]
    assert "line 3: there is no label" in bad[0]
    files, bad = open_files(tmp_path, "a.jsonl", '{"id": 1, "y": null}\n{"id": 2, "text": "a"}', label_field="y")
    assert [(label.id, label.label) for labels in files.labels() for label in labels] == [("1", None)]
    assert "line 2: there is no label" in bad[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("words", 'Zalando\n\n  New Balance \n{"word": "amazn", "replacement": "Amazon"}\n'),
        ("words.jsonl", 'Zalando\n{"word": "New Balance"}\n{"word": "amazn", "replacement": "Amazon"}\n'),
        ("words.json", '["Zalando", "New Balance", {"word": "amazn", "replacement": "Amazon"}]'),
        ("words.csv", "Word;Replacement\nZalando;\nNew Balance;\namazn;Amazon\n"),
    ],
)
def test_vocabulary_files(tmp_path, name, content):
    files, bad = open_files(tmp_path, name, content)
    entries = [entry[:2] for entries in files.entries(read_checked_entry) for entry in entries]
    assert (entries, bad) == ([("Zalando", None), ("New Balance", None), ("amazn", "Amazon")], [])


@given(st.text('{}[]",;:\t\r\n\\ atex1', max_size=60), st.sampled_from(["a.json", "a.csv", "a.txt"]))
def test_no_content_crashes_a_reader(tmp_path_factory, content, name):
    posts, _ = read(tmp_path_factory.getbasetemp(), name, "text,id\n" * name.endswith("csv") + content)
    assert all(isinstance(post.text, str) and post.id for post in posts)
