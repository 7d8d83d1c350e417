"""A survey reduced for paper keeps the places and the density of its decay."""

from contextlib import closing

import numpy as np
import pytest
from rasters import save_map

from decaymap.core.base.job import Job
from decaymap.core.base.windows import Window
from decaymap.core.export.sketch import Sketch, smoothed_corners
from decaymap.core.raster.file import RasterFile
from decaymap.core.raster.source import RasterSource
from decaymap.core.workflows.inputs import map_as_survey

SOUND = 1
PITTING = 2


def sketch_of(folder, codes, factor, job=None, **arguments):
    path = save_map(folder / "map.tif", codes, ("sound", "pitting"))
    with closing(RasterFile(RasterSource(path))) as file:
        survey = map_as_survey(file, Job())
        pixels = np.prod(arguments["window"].shape) if arguments else codes.size
        return Sketch.of(survey, pixels // factor**2, job or Job(), **arguments)


def area_in_cells(outlines, corners=None):
    """By the shoelace formula, in which holes count against their shells."""
    x, y = (outlines.corners if corners is None else corners).T.astype(float)
    twice = x[:-1] * y[1:] - x[1:] * y[:-1]
    twice[outlines.ring_offsets[1:-1] - 1] = 0  # from one ring to the next
    return abs(twice.sum()) / 2


@pytest.mark.parametrize("factor", [1, 3, 8])
@pytest.mark.parametrize("share", [0.01, 0.15, 0.6])
def test_scattered_decay_keeps_its_area_and_stays_where_it_is(tmp_path, share, factor):
    codes = np.full((480, 960), SOUND)
    pits = np.random.default_rng(0).random((480, 480)) < share
    codes[:, :480][pits] = PITTING
    sketch = sketch_of(tmp_path, codes, factor)
    (dots,) = sketch.scattered.values()
    one_dot = (2 * factor) ** 2
    assert area_in_cells(dots) * factor**2 == pytest.approx(pits.sum(), rel=0.01, abs=one_dot)
    assert dots.corners[:, 0].max() * factor <= 480


def test_a_patch_is_outlined_without_a_fringe_of_dots(tmp_path):
    row, column = np.ogrid[:400, :400]
    disc = np.hypot(row - 200, column - 190) < 150
    sketch = sketch_of(tmp_path, np.where(disc, PITTING, SOUND), 3)
    (patch,) = sketch.outlines.values()
    assert (sketch.scattered, sketch.not_surveyed) == ({}, None)
    for corners in (patch.corners, smoothed_corners(patch)):
        assert area_in_cells(patch, corners) * 9 == pytest.approx(disc.sum(), rel=0.005)


def test_a_window_tells_the_surveyed_from_the_rest(tmp_path):
    codes = np.full((300, 500), SOUND)
    codes[100:200, 300:] = 0
    sketch = sketch_of(tmp_path, codes, 2, window=Window(50, 200, 250, 400))
    assert area_in_cells(sketch.not_surveyed) * 4 == 100 * 100
    assert area_in_cells(sketch.surveyed) * 4 == 200 * 200 - 100 * 100
    corners_m = sketch.grid.to_map(sketch.not_surveyed.corners)
    assert [*corners_m.min(0), *corners_m.max(0)] == pytest.approx([0.6, 0.2, 0.8, 0.4])


def test_a_sketch_does_not_depend_on_the_size_of_tiles(tmp_path):
    random = np.random.default_rng(1)
    blotches = np.kron(random.random((30, 20)), np.ones((20, 20)))
    codes = np.where(random.random(blotches.shape) < 1.3 * blotches, PITTING, SOUND)
    whole = sketch_of(tmp_path, codes, 2)
    in_strips = sketch_of(tmp_path, codes, 2, Job(tile_size=32))
    for kind in ("outlines", "scattered"):
        (expected,) = getattr(whole, kind).values()
        (found,) = getattr(in_strips, kind).values()
        assert np.array_equal(found.corners, expected.corners)
