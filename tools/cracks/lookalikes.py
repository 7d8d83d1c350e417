"""Generated things that only look like cracks. Each function takes an image and returns one."""

from __future__ import annotations

import string

import numpy as np
from drawing import (
    OVERSAMPLING,
    SIDE,
    Stencil,
    blend,
    happens,
    log_uniform,
    mostly_level,
    noise,
    plaster,
    rotation,
)
from fractures import add_worn_joints
from numpy.random import Generator
from PIL import ImageFont
from scipy import ndimage

PAINTS = np.array(
    [
        [0.45, 0.16, 0.1],
        [0.15, 0.22, 0.45],
        [0.18, 0.35, 0.22],
        [0.4, 0.25, 0.12],
        [0.2, 0.12, 0.11],
        [0.12, 0.1, 0.11],
    ]
)


def add_joints(random: Generator, image: np.ndarray) -> np.ndarray:
    """Courses of stone or brick, each block with a tone of its own."""
    course = log_uniform(random, 22, 240)
    length = course * random.uniform(1.3, 3)
    width = min(log_uniform(random, 1.5, 11), course / 5)
    turn = mostly_level(random)
    block = np.array([[0, 0], [length, 0], [length, course], [0, course]])
    joints = Stencil()
    tones = Stencil()
    for top in np.arange(-SIDE - random.uniform(0, course), SIDE, course):
        for left in np.arange(-SIDE - random.uniform(0, length), SIDE, length):
            ring = (block + np.array([left, top])) @ turn + SIDE / 2
            tones.polygon(ring, int(random.integers(256)))
            joints.line(ring[:3], width)
    if happens(random, 0.75):
        tone = random.uniform(0.2 if course < 110 else 0.5, 0.9)
    else:
        tone = random.uniform(1.05, 1.5)
    mortar = image.mean() * tone * np.exp(noise(random, 3) * random.uniform(0, 0.12))[..., None]
    image = image * np.exp((tones.cover() - 0.5) * random.uniform(0, 0.45))[..., None]
    tint = (1 + image.mean((0, 1)) / image.mean()) / 2
    cover = ndimage.gaussian_filter(joints.cover(), random.uniform(0, 1.2))
    return blend(image, mortar * tint, cover)


def add_window(random: Generator, image: np.ndarray) -> np.ndarray:
    """Panes with bars, or a grille."""
    pane = log_uniform(random, 18, 110)
    width = min(log_uniform(random, 2, 12), pane / 3)
    turn = mostly_level(random)
    corner = random.uniform(-SIDE, SIDE / 4, 2)
    glass = Stencil()
    glass.line((np.array([[0, SIDE], [2 * SIDE, SIDE]]) + corner) @ turn + SIDE / 2, 2 * SIDE)
    bars = Stencil()
    for step in np.arange(0, 2 * SIDE, pane):
        for ends in ([[0, step], [2 * SIDE, step]], [[step, 0], [step, 2 * SIDE]]):
            bars.line((ends + corner) @ turn + SIDE / 2, width)
    if happens(random, 0.7):
        reflection = plaster(random) * random.uniform(0.1, 0.9) * np.array([0.8, 0.95, 1.2])
        image = blend(image, reflection, glass.cover())
    colour = random.choice([0.08, 0.2, 0.8]) * np.exp(random.normal(0, 0.1, 3))
    return blend(image, colour, bars.cover())


def add_cornice(random: Generator, image: np.ndarray) -> np.ndarray:
    """Parallel mouldings, straight or arched, and the shadow under them."""
    rows, columns = np.indices((SIDE, SIDE), np.float32) - SIDE / 2
    cosine, sine = mostly_level(random)[0]
    below = rows * cosine + columns * sine - random.uniform(-60, 30)
    if happens(random, 0.3):
        below = below + (columns * cosine - rows * sine) ** 2 * random.uniform(-0.008, 0.008)
    below = below + noise(random, 9) * log_uniform(random, 0.05, 1)
    for _ in range(random.integers(1, 5)):
        under = np.clip(below + 0.5, 0, 1)
        shadow = under * np.exp(-np.abs(below) / log_uniform(random, 3, 40))
        light = (1 - shadow * random.uniform(0.3, 0.85)) * (1 + under * random.uniform(-0.15, 0.15))
        image = image * light[..., None]
        below = below - random.uniform(5, 30)
    return image


