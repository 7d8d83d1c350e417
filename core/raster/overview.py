"""A whole photo in small, for what is estimated once and for pictures in reports."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..errors import UnusableInput
from ..filters import block_sums
from ..job import Job, Window
from .orthophoto import Orthophoto


@dataclass(frozen=True)
class Overview:
    """The mean colour, from 0 to 1, of the imaged pixels in each square of `factor` pixels."""

    rgb: np.ndarray
    valid: np.ndarray
    factor: int

    @classmethod
    def of(cls, photo: Orthophoto, most_pixels: int, job: Job) -> Overview:
        rows, columns = photo.grid.shape
        factor = 1
        while rows * columns > most_pixels * factor**2:
            factor *= 2

        def reduce(window: Window) -> np.ndarray:
            tile = photo.read(window.aligned(factor))
            whole = tile.valid.all()
            colours = tile.bands[: photo.bands.colours]
            sums = block_sums(colours if whole else np.where(tile.valid, colours, 0), factor)
            counts = np.full_like(sums[0], factor**2) if whole else block_sums(tile.valid, factor)
            return np.vstack([np.broadcast_to(sums / np.maximum(counts, 1), (3, *counts.shape)), counts[None]])

        small = np.empty((4, -(-rows // factor), -(-columns // factor)), np.float32)
        for window, part in replace(job, tile_size=-(-job.tile_size // factor) * factor).tiles(reduce, (rows, columns)):
            small[(..., *Window(*(edge // factor for edge in window.aligned(factor))).slices)] = part
        if not small[3].any():
            raise UnusableInput(f"“{photo.name}” is empty: every pixel is transparent, nodata or fill.")
        return cls(np.clip(small[:3] / np.float32(photo.white), 0, 1), small[3] > 0, factor)

    def picture(self) -> np.ndarray:
        """8-bit RGB on white."""
        return np.where(self.valid, np.clip(self.rgb, 0, 1) * 255 + 0.5, 255).astype(np.uint8)
