"""The photos and random fields of which training walls are made. Only `-train` sets are read.

An image is rows x columns x RGB. Lengths are in pixels, as the network sees them. The ranges of
random numbers in these scripts were set by eye, to span what photos of walls show.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
from drawing import happens, log_uniform
from numpy.random import Generator
from PIL import Image

SIDE = 192  # of a training wall
ROWS, COLUMNS = np.indices((SIDE, SIDE), np.float32)
GRAIN_SIDE = 256  # of a sample of a material's grain

# Those of walls-train that show no joints.
PLASTERS = (
    "grey_plaster_02",
    "medieval_wall_01",
    "plastered_stone_wall",
    "plastered_wall",
    "rough_plaster_broken",
    "sandstone_cracks",
    "white_plaster_rough_01",
    "white_plaster_rough_02",
    "white_rough_plaster",
    "yellow_plaster",
)
CLADDINGS = ("concrete_diff", "exterior_wall_cladding")
GROUNDS = ("Ground037", "Rock053", "coast_sand_rocks_02", "forrest_ground_01")
# Those of carvings-train that show carving, bronze, windows and doors, and hardly any masonry.
NOT_MASONRY = (
    "albi",
    "carved",
    "humus-lancellotti",
    "humus-tallinn-10",
    "humus-tallinn-11",
    "humus-tallinn-12",
    "humus-tallinn-13",
    "patina-artic",
    "polyhaven-leadenhall",
    "polyhaven-palermo",
    "polyhaven-urban_alley",
    "qufu",
    "wiesbaden",
)


def read_photo(path: Path) -> Image.Image:
    """A photo as RGB, at most 1024 pixels long."""
    photo = Image.open(path)
    photo.draft("RGB", (1024, 1024))
    photo = photo.convert("RGB")
    photo.thumbnail((1024, 1024))
    return photo


def read_photos(data: Path, name: str, prefixes: tuple[str, ...] = ("",)) -> list[Image.Image]:
    """The photos of a set whose file names start with one of the prefixes."""
    paths = sorted((data / name / "images").iterdir())
    return [read_photo(path) for path in paths if path.name.startswith(prefixes)]


def noise(random: Generator, height_px: float, width_px: float | None = None) -> np.ndarray:
    """A smooth random field with blotches of this size, around 0 and with a deviation near 1."""
    shape = [max(2, round(SIDE / size)) for size in (height_px, width_px or height_px)]
    coarse = Image.fromarray(random.standard_normal(shape, np.float32))
    return np.asarray(coarse.resize((SIDE, SIDE), Image.Resampling.BICUBIC))


def ragged_noise(random: Generator, size_px: float) -> np.ndarray:
    """As `noise`, but with a broken edge to the blotches."""
    finer = noise(random, max(size_px / 3, 1.5)) + 0.6 * noise(random, max(size_px / 9, 1))
    return noise(random, size_px) + random.uniform(0.1, 0.6) * finer


def step(distance_px: np.ndarray) -> np.ndarray:
    """The share of each pixel that lies on the positive side of an edge."""
    return np.clip(distance_px + 0.5, 0, 1)


def crop(random: Generator, photo: Image.Image, reduction: float) -> np.ndarray:
    """A random square of a photo, from 0 to 1, reduced by this factor if the photo is as large."""
    span = min(SIDE * reduction, *photo.size)
    left, top = random.random(2) * (np.array(photo.size) - span)
    box = (left, top, left + span, top + span)
    square = photo.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box)
    return np.asarray(square, np.float32) / 255


class Materials:
    """Photos that show no masonry, and the grain of those that show a plain surface."""

    def __init__(self, data: Path) -> None:
        self.plasters = read_photos(data, "walls-train", PLASTERS)
        self.paintings = read_photos(data, "paintings-train")
        self.others = read_photos(data, "carvings-train", NOT_MASONRY)
        self.others += read_photos(data, "walls-train", CLADDINGS)
        plain = self.plasters + read_photos(data, "growth-train", GROUNDS)
        self._grains = [_grain(photo, reduction) for photo in plain for reduction in (1, 2, 4)]

    def grain(self, random: Generator, shifts: np.ndarray | int = 0) -> np.ndarray:
        """An image of a material's variation in log colour, with a deviation near 1.

        Pixels with different `shifts`, which are whole numbers, show different parts of it.
        """
        sample = self._grains[random.integers(len(self._grains))]
        rows, columns = (ROWS, COLUMNS) if happens(random, 0.5) else (COLUMNS, ROWS)
        top, left = random.integers(GRAIN_SIDE, size=2)
        rows = (rows.astype(int) + top + 37 * shifts) % (2 * GRAIN_SIDE)
        columns = (columns.astype(int) + left + 91 * shifts) % (2 * GRAIN_SIDE)
        grain = sample.reshape(-1, 3).take(rows * 2 * GRAIN_SIDE + columns, axis=0)
        speckle = noise(random, log_uniform(random, 1, 3)) * log_uniform(random, 0.1, 1)
        return (grain + speckle[..., None]) * float(random.choice([-1, 1]))

    def no_masonry(self, random: Generator) -> np.ndarray:
        """An image of plaster, a painting, carving or a street, from 0 to 1."""
        photos = (self.plasters, self.paintings, self.others)[random.integers(3)]
        return crop(random, photos[random.integers(len(photos))], log_uniform(random, 0.6, 5))


def _grain(photo: Image.Image, reduction: int) -> np.ndarray:
    """A square of the photo's log colours, standardised, and mirrored so that it repeats."""
    span = min(GRAIN_SIDE * reduction, *photo.size)
    square = photo.resize((GRAIN_SIDE, GRAIN_SIDE), Image.Resampling.BOX, (0, 0, span, span))
    grain = np.log(np.asarray(square, np.float32) + 10)
    grain -= grain.mean((0, 1))
    grain /= grain.std()
    return np.pad(grain, ((0, GRAIN_SIDE), (0, GRAIN_SIDE), (0, 0)), "symmetric")
