"""The stone finder on labelled walls, on sample façades, and on surfaces that have no stones."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

import headless
import numpy as np
from rasterio import features
from skimage import measure

from decaymap.core import api
from decaymap.core.sample.wall import GRID
from decaymap.core.survey.joints import joints_between

from .photos import PIXEL_TRANSFORM, photo_paths, read_photo

LEAST_IOU = 0.75
CRUMB_SHARE = 0.1  # of the median stone; smaller labels are not scored
RIM_PX = 3  # a stone this near to the photo's edge is cut by it, and is not scored
SAMPLE_SEEDS = range(5)
WITHOUT_STONES = ("lacunae", "murals", "spalling")


def score(data_folder: Path) -> None:
    """Print the F1 by kind of wall, the error in joint length, and the false stones."""
    scores = defaultdict(list)
    for path in photo_paths(data_folder / "stones-test"):
        truth = read_photo(path.parents[1] / "masks" / f"{path.stem}.png")[..., 0].astype(int)
        whole = _whole_stones(truth)
        outline = max(measure.find_contours(truth == whole[len(whole) // 2], 0.5), key=len)
        example = {"type": "Polygon", "coordinates": [(outline[::4, ::-1] + 0.5) * (1, -1)]}
        kind = path.stem.split("__")[0]
        for given, examples in (("the photo alone", None), ("one traced stone", [example])):
            found = _as_numbers(api.find_stones(path, examples=examples).stones, truth.shape)
            scores[kind, given].append(_f1(found, truth, whole))
    for (kind, given), values in scores.items():
        print(f"{kind}, from {given}: F1 {np.mean(values):.2f}, the lowest {min(values):.2f}")

    print("sample façades, error in joint length:", *map(_joint_error, SAMPLE_SEEDS))
    for name in WITHOUT_STONES:
        counts = [
            len(api.find_stones(path).stones.rows) for path in photo_paths(data_folder / name)
        ]
        print(f"{name}: stones on {np.count_nonzero(counts)} of {len(counts)} photos")


def _whole_stones(truth: np.ndarray) -> list[int]:
    """The numbers of the stones that are scored, the smallest first."""
    sizes = np.bincount(truth.ravel())
    inner_sizes = np.bincount(truth[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX].ravel(), minlength=len(sizes))
    inner = np.flatnonzero((sizes > 0) & (sizes == inner_sizes))
    inner = inner[inner > 0]
    return sorted(inner[sizes[inner] >= CRUMB_SHARE * np.median(sizes[inner])], key=sizes.item)


def _as_numbers(stones: api.Table, shape: tuple[int, int]) -> np.ndarray:
    numbers = np.zeros(shape, np.int32)
    for number, feature in enumerate(api.feature_collection(stones)["features"], 1):
        features.rasterize([(feature["geometry"], number)], out=numbers, transform=PIXEL_TRANSFORM)
    return numbers


def _f1(found: np.ndarray, truth: np.ndarray, whole: list[int]) -> float:
    """Only the stones' faces count, so it does not matter who is given the joints."""
    on_face = (truth > 0) & (found > 0)
    shared = np.zeros((truth.max() + 1, found.max() + 1))
    np.add.at(shared, (truth[on_face], found[on_face]), 1)
    found_sizes = shared.sum(0)
    unions = np.bincount(truth.ravel())[whole, None] + found_sizes - shared[whole]
    matches = (shared[whole] >= LEAST_IOU * unions).sum()
    claimed = (2 * shared[whole].sum(0) > found_sizes).sum()
    return 2 * matches / (len(whole) + claimed)


def _joint_error(seed: int) -> str:
    photo = headless.scratch_folder() / "sample.tif"
    layers = api.feature_collection(api.create_sample(photo, seed=seed).stones)
    stones = [api.Shape(each["geometry"]) for each in layers["features"]]
    true_m = sum(
        joint.length for joint in joints_between(stones[:-1], GRID)
    )  # the last is the mural
    return f"{api.find_stones(photo).joint_length_m / true_m - 1:+.1%}"
