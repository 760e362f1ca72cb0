import os
from pathlib import Path

import numpy as np
import pytest

from streamer import model_folder
from streamer.atomic import replacing
from streamer.model_folder import MANIFEST, ModelError


def save(folder, value=1):
    model_folder.save(folder, "toy", 1, {"labels": ["a"]}, {"weights": np.full(4, value)})


def weights(folder):
    return model_folder.load(folder, "toy", 1).arrays["weights"].tolist()


def test_saving_again_replaces_the_model_and_keeps_other_files(tmp_path):
    (tmp_path / "arrays-of-mine.npz").touch()
    save(tmp_path)
    save(tmp_path, 2)
    assert weights(tmp_path) == [2] * 4
    assert len(list(tmp_path.iterdir())) == 3


def test_equal_models_have_equal_digests(tmp_path):
    for name, value in (("a", 1), ("b", 1), ("c", 2)):
        save(tmp_path / name, value)
    a, b, c = (model_folder.load(tmp_path / name, "toy", 1).digest for name in "abc")
    assert a == b != c


def test_a_save_that_fails_half_way_leaves_the_earlier_model(tmp_path):
    save(tmp_path)
    (tmp_path / f".{MANIFEST}.{os.getpid()}.partial").mkdir()
    with pytest.raises(ModelError, match="Cannot write"):
        save(tmp_path, 2)
    assert weights(tmp_path) == [1] * 4


def test_a_file_is_replaced_only_if_all_is_written(tmp_path):
    path = tmp_path / "notes"
    with replacing(path, "w", encoding="utf-8") as file:
        file.write("old")
    with pytest.raises(KeyboardInterrupt), replacing(path, "w") as file:
        file.write("new")
        raise KeyboardInterrupt
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_arrays_of_any_layout_come_back_equal_and_aligned(tmp_path):
    arrays = {
        "scalar": np.array(4),
        "empty": np.zeros((0, 3), np.int32),
        "by_column": np.arange(6.0).reshape(2, 3).T,
        "records": np.array([(1, 2.5)], [("count", "u1"), ("weight", "f4")]),
    }
    model_folder.save(tmp_path, "toy", 1, {}, arrays)
    loaded = model_folder.load(tmp_path, "toy", 1).arrays
    for name, array in arrays.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)
        assert loaded[name].flags.carray and (loaded[name].ctypes.data % 64 == 0 or not array.size)


def test_a_released_folder_of_one_part_opens_and_is_written_as_it_was(tmp_path):
    folder = model_folder.shipped("sentiment")
    stored = model_folder.load(folder, "sentiment", 1)
    model_folder.save(tmp_path, "sentiment", 1, stored.settings, stored.arrays)
    assert (tmp_path / MANIFEST).read_bytes() == (folder / MANIFEST).read_bytes()


def test_a_changed_part_or_setting_changes_the_digest_and_no_other_file(tmp_path):
    files, digests = [], set()
    for bias, threshold in ((1, 0.5), (2, 0.5), (2, 0.9)):
        parts = {"lexicon": {"weights": np.arange(3)}, "ranker": {"weights": np.full(2, bias)}}
        model_folder.save_parts(tmp_path, "toy", 1, {"threshold": threshold}, parts)
        stored = model_folder.load_parts(tmp_path, "toy", 1)
        assert [part["weights"].tolist() for part in stored.parts.values()] == [[0, 1, 2], [bias] * 2]
        files.append(sorted(tmp_path.glob("*.npz")))
        digests.add(stored.digest)
    assert [len(names) for names in files] == [2, 2, 2] and len(digests) == 3
    assert files[0][0] == files[1][0] and files[0][1] != files[1][1] and files[1] == files[2]
    files[2][1].write_bytes(b"PK")
    with pytest.raises(ModelError, match=r"ranker-.* checksum"):
        model_folder.load_parts(tmp_path, "toy", 1)


def edit(path: Path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / MANIFEST).unlink(), "manifest.json: No such file"),
        (lambda folder: (folder / MANIFEST).write_text("[1"), "not a model's manifest"),
        (lambda folder: next(folder.glob("*.npz")).write_bytes(b"PK"), "checksum"),
        (lambda folder: edit(folder / MANIFEST, '"a"', '"b"'), "checksum"),
        (lambda folder: edit(folder / MANIFEST, '"toy"', '"other"'), "holds a 'other' model"),
        (lambda folder: edit(folder / MANIFEST, 'version": 1', 'version": 2'), "format version 2"),
    ],
)
def test_damage_is_named(tmp_path, damage, cause):
    save(tmp_path)
    damage(tmp_path)
    with pytest.raises(ModelError, match=cause):
        weights(tmp_path)
