"""What the generated training images are drawn with.

An image is SIDE x SIDE x RGB, from 0 to 1. A cover is SIDE x SIDE: the share of each pixel that
a shape covers. The ranges of random numbers in these scripts were set by eye, to span what
photos of walls show.
"""

from __future__ import annotations

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

SIDE = 160  # pixels
OVERSAMPLING = 3  # shapes are drawn this many times larger, then averaged


def log_uniform(random: Generator, low: float, high: float) -> float:
    """A number between the two whose logarithm is uniform."""
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def happens(random: Generator, chance: float) -> bool:
    """True, with the given chance from 0 to 1."""
    return bool(random.random() < chance)


def noise(random: Generator, grain_px: float) -> np.ndarray:
    """A smooth random field, SIDE x SIDE, around 0 and with a deviation near 1."""
    cells = max(2, round(SIDE / grain_px))
    coarse = Image.fromarray(random.standard_normal((cells, cells), np.float32))
    return np.asarray(coarse.resize((SIDE, SIDE), Image.Resampling.BICUBIC))


def blend(image: np.ndarray, colour: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """The image with a colour, or another image, laid over it."""
    return image + (colour - image) * cover[..., None]


def busyness(image: np.ndarray) -> float:
    """How much the brightness changes within a few pixels, as a share of its mean."""
    return np.abs(np.diff(image[::3, ::3, 1])).mean() / (image[..., 1].mean() + 0.01)


def rotation(angle: float) -> np.ndarray:
    """The 2 x 2 matrix that turns rows of (x, y) by an angle in radians."""
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def mostly_level(random: Generator) -> np.ndarray:
    """A rotation that is usually slight, as for things that are built level."""
    return rotation(random.normal(0, 0.02) if happens(random, 0.8) else random.uniform(0, np.pi))


def plaster(random: Generator) -> np.ndarray:
    """An image of anything from flat plaster to coarse aggregate."""
    grain = sum(
        noise(random, size) * log_uniform(random, 0.004, 0.16) for size in (1, 2, 4, 10, 40)
    )
    if happens(random, 0.25):
        grain = grain * 0.15
    elif happens(random, 0.5):
        pebbles = np.clip(noise(random, log_uniform(random, 2, 9)) - 0.8, 0, 0.5)
        grain = grain + pebbles * random.uniform(-1.2, 1.2)
    warmth = np.array([1, 0, -1.3]) * random.uniform(-0.05, 0.22)
    colour = np.exp(warmth + random.normal(0, 0.02, 3)) * random.uniform(0.3, 0.85)
    return (np.exp(grain)[..., None] * colour).astype(np.float32)


class Stencil:
    """Shapes, given in pixels as (x, y), that are turned into a cover."""

    def __init__(self) -> None:
        self.image = Image.new("L", (SIDE * OVERSAMPLING, SIDE * OVERSAMPLING))
        self.pen = ImageDraw.Draw(self.image)

    def line(self, points: np.ndarray, width_px: float) -> None:
        """Draw a line of one width."""
        width = max(1, round(width_px * OVERSAMPLING))
        self.pen.line((points * OVERSAMPLING).ravel().tolist(), 255, width)

    def swelling_line(self, points: np.ndarray, widths_px: np.ndarray) -> None:
        """Draw a line with a width for each point."""
        in_view = (np.abs(points[:-1] - SIDE / 2) < SIDE / 2 + 20).all(1)
        for index in np.flatnonzero(in_view):
            self.line(points[index : index + 2], widths_px[index])
            if widths_px[index] > 2.5:
                self.disc(points[index], widths_px[index] - 0.5)

    def disc(self, centre: np.ndarray, width_px: float) -> None:
        """Draw a filled circle."""
        corners = np.array([centre - width_px / 2, centre + width_px / 2])
        self.pen.ellipse((corners * OVERSAMPLING).ravel().tolist(), 255)

    def polygon(self, ring: np.ndarray, shade: int) -> None:
        """Fill a polygon with a shade from 0 to 255."""
        self.pen.polygon((ring * OVERSAMPLING).ravel().tolist(), shade)

    def cover(self) -> np.ndarray:
        """The share of each pixel that has been drawn on."""
        return np.asarray(self.image.reduce(OVERSAMPLING), np.float32) / 255
