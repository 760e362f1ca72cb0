"""A model on disk: `manifest.json`, which holds the format version and settings, and the file of arrays it names."""

import hashlib
import io
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from streamer.errors import StreamerError
from streamer.packing import side_by_side

MANIFEST = "manifest.json"


class ModelError(StreamerError):
    """A model folder is missing, damaged, of another kind or from a later release."""


class StoredModel(NamedTuple):
    settings: dict[str, Any]
    arrays: dict[str, np.ndarray]
    digest: str
    """Identifies the settings and the arrays together."""


def shipped(kind: str) -> Path:
    """The folder of a model that comes with streamer: inside the installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    return (package if (package / "models").is_dir() else package.parent) / "models" / kind


def save(folder: Path, kind: str, version: int, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    """Write a model, replacing the folder's earlier one. After a crash the folder holds one or the other, whole."""
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    digest = _digest(settings, packed.getbuffer())
    manifest = {"kind": kind, "format_version": version, "sha256": digest, "settings": settings}
    current = _arrays_path(folder, digest)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _replace(current, packed.getbuffer())
        _replace(folder / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")
        for earlier in set(folder.glob(f"arrays-{'[0-9a-f]' * 12}.npz")) - {current}:
            earlier.unlink()
    except OSError as error:
        raise ModelError(f"Cannot write the model to {folder}: {error.strerror}.") from error


def load(folder: Path, kind: str, version: int) -> StoredModel:
    """Read and verify a model. Raises ModelError, naming the cause, unless it is whole."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["kind"] != kind:
            raise ModelError(f"{folder} holds a {manifest['kind']!r} model, not a {kind} model.")
        if manifest["format_version"] != version:
            raise ModelError(
                f"The model in {folder} has format version {manifest['format_version']!r}, and this release reads "
                f"version {version}. Upgrade streamer."
            )
        settings, digest = manifest["settings"], manifest["sha256"]
        path = _arrays_path(folder, digest)
        packed = path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read a {kind} model in {folder}: {error.filename}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"The model in {folder} is damaged: {MANIFEST} is not a model's manifest.") from error
    if _digest(settings, packed) != digest:
        raise ModelError(f"The model in {folder} is damaged: {path.name} and {MANIFEST} do not match their checksum.")
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        return StoredModel(settings, dict(zip(arrays, side_by_side(list(arrays.values())), strict=True)), digest)


def _digest(settings: Mapping[str, Any], packed: bytes | memoryview) -> str:
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    digest.update(packed)
    return digest.hexdigest()


def _arrays_path(folder: Path, digest: str) -> Path:
    return folder / f"arrays-{digest[:12]}.npz"


def _replace(path: Path, content: bytes | memoryview) -> None:
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