def add_blobs(random: Generator, image: np.ndarray) -> np.ndarray:
    """Holes, stains and losses."""
    if happens(random, 0.5):
        field = noise(random, log_uniform(random, 25, 90))
        field = field + noise(random, 5) * random.uniform(0, 0.2)
        cover = np.clip((field - random.uniform(0.3, 1.3)) * log_uniform(random, 3, 40), 0, 1)
    else:
        spots = Stencil()
        for _ in range(random.integers(1, 8)):
            spots.disc(random.uniform(0, SIDE, 2), log_uniform(random, 3, 60))
        cover = spots.cover()
    colour = log_uniform(random, 0.12, 1.4) * np.exp(random.normal(0, 0.2, 3))
    return blend(image, plaster(random) * colour, cover)


def add_brushwork(random: Generator, image: np.ndarray) -> np.ndarray:
    """Smooth strokes of paint, which may taper and may be worn."""
    strokes = Stencil()
    width = log_uniform(random, 2, 24)
    taper = np.sin(np.linspace(0.15, 3, 40)) ** random.choice([0, 0.5, 1])
    for _ in range(random.integers(2, 7)):
        radius = log_uniform(random, 12, 160)
        sweep = min(random.uniform(1, 5), 260 / radius)
        angles = random.uniform(0, 2 * np.pi) + np.linspace(0, sweep, len(taper))
        arc = np.column_stack([np.cos(angles), np.sin(angles)]) * radius * random.uniform(0.5, 1, 2)
        strokes.swelling_line(arc - arc[20] + random.uniform(0, SIDE, 2), width * taper)
    cover = ndimage.gaussian_filter(strokes.cover(), random.uniform(0.3, 1.2))
    if happens(random, 0.6):
        wear = noise(random, log_uniform(random, 2, 7)) + noise(random, 25)
        cover = cover * np.clip(random.uniform(1.5, 3) - wear, 0, 1)
    paint = random.choice(PAINTS) * random.uniform(0.7, 1.3)
    return blend(image, paint * np.exp(0.15 * noise(random, 5))[..., None], cover)


def add_lettering(random: Generator, image: np.ndarray) -> np.ndarray:
    """Rows of painted or cut letters."""
    height = int(log_uniform(random, 14, 110)) * OVERSAMPLING
    rows = ["".join(random.choice(list(string.ascii_letters + "  "), 14)) for _ in range(3)]
    letters = Stencil()
    corner = random.uniform(-0.2, 0.4, 2) * SIDE * OVERSAMPLING
    letters.pen.text(tuple(corner), "\n".join(rows), 255, ImageFont.load_default(height))
    colour = random.choice(PAINTS) if happens(random, 0.5) else image * random.uniform(0.2, 0.6)
    return blend(image, colour, letters.cover())


def add_scribbles(random: Generator, image: np.ndarray) -> np.ndarray:
    """Graffiti: a cluster of short strokes of one pen, with hooks and loops."""
    strokes = Stencil()
    width = log_uniform(random, 1.3, 7)
    size = log_uniform(random, 6, 28)
    for _ in range(random.integers(4, 14)):
        corners = random.normal(0, size, (random.integers(2, 7), 2)) + random.normal(
            SIDE / 2, 35, 2
        )
        stroke = ndimage.gaussian_filter1d(corners.repeat(8, 0), 3, axis=0, mode="nearest")
        strokes.line(stroke, width)
    return blend(image, random.choice(PAINTS), strokes.cover() * random.uniform(0.6, 1))


def add_relief(random: Generator, image: np.ndarray) -> np.ndarray:
    """Carving: rounded forms and scrolls, outlined by their own shadows."""
    scrolls = Stencil()
    for _ in range(random.integers(1, 6)):
        knots = random.uniform(-40, SIDE + 40, (4, 2))
        curve = ndimage.gaussian_filter1d(knots.repeat(12, 0), 6, axis=0, mode="nearest")
        scrolls.swelling_line(curve, np.linspace(*random.uniform(4, 30, 2), len(curve)))
    forms = np.clip((noise(random, log_uniform(random, 25, 70)) - random.uniform(0, 1)) * 12, 0, 1)
    height = np.zeros((SIDE, SIDE), np.float32)
    for cover in (scrolls.cover(), forms):
        rounded = ndimage.gaussian_filter(cover, random.uniform(1, 6))
        height += cover * rounded * log_uniform(random, 2, 20)
    return image * ndimage.gaussian_filter(_daylight(random, height), 0.7)[..., None]


