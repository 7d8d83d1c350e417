"""Training walls: generated or real masonry, with what hides and soils it, and their labels."""

from __future__ import annotations

import io
from pathlib import Path

import numpy as np
from bonds import KINDS, lay_bond
from drawing import blend, happens, log_uniform
from masonry import WARM, paint_masonry
from materials import COLUMNS, ROWS, SIDE, Materials, noise, ragged_noise, step
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter
from real_walls import GAP_REACH_PX, RealWalls

COURSE_RANGE_PX = (13, 46)  # what the network learns to see as masonry
TOO_FINE_RANGE_PX = (3.5, 5.5)  # and as none, so that a wall seen at a wrong scale has no stones


class Scenes:
    """Draws scenes: SIDE x SIDE x 7 bytes.

    The channels are red, green and blue; the gap between stones, which is the joint and a little
    more; the joint alone; masonry; and whether the gap and the joint are known.
    """

    def __init__(self, data: Path, random: Generator) -> None:
        self._random = random
        self._materials = Materials(data)
        self._real_walls = RealWalls(data)

    def draw(self) -> np.ndarray:
        """A new scene."""
        random = self._random
        course_px = log_uniform(random, *COURSE_RANGE_PX)
        if happens(random, 0.08):
            scene = _without_masonry(self._materials.no_masonry(random))
        elif happens(random, 0.015):
            fine = self._generate(log_uniform(random, *TOO_FINE_RANGE_PX))
            scene = _without_masonry(fine[..., :3])
        else:
            scene = self._draw_wall(course_px)
        image = scene[..., :3]
        if happens(random, 0.7):
            image = _weather(random, image, course_px)
        labels = (scene[..., 3:] * 255).round().astype(np.uint8)
        return np.dstack([_photograph(random, image), labels])

    def _draw_wall(self, course_px: float) -> np.ndarray:
        random = self._random
        if happens(random, 0.42):
            scene = self._real_walls.draw(random, course_px)
        else:
            scene = self._generate(course_px)
        if happens(random, 0.1):  # dressings of another masonry, beyond a joint
            inside_px = _inside_rectangle(random)
            scene = blend(scene, self._generate(random.uniform(20, 64)), step(inside_px))
            joint = step(0.6 - np.abs(inside_px))
            scene[..., :3] *= 1 + joint[..., None] * random.uniform(-0.4, 0.2)
            scene[..., 3] = np.maximum(scene[..., 3], step(GAP_REACH_PX - np.abs(inside_px)))
            scene[..., 4] = np.maximum(scene[..., 4], joint)
        if happens(random, 0.3):
            scene = self._cover_part(scene, course_px)
        return scene

    def _generate(self, course_px: float) -> np.ndarray:
        kind = self._random.choice(KINDS, p=(0.42, 0.28, 0.3))
        bond = lay_bond(self._random, kind, course_px)
        image = paint_masonry(self._random, bond, self._materials)
        gap = step(GAP_REACH_PX - bond.depth_px)
        joint = np.clip(0.5 - bond.depth_px, 0, min(bond.joint_px + bond.joint_px**4, 1))
        everywhere = np.ones_like(gap)
        return np.dstack([image, gap, joint, everywhere, everywhere]).astype(np.float32)

    def _cover_part(self, scene: np.ndarray, course_px: float) -> np.ndarray:
        """The wall with a window, a panel or the remains of plaster on it."""
        random = self._random
        inside_px = _inside_rectangle(random)
        if happens(random, 0.35):
            image = _draw_opening(random, inside_px, course_px, self._materials)
        elif happens(random, 0.5):
            image = self._materials.no_masonry(random)
        else:
            inside_px = 25 * (noise(random, 110) - 0.3) + 3 * ragged_noise(random, 16)
            colour = scene[..., :3].mean((0, 1)) * np.exp(random.normal(0.1, 0.2))
            colour *= np.exp(WARM * random.normal(0, 0.08))
            image = colour * np.exp(self._materials.grain(random) * log_uniform(random, 0.01, 0.12))
        scene = blend(scene, _without_masonry(image), step(inside_px))
        scene[..., 3] = np.maximum(scene[..., 3], step(GAP_REACH_PX - np.abs(inside_px)))
        return scene


def _without_masonry(image: np.ndarray) -> np.ndarray:
    labels = np.broadcast_to([0, 0, 0, 1], (SIDE, SIDE, 4))
    return np.dstack([image, labels]).astype(np.float32)


def _inside_rectangle(random: Generator) -> np.ndarray:
    """How far each pixel lies inside a large random rectangle; negative outside it."""
    row, column = random.uniform(0, SIDE, 2)
    half_height, half_width = random.uniform(22, 80, 2)
    return np.minimum(half_height - np.abs(ROWS - row), half_width - np.abs(COLUMNS - column))


