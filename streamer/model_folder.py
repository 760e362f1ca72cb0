"""A model folder holds `manifest.json`, with the format version and the settings, and the files of arrays it names.

A model of one part has one file, under a checksum that also covers the settings. A model of several parts has a file
and a checksum for each, so that changing one part or a setting leaves the other files alone.
"""

import hashlib
import io
import json
import math
import struct
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from streamer.atomic import replacing
from streamer.compiled.packing import side_by_side
from streamer.errors import StreamerError

MANIFEST = "manifest.json"
_ONLY_PART = "arrays"
_ZIP_HEADER = struct.Struct("<26xHH")
"""What precedes a member of a zip file. It ends in the lengths of the two fields that come before the data."""

Arrays = Mapping[str, np.ndarray]


class ModelError(StreamerError):
    """A model folder is missing, damaged, of another kind or from a later release."""


class StoredModel(NamedTuple):
    """A stored model is the content of a folder that has one file of arrays."""

    settings: dict[str, Any]
    arrays: dict[str, np.ndarray]
    digest: str
    """Identifies the settings and the arrays together."""


class StoredParts(NamedTuple):
    """Stored parts are the content of a folder that has a file of arrays for each part."""

    settings: dict[str, Any]
    parts: dict[str, dict[str, np.ndarray]]
    digest: str
    """Identifies the settings and all the parts together."""


def shipped(kind: str) -> Path:
    """Return the folder of a model that comes with streamer: in the installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    return (package if (package / "models").is_dir() else package.parent) / "models" / kind


def save(folder: Path, kind: str, version: int, settings: Mapping[str, Any], arrays: Arrays) -> None:
    """Write a model, replacing the folder's earlier one. After a crash the folder holds one or the other, whole."""
    packed = _pack(arrays)
    digest = _digest(settings, packed)
    manifest = {"kind": kind, "format_version": version, "sha256": digest, "settings": settings}
    _write(folder, manifest, {_ONLY_PART: digest}, {_ONLY_PART: packed})


def save_parts(folder: Path, kind: str, version: int, settings: Mapping[str, Any], parts: Mapping[str, Arrays]) -> None:
    """Write a model of several parts, as `save` does. A part that has not changed keeps its file's name and bytes."""
    packed = {part: _pack(arrays) for part, arrays in parts.items()}
    digests = {part: _digest(None, content) for part, content in packed.items()}
    _write(folder, {"kind": kind, "format_version": version, "parts": digests, "settings": settings}, digests, packed)


def load(folder: Path, kind: str, version: int) -> StoredModel:
    """Read and verify a model. Raises ModelError, naming the cause, unless it is whole."""
    with _manifest(folder, kind, version) as manifest:
        settings, digest = manifest["settings"], manifest["sha256"]
        arrays = _read(folder, _ONLY_PART, digest, settings)
    return StoredModel(settings, dict(zip(arrays, side_by_side(list(arrays.values())), strict=True)), digest)


def load_parts(folder: Path, kind: str, version: int) -> StoredParts:
    """Read and verify a model of several parts, as `load` does. All its arrays lie in one block."""
    with _manifest(folder, kind, version) as manifest:
        settings, digests = manifest["settings"], dict(manifest["parts"])
        parts = {part: _read(folder, part, digest) for part, digest in digests.items()}
    copies = iter(side_by_side([array for arrays in parts.values() for array in arrays.values()]))
    parts = {part: {name: next(copies) for name in arrays} for part, arrays in parts.items()}
    return StoredParts(settings, parts, _digest({"settings": settings, "parts": digests}, b""))


def _digest(settings: Mapping[str, Any] | None, packed: bytes | memoryview) -> str:
    digest = hashlib.sha256(b"" if settings is None else json.dumps(settings, sort_keys=True).encode())
    digest.update(packed)
    return digest.hexdigest()


def _path(folder: Path, part: str, digest: str) -> Path:
    return folder / f"{part}-{digest[:12]}.npz"


def _write(
    folder: Path, manifest: Mapping[str, Any], digests: Mapping[str, str], packed: Mapping[str, memoryview]
) -> None:
    """The manifest is replaced after the new files are written, and before the earlier ones are deleted."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for part, digest in digests.items():
            with replacing(_path(folder, part, digest)) as file:
                file.write(packed[part])
        with replacing(folder / MANIFEST) as file:
            file.write(json.dumps(manifest, indent=2).encode() + b"\n")
        for part, digest in digests.items():
            for earlier in set(folder.glob(f"{part}-{'[0-9a-f]' * 12}.npz")) - {_path(folder, part, digest)}:
                earlier.unlink()
    except OSError as error:
        raise ModelError(f"Cannot write the model to {folder}: {error.strerror}.") from error


@contextmanager
def _manifest(folder: Path, kind: str, version: int) -> Iterator[dict[str, Any]]:
    """Open the manifest of a model of this kind and version. An error in the block becomes a ModelError."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["kind"] != kind:
            raise ModelError(f"{folder} holds a {manifest['kind']!r} model, not a {kind} model.")
        if manifest["format_version"] != version:
            raise ModelError(
                f"The model in {folder} has format version {manifest['format_version']!r}, and this release reads "
                f"version {version}. Upgrade streamer."
            )
        yield manifest
    except OSError as error:
        raise ModelError(f"Cannot read a {kind} model in {folder}: {error.filename}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"The model in {folder} is damaged: {MANIFEST} is not a model's manifest.") from error


def _read(folder: Path, part: str, digest: str, settings: Mapping[str, Any] | None = None) -> dict[str, np.ndarray]:
    path = _path(folder, part, digest)
    packed = path.read_bytes()
    if _digest(settings, packed) != digest:
        raise ModelError(f"The model in {folder} is damaged: {path.name} and {MANIFEST} do not match their checksum.")
    return dict(_unpack(packed))


def _pack(arrays: Arrays) -> memoryview:
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    return packed.getbuffer()


def _unpack(packed: bytes) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the arrays that `_pack` wrote, as views. np.load would copy each, and check it a second time."""
    file = io.BytesIO(packed)
    for member in zipfile.ZipFile(file).infolist():
        file.seek(member.header_offset + _ZIP_HEADER.size + sum(_ZIP_HEADER.unpack_from(packed, member.header_offset)))
        np.lib.format.read_magic(file)
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(file)
        values = np.frombuffer(packed, dtype, math.prod(shape), file.tell())
        yield member.filename.removesuffix(".npy"), values.reshape(shape, order="F" if by_column else "C")
