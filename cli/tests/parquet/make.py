"""Writes the Parquet files here, which hold the rows of TRUTH and SCORES in ../command/support.rs."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

NAMES = ["cat", "dog", "owl"]
IDS = [2**60 + row for row in range(4)]
TRUTH = np.array([[1, 0, 1], [0, 1, 0], [1, 1, 0], [0, 0, 1]])
SCORES = np.array([[6, 4, 2], [1, 7, 3], [2, 5, 4], [4, 1, 3]]) / 8


def write(name: str, columns: dict[str, object], compression: str, step: int = 1) -> None:
    table = pa.table({"id": IDS, **columns})[::step]
    path = Path(__file__).with_name(f"{name}.parquet")
    options = {"store_schema": False, "write_statistics": False, "row_group_size": 3}
    pq.write_table(table, path, compression=compression, **options)


def wide(cells: np.ndarray, types: list[str]) -> dict[str, object]:
    return {name: cells[:, at].astype(types[at]) for at, name in enumerate(NAMES)}


tags = [[name for name, bit in zip(NAMES, row, strict=True) if bit] for row in TRUTH]
pairs = [
    [{"label": n, "score": s} for n, s in zip(NAMES, row, strict=True)][::-1] for row in SCORES
]
decimals = [Decimal(score) for score in SCORES[:, 2]]
write("truth-wide", wide(TRUTH, ["bool", "uint8", "int64"]), "none")
write("truth-names", {"labels": tags}, "snappy")
write("truth-indices", {"labels": [np.flatnonzero(row) for row in TRUTH]}, "gzip")
write("scores-wide", {**wide(SCORES, ["f2", "f4", "f8"]), "owl": decimals}, "zstd", step=-1)
write("scores-lists", {"scores": list(SCORES.astype("f4"))}, "lz4")
write("scores-pairs", {"output": pairs}, "snappy")
write("scores-tenths", wide(np.full((4, 3), 0.7), ["f4"] * 3), "none")
