import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamer.model_folder import MANIFEST, ModelError
from streamer.spelling import Corrector, Vocabulary, apply_edits
from streamer.training.spelling.evaluation import edits_by
from streamer.training.spelling.typos import KINDS, misspell
from tests.spelling.support import corrected, corrections, edits, shipped

PIECES = "servce Terible TEH dont its a my self alot comfor table amazn it’s i'm ' - … ... . @ # 😀 é \ud800 ß İ"
pieces = st.sampled_from([*PIECES.split(), " ", " ", "\n", "a" * 24, "ab" * 12]) | st.text(st.characters(), max_size=4)
texts = st.text() | st.lists(pieces).map("".join) | st.lists(pieces).map(" ".join)


def vocabulary():
    entries = Vocabulary()
    entries.force("amazn", "Amazon")
    entries.force("a my", "")
    entries.protect("teh dont")
    return entries


@given(texts, st.booleans())
def test_edits_describe_the_corrected_text(text, with_vocabulary):
    found = edits(text, vocabulary() if with_vocabulary else None)
    assert all(first["end_char"] <= second["start_char"] for first, second in pairwise(found))
    rebuilt = text
    for edit in reversed(found):
        assert text[edit["start_char"] : edit["end_char"]] == edit["original"] != edit["replacement"]
        assert 0 < edit["confidence"] <= 1
        rebuilt = rebuilt[: edit["start_char"]] + edit["replacement"] + rebuilt[edit["end_char"] :]
    assert apply_edits(text, found) == rebuilt


@given(st.lists(texts, max_size=6))
def test_a_text_does_not_depend_on_its_batch(batch):
    together = corrections(batch, vocabulary())
    for row, text in enumerate(batch):
        alone = corrections([text], vocabulary())
        assert [column[0] for column in alone[:2]] == [column[row] for column in together[:2]]
        assert alone.edits.get(0) == together.edits.get(row)


def test_threads_share_a_corrector():
    batches = [[f"The servce was terible {number}", "I dont want to loose it"] * 200 for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert [found.edits for found in pool.map(corrections, batches)] == [corrections(b).edits for b in batches]


def test_very_long_texts():
    assert edits("abc" * 20_000) == []
    assert corrected("the servce was terible. " * 3000) == "the service was terrible. " * 3000


def test_the_error_rate_follows_the_typos():
    words = (
        "the waiter brought our drinks quickly and every dish tasted fresh although the room was noisy " * 100
    ).split()
    random, rates = Random(0), []
    for share in (0, 0.01, 0.03, 0.1):
        typed = [misspell(w, random.choice(KINDS), random) if random.random() < share else w for w in words]
        found = corrections([" ".join(typed[start : start + 16]) for start in range(0, len(typed), 16)])
        rates.append(found.errors.sum() / found.words.sum())
    assert 0 == rates[0] < rates[1] < rates[2] < rates[3] < 0.11


def test_a_saved_model_is_the_same_model_and_takes_its_thresholds_from_the_manifest(tmp_path):
    def load_with(threshold):
        manifest = json.loads((tmp_path / MANIFEST).read_text())
        for styles in manifest["settings"]["thresholds"].values():
            styles |= {"careful": threshold, "casual": threshold}
        (tmp_path / MANIFEST).write_text(json.dumps(manifest))
        return Corrector.load(tmp_path)

    shipped().model.save(tmp_path)
    assert Corrector.load(tmp_path).digest == shipped().digest != load_with(1).digest
    assert edits_by(load_with(1))(["The servce was slow."]) == {}
    with pytest.raises(ModelError, match="careful spelling threshold for real_word"):
        load_with("high")


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ModelError, match=tmp_path.name):
        Corrector.load(tmp_path)
