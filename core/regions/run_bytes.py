"""Runs as bytes. Survey files hold them so, which makes this a part of their format."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .runs import Runs

RUN_TYPE = "<u4"  # a run is stored as its row, its first column and its length
RUN_BYTES = 12


def encode_runs(runs: Runs) -> bytes:
    """`RUN_BYTES` for each run."""
    return np.column_stack([runs.row, runs.column, runs.length]).astype(RUN_TYPE).tobytes()


def decode_runs(contents: Sequence[bytes], stride: int) -> Runs:
    """The runs, with value 1, that `encode_runs` has stored in these, in their order."""
    stored = np.frombuffer(b"".join(contents), RUN_TYPE).reshape(-1, 3)
    row, column, length = stored.T.astype(np.int64)
    start = row * stride + column
    return Runs(start, start + length, np.ones(len(start), np.uint8), stride)
