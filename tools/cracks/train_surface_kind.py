"""Train the judge of surfaces: python tools/cracks/train_surface_kind.py DATA_FOLDER OUTPUT_FOLDER

It learns to tell plain wall from carving and painting, by the features of the pretrained network.
It does not depend on the crack network.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from drawing import SIDE, happens, log_uniform, plaster
from drawn_cracks import add_crack, add_crack_network
from lookalikes import add_aggregate, add_flaking, add_rough_masonry
from numpy.random import Generator
from photos import Photo, crop, load_photos, rephotograph
from regressions import save_regression, train_from_command_line
from skimage.transform import resize_local_mean
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler

sys.path.append(str(Path(__file__).parents[1]))
import checkout

checkout.import_checkout()

from decaymap.core.base.job import Job  # noqa: E402
from decaymap.core.detect.cracks.surface_kind import CELLS, describe_cells  # noqa: E402
from decaymap.core.features.dinov2 import load_network  # noqa: E402

PICTURES = 900
SHARES = {
    "masonry": 0.16,
    "hairline": 0.07,
    "wall": 0.14,
    "growth": 0.02,
    "generated": 0.11,
    "carving": 0.28,
    "painting": 0.22,
}
ORNATE_KINDS = ("carving", "painting")
SPLIT_CHANCE = 0.25  # that a picture shows two surfaces side by side
CELLS_A_PICTURE = 10  # that are learned from
LEAST_DEVIATION = 6  # of 255, in an ornate cell; a flatter one is sky, backdrop or bare ground
PENALTIES = (0.0003, 0.001, 0.003, 0.01)  # scikit-learn's C, chosen by cross-validation


class Picture(NamedTuple):
    """SIDE x SIDE x RGB as bytes, whether it is plain wall, and the name of its source."""

    image: np.ndarray
    is_plain: bool
    source: str


def train_surface_kind(data: Path, folder: Path, seed: int) -> None:
    """Write `surface_kind.npz` into the folder."""
    features, is_plain, sources = map(np.array, zip(*_cells(data, seed)))
    scaler = StandardScaler().fit(features)
    folds = list(GroupKFold(3).split(features, groups=sources))
    regression = LogisticRegressionCV(
        Cs=PENALTIES, cv=folds, scoring="neg_log_loss", class_weight="balanced", max_iter=100
    ).fit(scaler.transform(features), is_plain)
    print(f"log loss on unseen photos, by penalty: {-regression.scores_[True].mean(0)}")
    save_regression(regression, scaler, folder / "surface_kind.npz")


def _cells(data: Path, seed: int) -> Iterator[tuple[np.ndarray, bool, str]]:
    """The features of cells, each with whether it is plain wall, and its source."""
    job = Job()
    network = load_network(job)
    random = np.random.default_rng(seed)
    photos = load_photos(data)
    for _ in range(PICTURES):
        left = _draw_picture(random, photos)
        right = _draw_picture(random, photos) if happens(random, SPLIT_CHANCE) else left
        border = random.integers(2, CELLS - 1)
        border_px = SIDE * border // CELLS
        image = np.hstack([left.image[:, :border_px], right.image[:, border_px:]])
        features = describe_cells(network, image.transpose(2, 0, 1) / np.float32(255), job)
        deviations = _deviations(image.mean(2))
        for row, column in random.integers(CELLS, size=(CELLS_A_PICTURE, 2)):
            picture = left if column < border else right
            if picture.is_plain or deviations[row, column] > LEAST_DEVIATION:
                yield features[row, column].copy(), picture.is_plain, picture.source


def _deviations(grey: np.ndarray) -> np.ndarray:
    """The standard deviation within each cell."""
    means = resize_local_mean(grey, (CELLS, CELLS))
    return np.sqrt(np.abs(resize_local_mean(grey**2, (CELLS, CELLS)) - means**2))


def _draw_picture(random: Generator, photos: dict[str, list[Photo]]) -> Picture:
    kind = str(random.choice(list(SHARES), p=list(SHARES.values())))
    if kind == "generated":
        return Picture(rephotograph(random, _generated_wall(random)), True, str(random.random()))
    photo = photos[kind][random.integers(len(photos[kind]))]
    least_share = 0.25 if kind in ORNATE_KINDS else 0.15
    side_px = max(min(photo.image.size) * log_uniform(random, least_share, 1), SIDE * 0.8)
    factor = max(int(side_px / SIDE), 1)
    reduced = Photo(photo.image.reduce(factor), photo.mask.reduce(factor), photo.source)
    image, _ = crop(random, reduced, SIDE * factor / side_px)
    if kind == "painting" and happens(random, 0.5):
        image = add_flaking(random, image)
    if kind == "wall" and happens(random, 0.4):
        image, _ = add_crack(random, image, (0.9, 14))
    return Picture(rephotograph(random, image), kind not in ORNATE_KINDS, photo.source)


def _generated_wall(random: Generator) -> np.ndarray:
    image = plaster(random)
    if happens(random, 0.2):
        return add_crack_network(random, image)[0]
    if happens(random, 0.3):
        image = add_aggregate(random, image)
    elif happens(random, 0.4):
        image = add_rough_masonry(random, image)
    return add_crack(random, image, (0.9, 20))[0]


if __name__ == "__main__":
    train_from_command_line(train_surface_kind, __doc__)
