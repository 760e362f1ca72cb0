"""Reads the public data sets that the recipes and the benchmarks are given a folder of."""

import gzip
from pathlib import Path
from typing import Any

import orjson


def path_of(data: Path, name: str, kind: str = "sentiment") -> Path:
    return data / kind / f"{name}.jsonl.gz"


def rows(data: Path, name: str, kind: str = "sentiment") -> list[dict[str, Any]]:
    with gzip.open(path_of(data, name, kind)) as lines:
        return [orjson.loads(line) for line in lines]