def _draw_opening(
    random: Generator, inside_px: np.ndarray, course_px: float, materials: Materials
) -> np.ndarray:
    """A window with panes, a door of planks or panels, or a shutter."""
    wood = np.exp(WARM * random.uniform(-0.1, 0.4) + random.normal(0, 0.1, 3))
    wood *= random.uniform(0.15, 0.85)
    if happens(random, 0.7):
        pane = np.exp(WARM * random.uniform(-0.3, 0.05)) * log_uniform(random, 0.04, 0.55)
        reflection = np.log(materials.no_masonry(random) + 0.1) + 0.7
        image = pane * np.exp(reflection * random.uniform(0, 0.6))
    else:
        grain = noise(random, 40, 2) * random.uniform(0, 0.12)
        image = wood * np.exp(grain[..., None] + random.normal(0, 0.3))
    bar_px = random.uniform(0.7, 4)
    cover = step(random.uniform(1, 7) - inside_px)
    for places in (ROWS, COLUMNS):
        if happens(random, 0.85):
            spacing = course_px * log_uniform(random, 0.4, 2.2) + 2 * bar_px
            from_bar = np.abs((places + random.uniform(0, spacing)) % spacing - spacing / 2)
            cover = np.maximum(cover, step(bar_px / 2 - from_bar))
    return blend(image, wood, cover)


def _weather(random: Generator, image: np.ndarray, course_px: float) -> np.ndarray:
    """The image with stains, runs, holes, cracks and shadows, none of which is a joint."""
    strength = min(4 * float(image[..., 1].std()) + 0.05, 0.9)
    for _ in range(random.integers(3)):  # crusts, growth and salts
        blotches = ragged_noise(random, course_px * log_uniform(random, 0.3, 4))
        cover = np.clip((blotches - random.uniform(0.3, 1.8)) * log_uniform(random, 0.5, 6), 0, 1)
        colour = np.exp(strength * (random.normal(-0.3, 0.6) + random.normal(0, 0.15, 3)))
        if happens(random, 0.3):
            image = blend(image, image.mean((0, 1)) * colour, cover * random.uniform(0.4, 0.9))
        else:
            image = blend(image, image * colour, cover)
    if happens(random, 0.15):  # thick moss or crust, through which the joints hardly show
        blotches = ragged_noise(random, course_px * random.uniform(1, 4))
        cover = np.clip(
            5 * (blotches - random.uniform(0.6, 1.5)), 0, min(random.uniform(0.6, 1.2), 1)
        )
        colour = np.array([0.3, 0.38, 0.16]) if happens(random, 0.6) else np.full(3, 0.2)
        colour = colour * np.exp(random.normal(0, 0.3) + random.normal(0, 0.08, 3))
        image = blend(image, colour * np.exp(0.12 * noise(random, 2))[..., None], cover)
    if happens(random, 0.25):  # runs of water
        runs = np.maximum(noise(random, 70, random.uniform(2, 10)) + noise(random, 80) - 0.7, 0)
        image = image * np.exp(runs * strength * random.uniform(-0.5, 0.2))[..., None]
    if happens(random, 0.4):  # holes and spots
        spots = np.clip(2 * (noise(random, random.uniform(2, 6)) - random.uniform(1.7, 2.6)), 0, 1)
        image = image * np.exp(spots * random.uniform(-0.9, 0.3))[..., None]
    for _ in range(random.choice([0, 0, 1, 2, 3])):
        image = image * (1 - _draw_crack(random) * random.uniform(0.3, 0.9))[..., None]
    if happens(random, 0.4):
        angle = np.pi * (random.uniform(0, 2) if happens(random, 0.5) else random.integers(4) / 2)
        beyond_px = (ROWS - SIDE / 2) * np.cos(angle) + (COLUMNS - SIDE / 2) * np.sin(angle)
        beyond_px += random.uniform(-60, 60) + noise(random, 30) * log_uniform(random, 0.02, 30)
        shadow = step(beyond_px / log_uniform(random, 0.7, 10))
        image = blend(image, image * np.exp(-0.08 * WARM) * random.uniform(0.3, 0.8), shadow)
    return image


def _draw_crack(random: Generator) -> np.ndarray:
    """The cover of a wandering line."""
    heading = random.uniform(0, np.pi) if happens(random, 0.5) else random.normal(np.pi / 2, 0.2)
    kinks = random.normal(0, random.uniform(0.25, 0.6), 50)
    angles = heading + kinks + random.normal(0, 0.06, 50).cumsum()
    points = 3 * np.column_stack([np.cos(angles), np.sin(angles)]).cumsum(0)
    points += random.uniform(0, SIDE, 2) - points[25]
    stencil = Image.new("L", (2 * SIDE, 2 * SIDE))
    ImageDraw.Draw(stencil).line((2 * points).ravel().tolist(), 255, int(random.integers(1, 4)))
    return np.asarray(stencil.reduce(2), np.float32) / 255


def _photograph(random: Generator, image: np.ndarray) -> np.ndarray:
    """The image as bytes, in uneven light, and perhaps blurred, sharpened or compressed."""
    light = 1 + noise(random, 100) * random.uniform(0, 0.08)
    light += noise(random, 1) * log_uniform(random, 0.001, 0.015)
    image = image * light[..., None]
    image /= max(float(np.quantile(image[::4, ::4], 0.9)), 1)
    photo = Image.fromarray((np.clip(image, 0, 1) * 255).round().astype(np.uint8))
    if happens(random, 0.35):
        photo = photo.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 0.9)))
    elif happens(random, 0.15):
        photo = photo.filter(ImageFilter.UnsharpMask(1, 80, 0))
    if happens(random, 0.25):
        file = io.BytesIO()
        photo.save(file, "JPEG", quality=int(random.integers(60, 96)))
        photo = Image.open(file)
    return np.asarray(photo)
