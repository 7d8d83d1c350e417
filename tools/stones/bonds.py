"""How the stones of a generated wall are laid and shaped: ashlar, brick or coursed rubble."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from drawing import happens, log_uniform
from materials import COLUMNS, ROWS, SIDE, noise
from numpy.random import Generator

KINDS = ("ashlar", "brick", "rubble")
PLAN_SIDE = SIDE + 64  # stones are laid on a larger square, which is then bent and turned
BRICK_BONDS = ((1.0,), (1.0,), (1.0, 0.5), (0.5,), (1.0, 1.0, 0.5))  # lengths along a course


@dataclass(frozen=True)
class Bond:
    """For each pixel, the nearest stone's number and how far inside its face the pixel lies."""

    kind: str
    course_px: float
    numbers: np.ndarray
    depth_px: np.ndarray  # negative in the joints
    joint_px: float

    def for_each_stone(self, random: Generator, channels: int = 1) -> np.ndarray:
        """An image with standard normal values that are the same all over each stone."""
        values = random.standard_normal((self.numbers.max() + 1, channels), np.float32)
        return values.take(self.numbers, axis=0)


def lay_bond(random: Generator, kind: str, course_px: float) -> Bond:
    """A random bond of one of `KINDS`, whose courses are about so high."""
    boxes = np.array(_lay_boxes(random, kind, course_px), np.float32)
    plan = np.zeros((PLAN_SIDE, PLAN_SIDE), int)
    for number, (top, left, bottom, right) in enumerate(np.maximum(boxes, 0).round().astype(int)):
        plan[top:bottom, left:right] = number
    roughness = {"ashlar": (0.03, 0.4), "brick": (0.12, 1.1), "rubble": (0.5, 1.6)}[kind]
    roughness = log_uniform(random, *roughness)
    rows, columns = _bend(random, course_px, roughness)
    numbers = plan[rows.astype(int), columns.astype(int)]

    joint_share = {"ashlar": (0.008, 0.08), "brick": (0.07, 0.36), "rubble": (0.04, 0.32)}[kind]
    joint_px = course_px * log_uniform(random, *joint_share)
    insets = joint_px / 2 * np.exp(random.normal(0, 0.15 + 0.25 * roughness, boxes.shape))
    insets[:, 1::2] *= random.uniform(0.5, 1.2)  # upright joints are often the thinner
    faces = boxes.round() + insets * (1, 1, -1, -1)
    top, left, bottom, right = faces.astype(np.float32).T.take(numbers, axis=1)
    from_bed = np.minimum(rows - top, bottom - rows)
    from_end = np.minimum(columns - left, right - columns)

    corner = 4 * numbers + 2 * (2 * rows > top + bottom) + (2 * columns > left + right)
    radii = random.exponential(0.14 * roughness * course_px, (2, 4 * len(boxes))) + 0.01
    radii = np.minimum(radii, [[0.5 * course_px], [0.9 * course_px]]).astype(np.float32)
    high, long = radii.take(corner, axis=1)
    beyond = np.hypot(np.maximum(1 - from_bed / high, 0), np.maximum(1 - from_end / long, 0))
    rounded = np.where(beyond > 0, (1 - beyond) * np.minimum(high, long), course_px)
    is_corner = (from_bed < high) & (from_end < long)
    depth = np.minimum(np.minimum(from_bed, from_end), np.where(is_corner, rounded, course_px))

    chips = np.maximum(noise(random, max(course_px / 5, 2)) - random.uniform(0.3, 2), 0)
    depth -= chips * course_px * log_uniform(random, 0.005, 0.08)
    return Bond(kind, course_px, numbers, depth, joint_px)


def _lay_boxes(random: Generator, kind: str, course_px: float) -> list[tuple[float, ...]]:
    """The top, left, bottom and right of each stone, up to the middle of its joints."""
    unevenness = {"ashlar": 0.2, "brick": 0.03, "rubble": 0.4}[kind] * random.random()
    length_px = course_px * (random.uniform(2.4, 4.2) if kind == "brick" else random.uniform(1, 3))
    length_spread = random.uniform(0, 0.2) if kind == "brick" else random.uniform(0.1, 0.5)
    patterns = [BRICK_BONDS[n] for n in random.integers(len(BRICK_BONDS), size=2)]
    sneck_chance = {"ashlar": 0.03, "brick": 0, "rubble": 0.4}[kind] * random.random()
    boxes = []
    top = -random.uniform(0, course_px)
    while top < PLAN_SIDE:
        bottom = top + max(course_px * np.exp(random.normal(0, unevenness)), 3)
        patterns.reverse()
        left = -random.uniform(0, length_px)
        while left < PLAN_SIDE:
            share = patterns[0][len(boxes) % len(patterns[0])] if kind == "brick" else 1
            length = share * length_px * np.exp(random.normal(0, length_spread))
            right = left + max(length, 0.4 * course_px)
            if bottom - top > 16 and happens(random, sneck_chance):
                middle = top + (bottom - top) * random.uniform(0.35, 0.65)
                boxes += [(top, left, middle, right), (middle, left, bottom, right)]
            else:
                boxes.append((top, left, bottom, right))
            left = right
        top = bottom
    return boxes


def _bend(random: Generator, course_px: float, roughness: float) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, its row and column on the plan."""
    down = ROWS - SIDE / 2
    across = COLUMNS - SIDE / 2
    if happens(random, 0.05):  # the voussoirs of an arch
        radius = random.uniform(0.7, 2) * SIDE
        angle = np.arctan2(across, radius - down)
        across = radius - np.hypot(across, radius - down)
        down = angle * radius
    elif happens(random, 0.04):  # stones on end
        down, across = across, down
    tilt = random.normal(0, 0.015 if happens(random, 0.75) else 0.12)
    places = []
    for place in (down + tilt * across, across - tilt * down):
        for size, reach in ((3, 0.06), (0.9, 0.075), (0.25, 0.022)):
            bend_px = reach * roughness * course_px
            place = place + bend_px * noise(random, max(size * course_px, 2))
        places.append(np.clip(place + PLAN_SIDE / 2 + random.random(), 0, PLAN_SIDE - 1))
    return places[0], places[1]
