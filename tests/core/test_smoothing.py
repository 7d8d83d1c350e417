"""Smooth outlines of random maps, checked by plain geometry."""

import io
from collections import Counter

import numpy as np
import pytest
from rasterio.transform import Affine
from scipy import ndimage

from decaymap.core.base.grid import Grid
from decaymap.core.base.job import Job
from decaymap.core.regions.outlines import trace_outlines
from decaymap.core.regions.polygons import PolygonBatch
from decaymap.core.regions.runs import Runs, label_runs
from decaymap.core.regions.smoothing import smoother

SHAPE = (300, 120)
GRID = Grid(SHAPE, Affine.identity())


def random_map(seed, blur, classes=3):
    noise = np.random.default_rng(seed).normal(size=(classes, *SHAPE))
    return ndimage.gaussian_filter(noise, (0, blur, blur)).argmax(0)


def traced(masks):
    batches = []
    for label, mask in enumerate(masks):
        runs = Runs.from_pixels(mask.astype(np.uint8))
        outlines = trace_outlines(runs.with_values(label_runs(runs)[1]))
        batches.append(PolygonBatch.of_outlines(outlines, label))
    return batches


def smoothed(batches, job=None):
    found = smoother.smooth_polygons(batches, GRID, 2.5, io.BytesIO(), job or Job())
    return PolygonBatch.concatenate(list(found))


def edges(polygons):
    """Each one's label, and its two ends as complex numbers."""
    points = polygons.x + 1j * polygons.y
    labels = polygons.label[polygons.polygon_of(np.arange(len(points)))]
    return labels, points, polygons.following(points)


def areas(polygons):
    labels, start, end = edges(polygons)
    return np.abs(np.bincount(labels, (start.conj() * end).imag / 2))


def layers_over(polygons, points):
    """Labels x points: whether each point is inside, by the even-odd rule as in a hatch."""
    labels, start, end = edges(polygons)
    inside = np.zeros((labels.max() + 1, len(points)), int)
    for index, point in enumerate(points):
        near = np.flatnonzero((start.imag > point.imag) != (end.imag > point.imag))
        side = ((end[near] - start[near]).conj() * (point - start[near])).imag
        is_right = (side > 0) == (end[near].imag > start[near].imag)
        inside[:, index] = np.bincount(labels[near][is_right], minlength=len(inside)) % 2
    return inside


def random_points(count):
    random = np.random.default_rng(0)
    return random.uniform(4, SHAPE[1] - 4, count) + 1j * random.uniform(4, SHAPE[0] - 4, count)


@pytest.mark.parametrize(("seed", "blur"), [(0, 0), (1, 0.8), (2, 2), (3, 5)])
def test_areas_stay_and_neighbours_fit_without_gaps_or_overlaps(seed, blur):
    codes = random_map(seed, blur)
    polygons = smoothed(traced([codes == code for code in range(3)]))
    assert areas(polygons) == pytest.approx(np.bincount(codes.ravel()), rel=2e-4)
    assert (layers_over(polygons, random_points(1500)).sum(0) == 1).mean() > 0.999


def test_a_fifth_of_the_corners_stay_close_to_the_pixels():
    codes = random_map(4, 5)
    batches = traced([codes == 1, codes == 2])
    polygons = smoothed(batches)
    assert len(polygons.x) <= sum(len(batch.x) for batch in batches) / 5
    points = random_points(3000)
    found = np.array([1, 2]) @ layers_over(polygons, points)
    rows = points.imag.astype(int)
    columns = points.real.astype(int)
    assert (found == codes[rows, columns]).mean() > 0.93
    is_deep = ndimage.maximum_filter(codes, 7) == ndimage.minimum_filter(codes, 7)
    assert (found == codes[rows, columns])[is_deep[rows, columns]].all()


def test_neighbours_in_different_batches_share_their_borders(monkeypatch):
    monkeypatch.setattr(smoother, "BATCH_CORNERS", 1)
    monkeypatch.setattr(smoother, "BAND_ROWS", 16)
    codes = random_map(5, 3)
    polygons = smoothed(traced([codes == code for code in range(3)]))
    assert (layers_over(polygons, random_points(3000)).sum(0) == 1).mean() > 0.99  # but for repairs


def test_specks_hairlines_and_overlapping_classes_keep_their_areas():
    specks = np.random.default_rng(6).random(SHAPE) < 0.02
    hairline = np.zeros(SHAPE, bool)
    hairline[np.arange(300), (60 + 50 * np.sin(np.arange(300) / 50)).astype(int)] = True
    masks = [specks, hairline, random_map(7, 3) == 0, random_map(8, 3) == 0]
    assert areas(smoothed(traced(masks))) == pytest.approx([each.sum() for each in masks], rel=5e-4)


def test_neither_order_nor_threads_change_an_outline():
    codes = random_map(9, 1.5)
    batches = traced([codes == code for code in range(3)])
    one = smoothed(batches, Job(threads=1))
    other = smoothed(batches[::-1], Job(threads=3))
    assert Counter(zip(*edges(one))) == Counter(zip(*edges(other)))


def test_a_drawn_polygon_stays_as_it_is():
    x = np.array([10.3, 11, 12.5, 40])
    drawn = PolygonBatch(x, np.array([5, 6.5, 6.5, 1]), np.array([0, 4]), np.arange(2), np.zeros(1))
    assert smoothed([drawn]).x.tolist() == x.tolist()
