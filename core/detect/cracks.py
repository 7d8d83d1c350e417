"""Finding cracks: the network marks pixels, then each patch of them must have the shape of a crack."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import numpy as np

from ..errors import UnusableInput
from ..geometry.outlines import trace
from ..geometry.patches import Patches, find_patches
from ..geometry.runs import Runs
from ..job import Job, Window, whole_rows
from ..maps.classmap import Record
from ..maps.legend import REST, Legend
from ..maps.making import Draft
from ..raster.grid import Grid
from ..raster.orthophoto import Orthophoto
from ..raster.scratch import Scratch
from .crack_pixels import NOT_SURVEYED, crack_chances
from .joints import without_joints

LEGEND = Legend.named([REST, "crack"])
NO_CRACK, CRACK = (entry.code for entry in LEGEND)
USUAL_WIDTH = 40  # pixels; wider cracks need a search at a quarter of the size
SENSITIVITIES = (0, 50, 100)
MARKED, SURE = (70, 27, 6), (99, 82, 30)  # percent, at those sensitivities
SURE_SHARE = 0.1  # of a patch's pixels
LEAST_LENGTH, LEAST_SLENDERNESS = 18, 3  # pixels; length over width
STRAIGHT_SIDE, STRAIGHT_SHARE = 8, 0.2  # pixels; of a patch's outline


@dataclass(frozen=True)
class Settings:
    sensitivity: float = 50
    least_width: float = 0
    most_width: float = USUAL_WIDTH

    def __post_init__(self) -> None:
        if self.least_width >= self.most_width:
            raise UnusableInput("The narrowest crack to look for must be narrower than the widest.")

    @property
    def factors(self) -> list[int]:
        """By how much the photo is reduced for each search. Wide and blurred cracks show better when it is."""
        useful = {1: self.least_width < 8, 2: self.most_width > 4, 4: self.most_width > USUAL_WIDTH}
        return [factor for factor, wanted in useful.items() if wanted]


@contextmanager
def detected(photo: Orthophoto, settings: Settings, surface: Runs | None, record: Record, job: Job) -> Iterator[Draft]:
    shape, (searching, finding, unjointing, testing) = photo.grid.shape, job.stages(60, 1, 3, 1)
    marked, sure = (float(np.interp(settings.sensitivity, SENSITIVITIES, levels)) for levels in (MARKED, SURE))

    def search(window: Window) -> np.ndarray:
        inside = np.ones(window.shape, bool) if surface is None else surface.mask(window)
        return np.where(
            inside, crack_chances(photo, window, settings.factors, marked) if inside.any() else 0, NOT_SURVEYED
        )

    with closing(Scratch(1, shape, np.int8, photo.file.path)) as chances:
        cores, top = [], 0
        for strip in whole_rows(searching.tiles(search, shape), shape[1]):
            chances.append(strip[None])
            cores.append(Runs.of((strip >= sure).view(np.uint8), top))
            top += len(strip)
        found = find_patches(lambda window: (chances.read(window)[0] >= marked).view(np.uint8), shape, {1}, finding)
        crooked, straight = (Runs.joined(parts).union() for parts in zip(*map(_by_straightness, found)))
        candidates = Runs.joined([crooked, without_joints(straight, shape, USUAL_WIDTH, unjointing)]).union()
        core, patches = Runs.joined(cores), find_patches(candidates.paint, shape, {1}, testing)
        cracks = Runs.joined([_crack_like(batch, core, settings) for batch in patches]).union()

        def paint(window: Window, _: bool) -> np.ndarray:
            chance, is_crack = chances.read(window)[0], cracks.mask(window)
            return np.array([(NO_CRACK + is_crack) * (chance >= 0), np.where(is_crack, chance, 100 - chance)], np.uint8)

        yield Draft(photo.grid, LEGEND, paint, record)


def _by_straightness(patches: Patches) -> tuple[Runs, Runs]:
    """Those patches that cannot hold joints, and those whose outline is level or upright for long enough."""
    if not len(patches):
        return patches.runs, patches.runs
    outlines = trace(patches.runs)
    straight = outlines.straight_sides(STRAIGHT_SIDE) > STRAIGHT_SHARE * outlines.straight_sides(1)
    return patches.runs[~straight[patches.runs.value]], patches.runs[straight[patches.runs.value]]


def _crack_like(patches: Patches, core: Runs, settings: Settings) -> Runs:
    """Leave out what is too short, too stout, of another width, or has too little of the sure `core` in it."""
    if not len(patches):
        return patches.runs
    half_way_round = trace(patches.runs).perimeters(Grid((1, 1))) / 2
    # The sides of a rectangle with the patch's area and perimeter.
    length = half_way_round / 2 + np.sqrt(np.maximum(half_way_round**2 / 4 - patches.pixels, 0))
    width = patches.pixels / length
    sure = patches.runs.cut_to(core)[0]
    kept = np.bincount(sure.value, sure.length, len(patches)) >= SURE_SHARE * patches.pixels
    kept &= (width >= settings.least_width) & (width <= settings.most_width)
    kept &= (length >= LEAST_LENGTH) & (length >= LEAST_SLENDERNESS * width)
    return patches.runs[kept[patches.runs.value]]
