"""Painting a bond: the stones' faces, the mortar, and the light and shade of their relief."""

from __future__ import annotations

import numpy as np
from bonds import Bond
from drawing import blend, happens, log_uniform
from materials import SIDE, Materials, noise, ragged_noise, step
from numpy.random import Generator

WARM = np.array([0.8, 0, -1.2], np.float32)  # directions of log colour
RED = np.array([1, -0.3, -0.5], np.float32)


def paint_masonry(random: Generator, bond: Bond, materials: Materials) -> np.ndarray:
    """The image of a clean wall, from 0 to about 1."""
    contrast = (
        log_uniform(random, 0.025, 0.4) if bond.kind == "ashlar" else random.uniform(0.1, 0.5)
    )
    colour = _stone_colour(random, bond.kind)
    faces = colour + _vary_faces(random, bond, materials, contrast)
    mortar = _paint_mortar(random, bond, materials, contrast) + colour
    # A joint that is thinner than a pixel covers only part of it.
    cover = np.clip(step(-bond.depth_px) - step(-bond.depth_px - bond.joint_px) * 0.5, 0, 1)
    if bond.joint_px > 1:
        cover = step(-bond.depth_px)
    else:
        mortar = colour + (mortar - colour) / max(bond.joint_px, 0.4)
    if happens(random, 0.5):  # flush pointing, which here and there cannot be seen
        fading = noise(random, bond.course_px * random.uniform(0.4, 2)) * 0.4
        cover = cover * np.clip(fading + random.uniform(0.7, 1.3), 0.1, 1)
    image = blend(faces, mortar, cover)
    if happens(random, 0.4):  # dirt, salts or smeared mortar along the edges
        rim = np.exp(-np.abs(bond.depth_px) / (bond.course_px * random.uniform(0.04, 0.2)))
        patchy = np.clip(ragged_noise(random, bond.course_px) + 0.5, 0, 1.5)
        image += (rim * patchy * contrast * random.uniform(-0.6, 0.5))[..., None]
    if happens(random, 0.4 if bond.kind == "ashlar" else 0.85):
        image += _shade_relief(random, bond, materials, contrast)[..., None]
    if happens(random, 0.45):  # joints that have lost their mortar
        is_open = step(3 * (noise(random, bond.course_px) - random.uniform(0, 1.8)))
        darkness = min(contrast * random.uniform(2, 8), 2)
        image -= (is_open * step(-bond.depth_px - 0.1 * bond.joint_px) * darkness)[..., None]
    return np.exp(image).astype(np.float32)


def _stone_colour(random: Generator, kind: str) -> np.ndarray:
    colour = WARM * random.uniform(-0.08, 0.28) + random.normal(0, 0.02, 3)
    if happens(random, 0.6 if kind == "brick" else 0.12):
        colour = colour + RED * random.uniform(0.1, 0.55)
    return (colour - colour.max() + np.log(random.uniform(0.25, 0.88))).astype(np.float32)


def _vary_faces(random: Generator, bond: Bond, materials: Materials, contrast: float) -> np.ndarray:
    """How the log colour of each stone's face differs from the wall's."""
    tone, warmth, redness, wear = np.moveaxis(bond.for_each_stone(random, 4), 2, 0)[..., None]
    faces = tone * contrast * log_uniform(random, 0.06, 0.7)
    tint = warmth * WARM + redness * RED * random.random()
    faces = faces + tint * contrast * log_uniform(random, 0.03, 0.35)
    shifts = bond.numbers if happens(random, 0.8) else 0
    grain_strength = min(contrast * log_uniform(random, 0.08, 0.8), 0.25)
    faces += materials.grain(random, shifts) * grain_strength * np.exp(0.35 * wear)
    if bond.kind != "ashlar" and happens(random, 0.4):  # faces that are creased or eaten away
        faces += _crease(random, bond)[..., None] * contrast * random.uniform(0.4, 1.4)
    if happens(random, 0.25):  # bedding, or the marks of a chisel
        sizes = [random.uniform(1.5, 4), random.uniform(8, 40)]
        stripes = noise(random, *sizes) if happens(random, 0.75) else noise(random, *sizes[::-1])
        is_striped = bond.for_each_stone(random) > random.uniform(-1, 1)
        faces += stripes[..., None] * is_striped * contrast * random.uniform(0.1, 0.45)
    return faces


def _crease(random: Generator, bond: Bond) -> np.ndarray:
    """The light and shade on ridges and furrows, which end at the edge of each stone."""
    size_px = bond.course_px * random.uniform(0.15, 0.5)
    field = np.abs(
        noise(random, size_px, size_px * random.uniform(1, 2.5)) + 0.3 * noise(random, 2)
    )
    shade = np.gradient(field, axis=0) * size_px / 4 - np.exp(-5 * field) * random.random()
    own = np.roll(shade, SIDE // 2, axis=1)
    return np.where(
        bond.for_each_stone(random)[..., 0] > 0, shade, own.T if happens(random, 0.3) else own
    )


def _paint_mortar(
    random: Generator, bond: Bond, materials: Materials, contrast: float
) -> np.ndarray:
    """How the log colour of the mortar differs from the wall's."""
    is_pale = happens(random, 0.55 if bond.kind == "brick" else 0.35)
    tone = contrast * random.uniform(0.15, 1.6) * (1 if is_pale else -1)
    tint = (WARM * random.normal(0, 0.3) + RED * random.normal(-0.1, 0.3)) * contrast
    patches = noise(random, 2 * bond.course_px) * contrast * random.uniform(0, 0.6)
    grain = materials.grain(random) * contrast * log_uniform(random, 0.1, 0.6)
    grain += noise(random, 1.2)[..., None] * contrast * log_uniform(random, 0.03, 0.4)  # its sand
    if bond.joint_px > 2 and happens(random, 0.4):  # told from the stone more by tint than by tone
        tone *= 0.25
        tint = -contrast * random.uniform(0.2, 0.6) * (WARM + RED * random.random())
    return grain + patches[..., None] + (tone + tint).astype(np.float32)


def _shade_relief(
    random: Generator, bond: Bond, materials: Materials, contrast: float
) -> np.ndarray:
    """The change in log brightness where stones stand proud of the mortar, or behind it."""
    bevel_px = max(bond.course_px * log_uniform(random, 0.02, 0.25), 0.7)
    on_face = np.clip(bond.depth_px / bevel_px + 0.3, 0, 1)
    projection = 1 + random.uniform(0, 0.5) * bond.for_each_stone(random)[..., 0]
    bumps = ragged_noise(random, bond.course_px / 3) * log_uniform(random, 0.02, 0.35)
    pits = np.minimum(materials.grain(random, bond.numbers)[..., 0] + 1, 0) * random.uniform(0, 0.3)
    height = on_face * (2 - on_face) * (projection + pits) + bumps * (0.4 + 0.6 * on_face)
    if happens(random, 0.08):
        height = -height
    slope_down, slope_across = np.gradient(height)
    light = slope_down * random.uniform(-0.3, 1.6) + slope_across * random.normal(0, 0.6)
    hollows = np.exp(-np.abs(bond.depth_px + 0.3) / random.uniform(0.5, 1.5))
    hollows *= np.clip(1 + 0.7 * noise(random, bond.course_px / 2), 0, 2) * random.uniform(0, 0.8)
    shade = light * bevel_px**0.5 - hollows + height * random.uniform(0, 0.5)
    return np.clip(shade * contrast * random.uniform(0.4, 1.8), -1.2, 0.35)
