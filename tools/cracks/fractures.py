"""Generated cracks as they look in weathered stone, and the open joints that resemble them.

Those of `drawn_cracks` are even, dark strokes. From them alone, the network would learn that a line
with a lit lip, or one that pinches and fades, is a shadow.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from drawing import SIDE, blend, busyness, happens, log_uniform, noise
from numpy.random import Generator
from scipy import ndimage

STEP_PX = 0.7  # between the points of a path
LEAST_MASK_PX = 1.8  # however fine a crack is, its mask is about this wide
WARMER = np.array([0.8, -0.1, -1.1])  # what earth, rust or translucent marble does to each band
LEAST_VISIBLE_PX = 0.3  # a tip that is finer than this is no part of the mask


class Course(NamedTuple):
    """Points (x, y) along one or more cracks, with the direction, width and depth at each."""

    points: np.ndarray
    headings: np.ndarray
    widths_px: np.ndarray
    depths: np.ndarray  # 1 is the usual; less where dust has filled the crack


def add_fractures(
    random: Generator, image: np.ndarray, widths_px: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """The image with a crack, a branching one or a family along the bedding, and their mask."""
    return _open_along(random, image, _family(random, log_uniform(random, *widths_px)))


def add_worn_joints(random: Generator, image: np.ndarray) -> np.ndarray:
    """Open joints with chipped edges, perhaps in an arch or seen aslant.

    They are shaded just as cracks are, so that their ruled pattern alone tells them apart. Several
    are always in view, since a lone straight line on plain wall is to be a crack.
    """
    course_px = log_uniform(random, 24, 130)
    width = min(log_uniform(random, 0.8, 9), course_px / 12)
    heading = random.normal(0, 0.03) if happens(random, 0.5) else random.uniform(0, np.pi)
    across = heading + np.pi / 2 + random.normal(0, 0.25) * happens(random, 0.5)
    bend = random.normal(0, 0.004) * happens(random, 0.3)
    along_bed, along_head = ([np.cos(angle), np.sin(angle)] for angle in (heading, across))
    axes = np.array([along_bed, along_head])
    centre = random.uniform(40, SIDE - 40, 2)
    roughness = random.uniform(0, 0.06) * min(width, 3)

    def joint(start: tuple[float, float], end: tuple[float, float]) -> Course:
        places = np.linspace(start, end, int(np.hypot(*np.subtract(end, start)) / STEP_PX))
        places[:, 1] += bend * places[:, 0] ** 2
        wobble = ndimage.gaussian_filter1d(random.normal(0, 12, places.shape), 8, axis=0)
        points = centre + places @ axes + roughness * wobble
        steps_x, steps_y = np.gradient(points, axis=0).T
        return Course(points, np.arctan2(steps_y, steps_x), *_opening(random, len(points), width))

    joints = []
    for row in range(-int(SIDE / course_px) - 1, int(SIDE / course_px) + 1):
        top = row * course_px
        joints.append(joint((-SIDE, top), (SIDE, top)))
        length_px = course_px * random.uniform(1.3, 3)
        for left in np.arange(-SIDE + random.uniform(0, length_px), SIDE, length_px):
            joints.append(joint((left, top), (left, top + course_px)))
    image, _ = _open_along(random, image, joints)
    return image


def _open_along(
    random: Generator, image: np.ndarray, courses: list[Course]
) -> tuple[np.ndarray, np.ndarray]:
    """The image with a gap along each course, and the mask of the gaps."""
    course = Course(*map(np.concatenate, zip(*courses)))
    nearest, offsets = _nearest_points(course.points)
    distance = np.hypot(*offsets)
    local_width = course.widths_px[nearest]
    raggedness = (
        noise(random, max(2.0, course.widths_px.mean())) * random.uniform(0.03, 0.25) * local_width
    )
    inside = local_width / 2 + np.minimum(raggedness, local_width) - distance
    cover = np.clip(inside + 0.5, 0, np.minimum(local_width, 1))
    mask = ((inside > 0) | (distance < LEAST_MASK_PX / 2)) & (local_width > LEAST_VISIBLE_PX)

    heading = course.headings[nearest]
    side = np.sign(np.cos(heading) * offsets[1] - np.sin(heading) * offsets[0])
    image = _weather_lips(random, image, cover, side * np.minimum(local_width, 1), distance)
    return _darken(random, image, cover, course.depths[nearest]), mask


def _family(random: Generator, width_px: float) -> list[Course]:
    """A main crack through the image, with its branches and its neighbours."""
    heading = random.uniform(0, np.pi)
    if happens(random, 0.4):
        heading = random.integers(2) * np.pi / 2 + random.normal(0, 0.15)
    roughness = random.uniform(0.15, 0.5)

    def through(place: np.ndarray, length_px: float, width_px: float) -> Course:
        direction = heading + random.normal(0, 0.12)
        course = _course(random, direction, length_px, width_px, roughness, starts_open=False)
        middle = course.points[len(course.points) // 2]
        return course._replace(points=course.points - middle + place)

    courses = [through(random.uniform(25, SIDE - 25, 2), random.uniform(110, 420), width_px)]
    if width_px < 3.5 and happens(random, 0.3):
        for _ in range(random.integers(1, 7)):
            width = max(0.7, width_px * random.uniform(0.5, 1.1))
            courses.append(through(random.uniform(0, SIDE, 2), random.uniform(50, 260), width))
    for _ in range(random.poisson(random.choice([0.3, 0.8, 3]))):
        parent = courses[random.integers(len(courses))]
        fork = int(len(parent.points) * random.uniform(0.15, 0.85))
        turn = random.choice([-1, 1]) * random.uniform(0.3, 1.6) + np.pi * random.integers(2)
        width = max(0.7, parent.widths_px.mean() * random.uniform(0.5, 1.1))
        direction = parent.headings[fork] + turn
        length_px = random.uniform(25, 150)
        branch = _course(random, direction, length_px, width, roughness, starts_open=True)
        courses.append(branch._replace(points=branch.points + parent.points[fork]))
    return courses


def _course(
    random: Generator,
    heading: float,
    length_px: float,
    width_px: float,
    roughness: float,
    starts_open: bool,
) -> Course:
    """One crack from (0, 0), which kinks at every scale, and tapers to its tips."""
    steps = int(length_px / STEP_PX)
    headings = np.full(steps, heading)
    for reach_px, weight in ((2, random.uniform(0.3, 1.2)), (7, 0.7), (25, 0.65), (70, 0.5)):
        stretch = np.cumsum(random.random(steps) < STEP_PX / reach_px) % steps
        headings += random.normal(0, roughness * weight, steps)[stretch]
    points = STEP_PX * np.cumsum(np.column_stack([np.cos(headings), np.sin(headings)]), 0)
    widths_px, depths = _opening(random, steps, width_px)
    to_tip_px = np.arange(steps, 0, -1) * STEP_PX
    if not starts_open:
        to_tip_px = np.minimum(to_tip_px, to_tip_px[::-1])
    taper = np.minimum(to_tip_px / random.uniform(5, 60), 1) ** 0.6
    return Course(points, headings, widths_px * taper, depths)


def _opening(random: Generator, steps: int, width_px: float) -> tuple[np.ndarray, np.ndarray]:
    """The widths and depths along a gap that pinches, swells and is chipped."""

    def wavering(reach_px: float) -> np.ndarray:
        along = np.arange(steps)
        return np.interp(along * STEP_PX / reach_px, along, random.normal(0, 1, steps))

    swell = wavering(max(3, width_px)) * random.uniform(0.1, 0.4)
    swell += wavering(25) * random.uniform(0.1, 0.45)
    chips = np.maximum(wavering(random.uniform(4, 10) + width_px) - 1.2, 0)
    chips *= random.uniform(0, 3 + 2 * width_px)
    depths = np.exp(wavering(log_uniform(random, 4, 25)) * random.uniform(0.1, 0.45))
    return np.maximum(width_px * np.exp(swell), 0.5) + chips, depths


def _nearest_points(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, the index of the nearest point, and (x, y) x rows x columns from there."""
    columns, rows = np.rint(points).astype(int).T
    in_view = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < SIDE)
    indices = np.full((SIDE, SIDE), -1)
    indices[rows[in_view], columns[in_view]] = np.flatnonzero(in_view)
    places = ndimage.distance_transform_edt(
        indices < 0, return_distances=False, return_indices=True
    )
    nearest = indices[tuple(places)]
    return nearest, np.indices((SIDE, SIDE))[::-1] - points.T[:, nearest]


