from pathlib import Path

import numpy as np
import pytest

from streamer import model_folder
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
    (tmp_path / f".{MANIFEST}.partial").mkdir()
    with pytest.raises(ModelError, match="Cannot write"):
        save(tmp_path, 2)
    assert weights(tmp_path) == [1] * 4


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
