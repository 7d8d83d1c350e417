"""The masonry of the `-train` sets and of sample façades, with what is known of its labels."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from drawing import happens
from materials import SIDE, read_photo, read_photos, step
from numpy.random import Generator
from PIL import Image
from scipy import ndimage

from decaymap.core.sample import wall as sample_wall
from decaymap.core.sample.facade import generate_facade

GAP_REACH_PX = 1.0  # into each stone, so that the thinnest joint is a gap of two pixels
# Those of walls-train whose stones have no labels, with the number of their courses. The three
# that are also in stones-test are left out.
UNLABELLED_COURSES = {
    "concrete_brick_wall_001": 9,
    "large_sandstone_blocks_01": 5,
    "mossy_brick": 15,
    "random_bricks_thick": 14,
    "rustic_stone_wall_02": 26,
    "sandstone_blocks_08": 5,
    "whitewashed_brick": 28,
    "worn_brick_wall": 22,
    "yellow_bricks": 12,
}
SAMPLE_SEEDS = range(1001, 1007)  # no test or figure uses these façades
UNLABELLED_SHARE = 0.2  # of the real walls that are drawn
GOOD_WEIGHT = 3  # how much more often a wall with good labels is drawn than one with rough ones


@dataclass(frozen=True)
class RealWall:
    """A photo that repeats at its edges, and how far inside a stone each of its pixels lies."""

    photo: Image.Image
    depth_px: Image.Image | None
    course_px: float
    masonry: Image.Image | None = None  # a mask, unless all of the photo is masonry


class RealWalls:
    """Draws squares of real walls, with the channels that `Scenes` describes."""

    def __init__(self, data: Path) -> None:
        self._labelled = []
        for path in sorted((data / "stones-train" / "images").iterdir()):
            wall = _read_labelled(path, data / "stones-train" / "masks" / f"{path.stem}.png")
            self._labelled += [wall] * (GOOD_WEIGHT if path.name.startswith("good") else 1)
        self._labelled += [_generate_sample(seed) for seed in SAMPLE_SEEDS] * 2
        self._unlabelled = []
        for name, courses in UNLABELLED_COURSES.items():
            (photo,) = read_photos(data, "walls-train", (name,))
            self._unlabelled.append(RealWall(photo, None, photo.height / courses))

    def draw(self, random: Generator, course_px: float) -> np.ndarray:
        """A square in new colours, in which a course is about so high."""
        walls = self._unlabelled if happens(random, UNLABELLED_SHARE) else self._labelled
        wall = walls[random.integers(len(walls))]
        reduction = wall.course_px / course_px
        stretch = random.uniform(0.8, 1.4)
        size = round(wall.photo.width / reduction * stretch), round(wall.photo.height / reduction)
        rows, columns = random.integers(1024, size=(2, 1)) + np.arange(SIDE)

        def cut(image: Image.Image) -> np.ndarray:
            reduced = np.asarray(image.resize(size, Image.Resampling.BOX), np.float32)
            return reduced.take(rows, 0, mode="wrap").take(columns, 1, mode="wrap")

        scene = np.zeros((SIDE, SIDE, 7), np.float32)
        scene[..., :3] = _recolour(random, cut(wall.photo) / 255)
        scene[..., 5] = 1 if wall.masonry is None else cut(wall.masonry) / 255
        if wall.depth_px is not None:
            depth_px = cut(wall.depth_px) / reduction
            scene[..., 3] = step(GAP_REACH_PX - depth_px)
            scene[..., 4] = step(-depth_px) if wall.masonry is None else 0.8 * step(0.5 - depth_px)
            scene[..., 6] = 1
        return scene


def _read_labelled(photo_path: Path, mask_path: Path) -> RealWall:
    numbers = np.asarray(Image.open(mask_path)).astype(int)
    is_face = (numbers > 0) & (ndimage.maximum_filter(numbers, 3) == numbers)
    is_face = ndimage.binary_fill_holes(is_face)
    depth_px = ndimage.distance_transform_edt(is_face) - ndimage.distance_transform_edt(~is_face)
    heights = [box[0].stop - box[0].start for box in ndimage.find_objects(numbers) if box]
    course_px = 1.2 * float(np.median(heights))  # a course is a stone and its joint
    return RealWall(read_photo(photo_path), Image.fromarray(depth_px.astype(np.float32)), course_px)


def _generate_sample(seed: int) -> RealWall:
    """A sample façade at half its size. Each of its joints is a line of two pixels."""
    bands = generate_facade(seed).photo[:3]
    photo = Image.fromarray(np.ascontiguousarray(bands.transpose(1, 2, 0))).reduce(2)
    numbers = np.zeros(sample_wall.SHAPE, int)
    for number, box in enumerate(sample_wall.lay_stones(np.random.default_rng(seed)).values(), 1):
        numbers[box.slices] = number
    numbers = numbers[::2, ::2]
    is_face = ndimage.maximum_filter(numbers, 3) == ndimage.minimum_filter(numbers, 3)
    depth_px = Image.fromarray(ndimage.distance_transform_edt(is_face).astype(np.float32) - 0.5)
    masonry = Image.fromarray(np.uint8(255) * (numbers > 0))
    return RealWall(photo, depth_px, sample_wall.COURSE_HEIGHT / 2, masonry)


def _recolour(random: Generator, image: np.ndarray) -> np.ndarray:
    """The same wall as if of another stone: with other tints, and more or less contrast."""
    colours = np.log(image + 0.03)
    mean = colours.mean((0, 1))
    brightness = (colours - mean).mean(2, keepdims=True)
    tints = colours - mean - brightness
    tints *= random.uniform(0.2, 1.4) * (-1 if happens(random, 0.25) else 1)
    brightness *= random.uniform(0.5, 1.4) * (-1 if happens(random, 0.12) else 1)
    tint = (mean - mean.mean()) * random.uniform(0, 1.3) + random.normal(0, 0.05, 3)
    return np.exp(brightness + tints + tint) * random.uniform(0.22, 0.7)