def _weather_lips(
    random: Generator, image: np.ndarray, cover: np.ndarray, side: np.ndarray, distance: np.ndarray
) -> np.ndarray:
    """The stone beside a crack: rounded off, out of level, and stained. `side` is from -1 to 1."""
    light = np.zeros((SIDE, SIDE))
    if happens(random, 0.7):
        rounded = ndimage.gaussian_filter(cover, log_uniform(random, 0.8, 2.5))
        down, across = np.gradient(rounded / (rounded.max() + 0.01))
        angle = random.uniform(0, 2 * np.pi)
        light -= (down * np.cos(angle) + across * np.sin(angle)) * random.uniform(0.2, 1.1)
    if happens(random, 0.5):
        fading = np.exp(-distance / log_uniform(random, 2, 20))
        light += ndimage.gaussian_filter(side * fading, 0.8) * random.normal(0, 0.13)
    if happens(random, 0.3):
        under_ledge = np.maximum(side, 0) * np.exp(-distance / log_uniform(random, 1.5, 5))
        light -= ndimage.gaussian_filter(under_ledge, 0.6) * random.uniform(0.1, 0.7)
    image = image * np.exp(light)[..., None]
    if happens(random, 0.35):
        halo = np.exp(-distance / log_uniform(random, 1.5, 8) + 0.4 * noise(random, 9))
        stain = np.exp(random.normal(-0.12, 0.18) + random.normal(0, 0.05, 3))
        image = blend(image, image * stain, np.minimum(halo * np.abs(side), 1))
    return image


def _darken(
    random: Generator, image: np.ndarray, cover: np.ndarray, depths: np.ndarray
) -> np.ndarray:
    """The image with shadow under the cover. Light that bounces in it deepens the stone's hue."""
    darkness = log_uniform(random, min(0.35 + 4.5 * busyness(image), 1.2), 2.2)
    darkness = darkness * depths * np.exp(noise(random, 2.5) * random.uniform(0.05, 0.3))
    colour = image.mean((0, 1)) + 0.02
    hue = (colour / colour.max()) ** random.uniform(-0.2, 0.9)
    warmth = random.uniform(0.1, 0.4) if happens(random, 0.35) else random.uniform(-0.03, 0.12)
    hue = hue * np.exp(WARMER * warmth)
    shadow = (np.exp(-darkness)[..., None] * hue - 1) * cover[..., None]
    blur_px = log_uniform(random, 0.25, 1.0)
    return image * (1 + ndimage.gaussian_filter(shadow, (blur_px, blur_px, 0)))
