"""This module reads the public data sets, from the folder that the recipes and the benchmarks are given."""

import gzip
from pathlib import Path
from typing import Any

import orjson


def path_of(data: Path, name: str, kind: str = "sentiment") -> Path:
    """Return the file of a data set."""
    return data / kind / f"{name}.jsonl.gz"


def rows(data: Path, name: str, kind: str = "sentiment") -> list[dict[str, Any]]:
    """Read all the records of a data set."""
    with gzip.open(path_of(data, name, kind)) as lines:
        return [orjson.loads(line) for line in lines]
