"""Telling the user how much their sound examples take away, and which of them does it."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...base.grid import Grid
from ...base.job import Job
from ...base.messages import tr
from .likeness import NO_EXAMPLE
from .looks import Looks

LEAST_SHARE = 0.01  # of the length found; less changes no price


class Lookalikes(NamedTuple):
    """The length of the branches that would be cracks, in pixels of the view.

    `left_out_px` has, for each sound line, how much of that looks like it.
    """

    found_px: float
    left_out_px: np.ndarray

    @classmethod
    def of(cls, lengths_px: np.ndarray, like_sound: np.ndarray, sound: Looks) -> Lookalikes:
        """From each branch's length, and the index of the `sound` line that it is like."""
        is_like = like_sound != NO_EXAMPLE
        left_out_px = np.bincount(like_sound[is_like], lengths_px[is_like], len(sound))
        return cls(float(lengths_px.sum()), left_out_px)


def warn_of_lookalikes(squares: Collection[Lookalikes], sound: Looks, grid: Grid, job: Job) -> None:
    """Give the share that is left out in all squares, and where the chief example lies."""
    found_px = sum(square.found_px for square in squares)
    left_out_px = sum((square.left_out_px for square in squares), np.zeros(len(sound)))
    if left_out_px.sum() <= LEAST_SHARE * found_px:
        return
    x, y = grid.to_map(sound.middles[left_out_px.argmax()]).tolist()
    text = tr(
        "{share:.0%} of the lines found are left out, since they look like lines under examples "
        "of sound surface, above all at x = {x:.3f}, y = {y:.3f}. If that line is a crack, erase "
        "the example.",
        share=left_out_px.sum() / found_px,
        x=x,
        y=y,
    )
    job.warn(text)
