"""Finding cracks: the network marks pixels, then each patch of them must have the shape of a crack."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import numpy as np
from scipy import special

from ..errors import UnusableInput
from ..filters import block_sums, enlarged, with_gaps_filled
from ..geometry.outlines import trace
from ..geometry.patches import Patches, find_patches
from ..geometry.runs import Runs
from ..job import Job, Window, whole_rows
from ..maps.classmap import Record
from ..maps.legend import REST, Legend
from ..maps.making import Draft
from ..raster.grid import Grid
from ..raster.orthophoto import ALIGNMENT, Orthophoto, Tile
from ..raster.scratch import Scratch
from .crack_network import REACH, crack_logits
from .joints import without_joints

LEGEND = Legend.named([REST, "crack"])
NO_CRACK, CRACK = (entry.code for entry in LEGEND)
MARGIN = REACH + 16  # the rest is for filling gaps
NETWORK_WIDTHS = (3, 40)  # pixels: it is sure from the first on, and has learned none past the second
REDUCTION = 4
THRESHOLDS = (90, 40, 8)  # percent, at sensitivities 0, 50 and 100
LEAST_LENGTH, LEAST_SLENDERNESS = 14, 3  # pixels; length over width
STRAIGHT_SIDE, STRAIGHT_SHARE = 12, 0.25  # pixels; of a patch's outline


@dataclass(frozen=True)
class Settings:
    sensitivity: float = 50
    least_width: float = 0
    most_width: float = NETWORK_WIDTHS[1]

    def __post_init__(self) -> None:
        if self.least_width >= self.most_width:
            raise UnusableInput("The narrowest crack to look for must be narrower than the widest.")

    @property
    def factors(self) -> list[int]:
        """The sizes at which the photo is searched: wide cracks are found in a reduced copy."""
        if self.most_width <= NETWORK_WIDTHS[1]:
            return [1]
        return [REDUCTION] if self.least_width >= REDUCTION * NETWORK_WIDTHS[0] else [1, REDUCTION]


@contextmanager
def detected(photo: Orthophoto, settings: Settings, surface: Runs | None, record: Record, job: Job) -> Iterator[Draft]:
    shape, (searching, finding, unjointing, testing) = photo.grid.shape, job.stages(60, 1, 3, 1)
    threshold = np.interp(settings.sensitivity, (0, 50, 100), THRESHOLDS)
    with closing(Scratch(1, shape, np.int8, photo.file.path)) as chances:
        for strip in whole_rows(
            searching.tiles(lambda window: _chances(photo, window, settings, surface), shape), shape[1]
        ):
            chances.append(strip[None])
        marked = find_patches(lambda window: (chances.read(window)[0] >= threshold).view(np.uint8), shape, {1}, finding)
        crooked, straight = (Runs.joined(parts).union() for parts in zip(*map(_by_straightness, marked)))
        candidates = Runs.joined([crooked, without_joints(straight, shape, NETWORK_WIDTHS[1], unjointing)]).union()
        patches = find_patches(candidates.paint, shape, {1}, testing)
        cracks = Runs.joined([_crack_shaped(batch, settings) for batch in patches]).union()

        def paint(window: Window, _: bool) -> np.ndarray:
            chance, is_crack = chances.read(window)[0], cracks.mask(window)
            return np.array([(NO_CRACK + is_crack) * (chance >= 0), np.where(is_crack, chance, 100 - chance)], np.uint8)

        yield Draft(photo.grid, LEGEND, paint, record)


def _chances(photo: Orthophoto, window: Window, settings: Settings, surface: Runs | None) -> np.ndarray:
    """The probability of crack in percent, and -1 where nothing is surveyed."""
    found, valid = [], np.ones(window.shape, bool) if surface is None else surface.mask(window)
    if not valid.any():
        return np.full(window.shape, -1, np.int8)
    for factor in settings.factors:
        around = window.grown(MARGIN * factor).aligned(ALIGNMENT * factor)
        tile, core = photo.read(around), window.within(around)
        valid &= tile.valid[core]
        found.append(_logits(tile, factor, core) if valid.any() else np.zeros(window.shape, np.float32))
    return np.where(valid, (100 * special.expit(np.max(found, axis=0)) + 0.5).astype(np.int8), np.int8(-1))


def _logits(tile: Tile, factor: int, core: tuple[slice, slice]) -> np.ndarray:
    if factor == 1:
        return crack_logits(with_gaps_filled(tile.rgb(), tile.valid, 3))[core]
    counts = block_sums(tile.valid, factor)
    reduced = block_sums(tile.rgb(), factor) / np.maximum(counts, 1)
    return enlarged(crack_logits(with_gaps_filled(reduced, counts > 0, 3)), factor, *core)


def _by_straightness(patches: Patches) -> tuple[Runs, Runs]:
    """Those patches that cannot hold joints, and those whose outline is level or upright for long enough."""
    if not len(patches):
        return patches.runs, patches.runs
    outlines = trace(patches.runs)
    straight = outlines.straight_sides(STRAIGHT_SIDE) > STRAIGHT_SHARE * outlines.straight_sides(1)
    return patches.runs[~straight[patches.runs.value]], patches.runs[straight[patches.runs.value]]


def _crack_shaped(patches: Patches, settings: Settings) -> Runs:
    """Leave out what is too short, too stout or of another width."""
    if not len(patches):
        return patches.runs
    half_way_round = trace(patches.runs).perimeters(Grid((1, 1))) / 2
    # The sides of a rectangle with the patch's area and perimeter.
    length = half_way_round / 2 + np.sqrt(np.maximum(half_way_round**2 / 4 - patches.pixels, 0))
    width = patches.pixels / length
    wanted = (width >= settings.least_width) & (width <= settings.most_width)
    kept = wanted & (length >= LEAST_LENGTH) & (length >= LEAST_SLENDERNESS * width)
    return patches.runs[kept[patches.runs.value]]
