import random

import pytest

from harness import samples
from streamer import Enricher
from streamer.errors import StreamerError
from streamer.state.folder import DataFolder
from streamer.state.table import Change

FAR = 10**9


def opened(path, changelog="aa", end=FAR):
    enricher = Enricher()
    folder = DataFolder(path)
    enricher.tables.model.replace_with(folder.open(enricher.tables.model, changelog, end))
    return enricher, folder


def crash(enricher, folder):
    """Close with nothing more saved."""
    enricher.tables.model.database.close()
    folder._lock.close()


def saved(path, labels):
    enricher, folder = opened(path)
    enricher.learn(labels)
    folder.save_counts(enricher.tables.model)
    info = enricher.model_info()
    crash(enricher, folder)
    return info


def test_a_crash_leaves_the_last_commit_whatever_the_counts_are_of(tmp_path):
    saved(tmp_path, samples.labels(100))
    enricher, folder = opened(tmp_path)
    enricher.learn(samples.labels(100, 50))
    enricher.tables.model.database.commit()
    committed = enricher.model_info()
    enricher.learn(samples.labels(100, 500))
    crash(enricher, folder)
    assert opened(tmp_path)[0].model_info() == committed


@pytest.mark.parametrize(("changelog", "end"), [("bb", FAR), ("aa", 100)])
def test_a_folder_of_another_or_a_shorter_changelog_starts_empty(tmp_path, changelog, end):
    saved(tmp_path, samples.labels(100))
    assert opened(tmp_path, changelog, end)[0].model_info() == Enricher().model_info()
    assert len(list(tmp_path.glob("*.sqlite"))) == 1


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"junk" * 99, lambda data: data[: len(data) // 2], lambda data: data.replace(b"no7x", b"no8x")],
)
def test_damaged_rows_start_empty(tmp_path, damage):
    saved(tmp_path, samples.labels(300))
    (path,) = tmp_path.glob("*.sqlite")
    path.write_bytes(damage(path.read_bytes()))
    assert opened(tmp_path)[0].model_info() == Enricher().model_info()


def test_damaged_counts_are_summed_again(tmp_path):
    info = saved(tmp_path, samples.labels(100))
    next(tmp_path.glob("counts/*.npz")).write_bytes(b"junk")
    assert opened(tmp_path)[0].model_info() == info


def test_no_retracted_text_stays_in_the_folder(tmp_path):
    enricher, _ = opened(tmp_path)
    chance, labels = random.Random(0), samples.labels(6000)
    enricher.learn(labels)
    for _ in range(6):
        enricher.learn([x | {"note": "a" * chance.randrange(300)} for x in chance.sample(labels, 2000)])
        enricher.learn([x | {"label": None} for x in chance.sample(labels, 1000)])
        enricher.tables.model.database.commit()
    enricher.learn([label | {"label": None} for label in labels[::2]])
    enricher.tables.model.database.commit()
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir() if path.is_file())
    assert b" no1x" in stored or b" no3x" in stored
    assert [label["id"] for label in labels[::2] if f" no{label['id']}x".encode() in stored] == []


def test_repeats_do_not_grow_the_folder(tmp_path):
    enricher, _ = opened(tmp_path)
    sizes = []
    for _ in range(4):
        enricher.learn(samples.labels(2000))
        enricher.tables.model.database.commit()
        sizes.append(next(tmp_path.glob("*.sqlite")).stat().st_size)
    assert sizes[-1] == sizes[1] < 1.2 * sizes[0]


def test_rows_of_format_version_1_still_read():
    enricher, other = Enricher(), Enricher()
    row = b'{"version":1,"origin":[4,9],"label":"negative","text":"Bad servce","corrected_text":"Bad service"}'
    enricher.tables.model.apply([Change(b'["shop","7"]', row)])
    enricher.tables.vocabulary.apply(
        [Change(b'"amazn"', b'{"version":1,"origin":[0,9],"word":"amazn","replacement":"Amazon"}')]
    )
    other.learn([{"text": "Bad servce", "label": "negative"}])
    assert enricher.model_info()["checksum"] == other.model_info()["checksum"]
    assert enricher.enrich(["amazn"])[0]["corrected_text"] == "Amazon"
    with pytest.raises(StreamerError, match="format version 2"):
        enricher.tables.model.apply([Change(b'["shop","8"]', b'{"version":2}')])
