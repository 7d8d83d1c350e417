"""Classifying each pixel by its colour alone."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..raster.orthophoto import Tile

PixelRule = Callable[[np.ndarray, bool], np.ndarray]
"""From float32 bands x pixels, with white at 1, to codes and, if asked for, confidence."""

CHUNK = 32768  # pixels whose working arrays stay in the processor's cache


def colours_at(tile: Tile, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return Tile(tile.bands[:, rows, columns], tile.valid[rows, columns], tile.white).scaled()


class ColourClassifier:
    """Applies a rule to tiles. In 8-bit images each colour is worked out when first met, and looked up after that."""

    margin = 0

    def __init__(self, rule: PixelRule) -> None:
        self._rule = rule
        # By colour, with and without confidence. 0 is "not met yet", and pages that stay so take no memory.
        self._known = np.zeros(1 << 24, np.uint8), np.zeros(1 << 24, "<u2")

    def __call__(self, tile: Tile, with_confidence: bool) -> np.ndarray:
        if tile.bands.dtype != np.uint8 or len(tile.bands) > 3:
            return self._computed(tile, with_confidence).reshape(-1, *tile.valid.shape)
        bands, known = tile.bands.reshape(len(tile.bands), -1), self._known[with_confidence]
        colour = bands[0].astype(np.uint32)
        for band in bands[1:]:
            colour <<= 8
            colour |= band
        answers = known.take(colour, mode="wrap")
        layers = answers.view(np.uint8).reshape(len(answers), -1)
        if len(new := np.flatnonzero(answers == 0)):
            unmet = Tile(bands.take(new, axis=1), np.ones(len(new), bool), tile.white)
            layers[new] = self._computed(unmet, with_confidence).T
            known[colour[new]] = answers[new]  # threads may race here, but they write the same values
        return layers.T.reshape(-1, *tile.valid.shape)

    def _computed(self, tile: Tile, with_confidence: bool) -> np.ndarray:
        bands, valid = tile.bands.reshape(len(tile.bands), -1), tile.valid.ravel()
        chunks = (Tile(bands[:, n : n + CHUNK], valid[n : n + CHUNK], tile.white) for n in range(0, len(valid), CHUNK))
        return np.concatenate([self._rule(chunk.scaled(), with_confidence) for chunk in chunks], axis=1)
