"""Which records of a changelog are rows."""

import orjson
import pytest

from streamer import Enricher
from streamer.errors import StreamerError
from streamer.state.table import Change
from tests.http.counting import models

LABEL_KEY, LABEL = b'["shop","7"]', {"version": 1, "origin": [4, 9], "label": "negative", "text": "Bad"}
ENTRY_KEY, ENTRY = b'"amazn"', {"version": 1, "origin": [4, 9], "word": "amazn", "replacement": "Amazon"}
DEEP = orjson.Fragment(b'{"a":' * 300 + b"1" + b"}" * 300)

NO_ROWS = [b"", b"\xff", b"null", b"7", b'"version"', b'["version"]', b"{}", b'{"version":1}']
BAD_ANYWHERE = {"version": [0, "2", True, 1.0, None], "origin": [None, 7, [1], "ab", ["1", 2], [1, "2"], [1, 2, 3]]}
BAD_IN_LABEL = {"label": [7, "", [], {}], "text": [None, 7], "corrected_text": [None, []]}
BAD_IN_LABEL |= {"fields": [None, [], {"label": "x"}, DEEP]}
BAD_IN_ENTRY = {"word": [None, 7, "!!", "x" * 101, "another"], "replacement": [7, ["x"]], "remove": ["no", 1]}
BAD_KEYS = [b"", b"\xff", b"7", b'"ab"', b'["shop"]', b'["shop",7]', b'["shop", "7"]', b'{"a":1,"b":2}', b'"Amazn"']


def labels():
    return models().empty_tables().model


def vocabulary():
    return models().empty_tables().vocabulary


@pytest.mark.parametrize(
    ("make", "key", "row", "bad"),
    [(labels, LABEL_KEY, LABEL, BAD_IN_LABEL), (vocabulary, ENTRY_KEY, ENTRY, BAD_IN_ENTRY)],
)
def test_a_stray_record_changes_nothing_and_the_row_under_its_key_is_written_again(make, key, row, bad):
    table, good = make(), Change(key, orjson.dumps(row))
    wrong = [row | {name: value} for name, values in (BAD_ANYWHERE | bad).items() for value in values]
    wrong += [{name: row[name] for name in row if name != absent} for absent in row.keys() - {"replacement"}]
    strays = [Change(key, value) for value in (*NO_ROWS, *map(orjson.dumps, wrong))]
    strays += [Change(other, good.value) for other in BAD_KEYS]
    offsets = range(10, 11 + len(strays))
    assert table.apply([good, *strays], offsets) == list(offsets[1:])
    assert table.revision == 10 and list(table.database.scan()) == [[good]] and table.repairs() == [good]
    assert table.apply([good], [99]) == [] and table.repairs() == []
    assert table.apply(strays[:1], [100]) == [100] and table.repairs() == [good] and table.revision == 99


def test_a_row_may_end_in_white_space_and_come_from_a_record_with_no_time():
    table = labels()
    rows = [orjson.dumps(LABEL | {"origin": [offset, None]}) + b"\n" for offset in (5, 4)]
    assert table.apply([Change(LABEL_KEY, row) for row in rows]) == []
    assert table.learner.examples == 1 and table.database.is_whole()


def test_a_row_of_a_newer_format_stops_the_table_before_anything_is_applied():
    table = labels()
    with pytest.raises(StreamerError, match="format version 2"):
        table.apply([Change(LABEL_KEY, orjson.dumps(LABEL)), Change(b"any key", b'{"version":2}')])
    assert table.revision == table.learner.examples == 0


def test_the_tables_read_as_mappings_of_what_is_live():
    enricher = Enricher()
    enricher.learn([{"source": "shop", "id": n, "text": f"post {n}", "label": "Negative"} for n in "abc"])
    enricher.learn([{"source": "shop", "id": "b", "label": None}])
    enricher.update_vocabulary(["Zalando", "Gone", {"word": "amazn", "replacement": "Amazon"}])
    enricher.update_vocabulary([{"word": "gone", "remove": True}])
    labels, vocabulary = enricher.tables
    assert {key: (label.text, label.label) for key, label in labels.items()} == {
        ("shop", "a"): ("post a", "negative"),
        ("shop", "c"): ("post c", "negative"),
    }
    assert {key: entry.replacement for key, entry in vocabulary.items()} == {"zalando": None, "amazn": "Amazon"}
    assert (len(labels), len(vocabulary)) == (2, 2) and ("shop", "b") not in labels and "gone" not in vocabulary
