"""Generated cracks. Each public function returns the image with the crack, and the crack's mask."""

from __future__ import annotations

import numpy as np
from drawing import SIDE, Stencil, blend, busyness, happens, log_uniform, noise
from numpy.random import Generator
from scipy import ndimage, spatial

STEP_PX = 2  # between the points of a path
TRUNK_STEPS = 130
SPINE_WIDTH_PX = 1.7  # however fine a crack is, its mask is about this wide


def add_crack(
    random: Generator, image: np.ndarray, widths_px: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """A ragged crack that swells, narrows and may branch, with a mean width in the range."""
    width = log_uniform(random, *widths_px)
    heading = random.uniform(0, 2 * np.pi)
    trunk = _trunk(random, heading, random.uniform(0.15, 0.8))
    paths = [(trunk, width)]
    for _ in range(random.poisson(0.6)):
        fork = trunk[random.integers(TRUNK_STEPS - 30)]
        branch = _path(random, fork, heading + random.normal(0, 1), random.integers(15, 80), 0.5)
        paths.append((branch, max(0.8, width * random.uniform(0.25, 0.9))))

    body = Stencil()
    spine = Stencil()
    for points, mean_width in paths:
        swell = random.normal(0, 1, len(points))
        swell = ndimage.gaussian_filter1d(swell, log_uniform(random, 1, 8))
        swell = np.clip((swell - swell.mean()) / swell.std(), -2, 2)
        body.swelling_line(points, mean_width * np.exp(swell * random.uniform(0.1, 0.55)))
        spine.line(points, SPINE_WIDTH_PX)
    cover = body.cover()
    if width > 3:
        ragged = ndimage.gaussian_filter(cover, min(2, width / 5))
        chips = noise(random, 3) * random.uniform(0, 0.16)
        if width > 8:
            ragged = ndimage.gaussian_filter(cover, width / 5)
            chips = chips / 2 + noise(random, width / 2) * random.uniform(0.03, 0.2)
        ragged = ragged + chips * np.minimum(5 * ragged, 1)
        cover = np.maximum(np.clip((ragged - 0.5) * 4 + 0.5, 0, 1), spine.cover())
    mask = (cover > 0.5) | (spine.cover() > 0.5)
    return open_up(random, image, cover, width), mask


def add_clean_crack(random: Generator, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A dark crack of one width, which may be dead straight. Only plain plaster has these."""
    heading = random.uniform(0, 2 * np.pi)
    if happens(random, 0.3):
        heading = random.integers(4) * np.pi / 2
    points = _trunk(random, heading, random.choice([0, 0, 0.1, 0.4]))
    if happens(random, 0.35):
        sway = np.sin(np.arange(len(points)) / random.uniform(5, 16)) * random.uniform(2, 8)
        points = points + np.outer(sway, (-np.sin(heading), np.cos(heading)))
    width = log_uniform(random, 1.3, 32)
    body = Stencil()
    body.swelling_line(points, np.full(len(points), width))
    spine = Stencil()
    spine.line(points, SPINE_WIDTH_PX)
    floor = image.mean((0, 1)) * random.uniform(0.08, 0.45)
    return blend(image, floor, body.cover()), (body.cover() > 0.5) | (spine.cover() > 0.5)


def add_crack_network(random: Generator, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cracks around irregular cells, as in shrunken plaster or craquelure."""
    cell_px = log_uniform(random, 22, 100)
    width = log_uniform(random, 1, cell_px / 9)
    seeds = random.uniform(-cell_px, SIDE + cell_px, (int((SIDE / cell_px + 2) ** 2), 2))
    cells = spatial.Voronoi(seeds)
    sways = [
        noise(random, 18) * random.uniform(0.5, 3) + noise(random, 5) * random.uniform(0, 1)
        for _ in "xy"
    ]
    closed_share = random.choice([0, 0.15, 0.3])
    unevenness = random.uniform(0, 0.35)
    body = Stencil()
    spine = Stencil()
    for ends in cells.ridge_vertices:
        if min(ends) < 0 or happens(random, closed_share):
            continue
        points = np.linspace(*cells.vertices[ends], int(cell_px / 3))
        columns, rows = np.clip(points, 0, SIDE - 1).astype(int).T
        points = points + np.column_stack([sway[rows, columns] for sway in sways])
        points = np.clip(points, -10 * SIDE, 10 * SIDE)
        body.line(points, width * np.exp(random.normal(0, unevenness)))
        spine.line(points, SPINE_WIDTH_PX)
    cover = body.cover()
    return open_up(random, image, cover, width), (cover > 0.5) | (spine.cover() > 0.5)


def open_up(random: Generator, image: np.ndarray, cover: np.ndarray, width_px: float) -> np.ndarray:
    """The image, darkened under the cover as by a crack of about that width."""
    unevenness = (noise(random, 25) + noise(random, 4)) * log_uniform(random, 0.02, 0.4)
    # The busier the surface, the darker a crack must be before anyone can see it.
    palest = np.clip(0.75 - 1.5 * busyness(image), 0.4, 0.65 if width_px < 6 else 0.5)
    brightness = random.uniform(0.08, palest) * np.exp(unevenness)
    if width_px > 6 and happens(random, 0.4):
        grit = noise(random, log_uniform(random, 3, 9)) - random.uniform(0.2, 1)
        brightness = brightness + np.clip(grit, 0, 0.6)
    if happens(random, 0.35):
        lit_lip = np.roll(cover, random.integers(-3, 4, 2), (0, 1))
        image = image * (1 + lit_lip * random.uniform(0, 0.3))[..., None]
    if happens(random, 0.35):
        dirt = ndimage.gaussian_filter(cover, 2 + width_px / 2)
        image = image * (1 - dirt * random.uniform(0, 0.5))[..., None]
    floor = image + (image.mean((0, 1)) - image) * random.uniform(0, 0.6) * happens(random, 0.6)
    floor = floor * np.clip(brightness, 0, 0.92)[..., None]
    return blend(image, floor, ndimage.gaussian_filter(cover, random.uniform(0, 0.9)))


def _trunk(random: Generator, heading: float, roughness: float) -> np.ndarray:
    """A path that starts in the image or, more often, runs through it."""
    run_up = random.choice([0, TRUNK_STEPS, TRUNK_STEPS])
    start = random.uniform(30, SIDE - 30, 2) - run_up * np.array([np.cos(heading), np.sin(heading)])
    return _path(random, start, heading, TRUNK_STEPS, roughness)


def _path(
    random: Generator, start: np.ndarray, heading: float, steps: int, roughness: float
) -> np.ndarray:
    """Points (x, y) of a walk whose heading wavers at three scales, in curves or in kinks."""
    along = np.arange(steps)
    headings = np.full(steps, heading)
    has_kinks = happens(random, 0.5)
    for reach, weight in ((1.5, random.uniform(0.1, 0.9)), (5, 0.7), (16, 0.6)):
        turns = random.normal(0, roughness * weight, steps)
        if has_kinks:
            headings += 0.8 * turns[np.cumsum(random.random(steps) < 1 / reach) % steps]
        else:
            headings += np.interp(along / reach, along, turns)
    return start + STEP_PX * np.cumsum(np.column_stack([np.cos(headings), np.sin(headings)]), 0)
