"""Outlining by clicks, and tracing a crack between its ends, against reference masks."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from rasterio.features import rasterize
from scipy import ndimage, spatial
from skimage.graph import MCP_Geometric
from skimage.morphology import skeletonize

from decaymap.core.assist.crack_tracing import trace_crack
from decaymap.core.assist.outliner import Click, Outliner
from decaymap.core.base.windows import Window
from decaymap.core.detect.cracks.branches import Branch
from decaymap.core.raster.orthophoto import Orthophoto
from decaymap.core.regions.wkb import wkb_to_geojson

from .photos import photo_paths, photos_with_masks

PATCHES_OF_A_PHOTO = 5
SMALLEST_PATCH_PX = 300
CLICKS = 3
SHORTEST_CRACK_PX = 80
MISS_PX = 3  # each click on a crack is this far from its end
NEAR_PX = 3  # a traced line is on its crack if it is this near the mask


def score(data_folder: Path) -> None:
    """Print the mean IoU after each click, and the errors of traced cracks."""
    for name in ("lacunae", "spalling"):
        score_outlines(data_folder / name)
    for name in ("cracks-concrete-test", "cracks-brick-test"):
        score_cracks(data_folder / name)


def score_outlines(photo_set: Path) -> None:
    """Click on the largest patches of each photo, with all of the photo in view."""
    scores = []
    for photo, mask in _opened_photos(photo_set):
        for patch in _largest_patches(mask, PATCHES_OF_A_PHOTO):
            if patch.sum() >= SMALLEST_PATCH_PX:
                scores.append(list(_click_on(photo, patch)))
    ious, seconds = np.transpose(scores, (2, 0, 1))
    means = ", ".join(f"{mean:.3f}" for mean in ious.mean(0))
    print(f"{photo_set.name}: {len(scores)} patches, IoU after each click {means}")
    print(f"  CPU seconds a click: median {np.median(seconds):.3f}, most {seconds.max():.3f}")


def score_cracks(photo_set: Path) -> None:
    """Trace the longest crack of each photo, from clicks beside its two ends."""
    random = np.random.default_rng(0)
    scores = []
    for photo, mask in _opened_photos(photo_set):
        reference = longest_crack(mask)
        if _length(reference) >= SHORTEST_CRACK_PX:
            angles = random.uniform(0, 2 * np.pi, 2)
            misses = MISS_PX * np.column_stack([np.cos(angles), np.sin(angles)])
            ends = np.clip(reference[[0, -1]] + misses, 0.5, np.subtract(mask.shape[::-1], 0.5))
            scores.append(compare_crack(photo, ends, reference, mask))
    length_error, distance_px, on_crack, seconds = np.transpose(scores)
    print(
        f"{photo_set.name}: {len(scores)} cracks, {np.sum(on_crack >= 0.9)} followed for 90% or "
        f"more; {on_crack.mean():.1%} of a line is on a crack; median distance "
        f"{np.median(distance_px):.1f} px; length off by {np.median(np.abs(length_error)):.1%} in "
        f"the median, {length_error.mean():+.1%} on average; {np.median(seconds):.3f} CPU seconds"
    )


def longest_crack(mask: np.ndarray) -> np.ndarray:
    """The smoothed centre line, as n x (column, row), between the ends of the largest crack."""
    (crack,) = _largest_patches(mask, 1)
    skeleton = skeletonize(crack)
    end = np.argwhere(skeleton)[0]
    for _ in range(2):  # the farthest pixel from any is one end, and from there the other
        paths = MCP_Geometric(np.where(skeleton, 1.0, np.inf))
        distances, _ = paths.find_costs([tuple(end)])
        end = np.unravel_index(np.where(skeleton, distances, -1).argmax(), mask.shape)
    pixels = np.array(paths.traceback(end))[:, ::-1]
    return Branch(pixels, np.ones(len(pixels)), (1, 1)).centre_line()


def compare_crack(
    photo: Orthophoto, ends: np.ndarray, reference: np.ndarray, mask: np.ndarray
) -> tuple[float, float, float, float]:
    """A traced line's error of length, distance to the reference, share on the mask, and time."""
    started = time.process_time()
    traced = trace_crack(photo, *photo.grid.to_map(ends))
    seconds = time.process_time() - started
    if traced is None:  # counted as wholly wrong
        return -1, np.inf, 0, seconds
    line = photo.grid.to_pixels(traced.points)
    along = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
    points = np.column_stack([np.interp(np.arange(along[-1]), along, axis) for axis in line.T])
    to_reference, _ = spatial.KDTree(reference).query(points)
    to_mask, _ = spatial.KDTree(np.argwhere(mask)[:, ::-1] + 0.5).query(points)
    length_error = along[-1] / _length(reference) - 1
    return length_error, to_reference.mean(), np.mean(to_mask <= NEAR_PX), seconds


def _opened_photos(photo_set: Path) -> Iterator[tuple[Orthophoto, np.ndarray]]:
    for path, (_, _, mask) in zip(photo_paths(photo_set), photos_with_masks(photo_set)):
        with Orthophoto.open(path) as photo:
            yield photo, mask


def _largest_patches(mask: np.ndarray, count: int) -> list[np.ndarray]:
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    sizes = np.bincount(labels.ravel())[1:]
    return [labels == 1 + index for index in np.argsort(-sizes)[:count]]


def _click_on(photo: Orthophoto, patch: np.ndarray) -> Iterator[tuple[float, float]]:
    """The IoU and the CPU seconds of each click, which is at the deepest point of the error."""
    outliner = Outliner(photo, Window(0, 0, *patch.shape))
    found = np.zeros_like(patch)
    clicks = []
    for _ in range(CLICKS):
        _, row, column = max(_deepest_point(patch & ~found), _deepest_point(found & ~patch))
        x, y = photo.grid.to_map(np.array([column, row]) + 0.5)
        clicks.append(Click(x, y, bool(patch[row, column])))
        started = time.process_time()
        outline = outliner.outline(clicks)
        seconds = time.process_time() - started
        if outline:
            shapes = [wkb_to_geojson(outline)]
            found = rasterize(shapes, patch.shape, transform=photo.grid.transform) > 0
        yield (found & patch).sum() / (found | patch).sum(), seconds


def _deepest_point(error: np.ndarray) -> tuple[float, int, int]:
    """Its depth, row and column. The photo's border counts as an edge of the error."""
    if not error.any():
        return 0, 0, 0
    ((rows, columns),) = ndimage.find_objects(error.view(np.uint8))
    depths = ndimage.distance_transform_edt(np.pad(error[rows, columns], 1))[1:-1, 1:-1]
    row, column = np.unravel_index(depths.argmax(), depths.shape)
    return depths.max(), rows.start + row, columns.start + column


def _length(points: np.ndarray) -> float:
    return float(np.hypot(*np.diff(points, axis=0).T).sum())