def add_growth(random: Generator, image: np.ndarray) -> np.ndarray:
    """Ragged green patches, whose thin arms are dark lines too."""
    field = noise(random, log_uniform(random, 25, 80))
    field = field + noise(random, 14) * 0.4 + noise(random, 6) * 0.15
    green = np.array([0.29, 0.4, 0.17]) * np.exp(random.normal(0, 0.12, 3))
    mottling = np.exp(0.12 * noise(random, 3))[..., None] * random.uniform(0.6, 1.2)
    return blend(image, green * mottling, field > random.uniform(0, 1.3))


def add_paint(random: Generator, image: np.ndarray) -> np.ndarray:
    """Fields and bands of strong colour."""
    for _ in range(random.integers(1, 4)):
        field = noise(random, log_uniform(random, 50, 160))
        if happens(random, 0.7):
            painted = field > random.normal(0, 0.5)
        else:
            painted = np.abs(field) < random.uniform(0.3, 0.7)
        colour = np.clip(random.uniform(0.25, 0.7) * np.exp(random.normal(0, 0.4, 3)), 0, 0.95)
        cover = ndimage.gaussian_filter(painted.astype(np.float32), 0.8)
        image = blend(image, image / (image.mean((0, 1)) + 0.01) * colour, cover)
    return image


def add_flaking(random: Generator, image: np.ndarray) -> np.ndarray:
    """Small losses that show pale plaster, and make the edges of painted lines ragged."""
    field = noise(random, log_uniform(random, 8, 40)) + noise(random, 5) * 0.5
    field = field + noise(random, 2) * 0.25
    cover = np.clip((field - random.uniform(0.4, 1.6)) * log_uniform(random, 1.5, 8), 0, 1)
    ground = plaster(random)
    return blend(image, ground * (random.uniform(0.55, 0.85) / ground.mean()), cover)


def add_weathering(random: Generator, image: np.ndarray) -> np.ndarray:
    """The image with some of bedding, pits, lichen and soot."""
    if happens(random, 0.5):
        along = np.indices((SIDE, SIDE)).T @ mostly_level(random)
        along[..., 0] /= random.uniform(2, 10)
        beds = noise(random, log_uniform(random, 2, 14))
        beds = ndimage.map_coordinates(beds, along.T, order=1, mode="mirror")
        image = image * np.exp(beds * random.uniform(0.02, 0.1))[..., None]
    if happens(random, 0.5):
        pits = noise(random, log_uniform(random, 1.5, 5)) + noise(random, 30) * 0.5
        pits = np.clip(pits - random.uniform(1.2, 2.6), 0, 1)
        lit = np.roll(pits, 1, 0) * random.uniform(0, 0.4)
        image = image * (1 - pits * random.uniform(0.3, 0.8) + lit)[..., None]
    for _ in range(random.poisson(1)):
        crust = noise(random, log_uniform(random, 12, 70)) + noise(random, 6) * 0.4
        crust = crust + noise(random, 2) * random.uniform(0.2, 0.9)
        cover = np.clip((crust - random.uniform(0.3, 1.6)) * log_uniform(random, 0.5, 3), 0, 1)
        tone = log_uniform(random, 0.4, 1.5) * np.exp(random.normal(0, 0.07, 3))
        image = blend(image, image * tone, cover)
    return image


def add_scaling(random: Generator, image: np.ndarray) -> np.ndarray:
    """A loss of paint or of the stone's skin, whose edge casts a thin shadow on one side."""
    field = noise(random, log_uniform(random, 50, 140)) + noise(random, 14) * 0.15
    field = field + noise(random, 4) * random.uniform(0, 0.06)
    loss = np.clip((field - np.quantile(field, random.uniform(0.5, 0.85))) * 40, 0, 1)
    ground = plaster(random)
    tone = np.exp(random.choice([-1, 1]) * random.uniform(0.12, 0.5))
    image = blend(image, ground * (tone * image.mean() / ground.mean()), loss)
    shadow = loss * (1 - ndimage.shift(loss, random.normal(0, 2, 2), order=1, mode="nearest"))
    shadow = ndimage.gaussian_filter(shadow, random.uniform(0.4, 1))
    return image * (1 - shadow * random.uniform(0.3, 0.85))[..., None]


def add_aggregate(random: Generator, image: np.ndarray) -> np.ndarray:
    """Pale and dark grains, as in granite, weathered concrete or roughcast, perhaps blurred."""
    grain_px = log_uniform(random, 2.5, 12)
    for lightest in (0.35, 1.8):
        grains = noise(random, grain_px) + noise(random, grain_px / 2) * 0.4
        cover = np.clip((grains - random.uniform(0.4, 1.8)) * log_uniform(random, 0.7, 4), 0, 1)
        image = blend(image, image * lightest ** random.uniform(0.3, 1), cover)
    return image


def add_rough_masonry(random: Generator, image: np.ndarray) -> np.ndarray:
    """Bricks in lumpy mortar, seen close: a relief whose ledges and hollows cast thin shadows."""
    inside, block = _brick_bond(random)
    inside = inside + noise(random, 30) * random.uniform(0.3, 3)
    inside = inside + noise(random, 6) * random.uniform(0.1, 1.2)
    brick = np.clip(inside / random.uniform(1, 3) + 0.5, 0, 1)

    lump_px = log_uniform(random, 5, 22)
    lumps = np.abs(noise(random, lump_px)) * lump_px * random.uniform(0.05, 0.3)
    lumps = lumps + noise(random, 35) * random.uniform(0.5, 3)
    lumps = lumps + noise(random, 2.5) * random.uniform(0.15, 0.9)
    face = random.normal(0, 1.5, 64)[block] + noise(random, 3) * log_uniform(random, 0.03, 0.3)
    pits = noise(random, log_uniform(random, 2.5, 7)) - random.uniform(1.4, 3)
    face = face - 5 * np.maximum(pits, 0)
    mortar_height = lumps - lumps.mean() + random.uniform(-7, 2)
    height = mortar_height + (face - mortar_height) * brick

    mortar = plaster(random)
    mortar = mortar * (random.uniform(0.42, 0.7) / mortar.mean())
    if happens(random, 0.7):
        clay = np.array([0.72, 0.47, 0.37]) * np.exp(random.normal(0, 0.06, 3))
        image = image / (image.mean((0, 1)) + 0.01) * clay
    image = image * random.uniform(0.88, 1.12, 64)[block][..., None]
    smears = np.clip(noise(random, 50) + noise(random, 4) * 0.4 + random.uniform(-2, 1), 0, 1)
    image = blend(mortar, image, brick * (1 - 0.8 * smears))
    return image * _daylight(random, height.astype(np.float32))[..., None]


def _brick_bond(random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, how many pixels it lies inside a brick, and that brick's number up to 63."""
    course = log_uniform(random, 70, 260)
    length = course * random.uniform(1.3, 2.8)
    joint = course * random.uniform(0.12, 0.33)
    places = np.indices((SIDE, SIDE)).T @ rotation(random.normal(0, 0.04))
    row, down = np.divmod(places[..., 1] + random.uniform(0, course), course)
    shift = random.uniform(0, length) + row * length * random.uniform(0.3, 0.7)
    column, across = np.divmod(places[..., 0] + shift, length)
    inside = np.minimum(np.minimum(down, course - down), np.minimum(across, length - across))
    return inside - joint / 2, (row * 8 + column).astype(int) % 64


def _daylight(random: Generator, height: np.ndarray) -> np.ndarray:
    """How bright a relief, in pixels, is under light from above: slopes, hollows and shadows."""
    slope = np.gradient(height, axis=0)
    light = 1 + random.uniform(0.1, 0.35) * np.tanh(slope)
    hollow = np.maximum(ndimage.gaussian_filter(height, random.uniform(2, 6)) - height, 0)
    light = light * np.exp(-hollow * random.uniform(0.1, 0.5))
    steepness = log_uniform(random, 0.5, 2.5)
    sideways = random.uniform(-0.7, 0.7)
    overhang = np.zeros_like(height)
    for distance in range(1, 11):
        above = np.roll(height, (distance, round(distance * sideways)), (0, 1))
        overhang = np.maximum(overhang, above - height - distance * steepness)
    return light * (1 - random.uniform(0.3, 0.85) * np.tanh(overhang / 1.5))


# Those that are listed more than once are drawn more often.
LOOKALIKES = (
    *(add_joints, add_joints, add_joints, add_window, add_cornice, add_cornice, add_blobs),
    *(add_blobs, add_brushwork, add_brushwork, add_lettering, add_growth, add_paint),
    *(add_scribbles, add_scribbles, add_relief, add_relief, add_relief, add_relief),
    *(add_worn_joints, add_worn_joints, add_scaling),
)
STONEWORK = (
    *(add_cornice, add_cornice, add_cornice, add_worn_joints, add_worn_joints, add_worn_joints),
    *(add_worn_joints, add_scaling, add_blobs, add_paint),
)
