"""Train the close look: python tools/cracks/train_close_look.py DATA_FOLDER OUTPUT_FOLDER

It learns to tell fine cracks from the other lines of which the crack network has an inkling, by the
features of the pretrained network. So run it whenever the crack network has new weights.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from examples import Examples
from regressions import save_regression, train_from_command_line
from scipy import ndimage
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

sys.path.append(str(Path(__file__).parents[1]))
import checkout

checkout.import_checkout()

from decaymap.core.base.filters import dilate  # noqa: E402
from decaymap.core.base.job import Job  # noqa: E402
from decaymap.core.detect.cracks.close_look import describe_line, picture_around  # noqa: E402
from decaymap.core.detect.cracks.evidence import FAINT_LOGIT  # noqa: E402
from decaymap.core.detect.cracks.network import crack_logits  # noqa: E402
from decaymap.core.detect.cracks.patches import EIGHT_NEIGHBOURS  # noqa: E402
from decaymap.core.features.dinov2 import load_network  # noqa: E402

# Pictures by the kind of crop. Cracks in masonry would teach that a joint is one, since they follow
# joints. Those drawn on ornament would teach that any dark line is.
CRACKS = {"hairline": 300, "wall": 400, "lookalike": 200, "plain": 300, "weathered stone": 500}
OTHER_LINES = {
    "carving": 700,
    "painting": 600,
    "wall": 500,
    "lookalike": 350,
    "growth": 100,
    "weathered stone": 200,
}
LEAST_TRACE_PX = 60  # in area
ON_CRACK_PX = 4  # a trace is of a crack within this distance from its mask
PENALTY = 0.0002  # scikit-learn's C; with a weaker one, it learns how the cracks were drawn


def train_close_look(data: Path, folder: Path, seed: int) -> None:
    """Write `close_look.npz` into the folder."""
    examples = Examples(data, seed)
    cracks = list(_describe_lines(examples, CRACKS, of_cracks=True))
    others = list(_describe_lines(examples, OTHER_LINES, of_cracks=False))
    features = np.array(cracks + others)
    is_crack = np.arange(len(features)) < len(cracks)
    scaler = StandardScaler().fit(features)
    regression = LogisticRegression(C=PENALTY, class_weight="balanced")
    regression.fit(scaler.transform(features), is_crack)
    save_regression(regression, scaler, folder / "close_look.npz")


def _describe_lines(
    examples: Examples, counts: dict[str, int], of_cracks: bool
) -> Iterator[np.ndarray]:
    """The features of so many lines of each kind."""
    job = Job()
    network = load_network(job)
    for kind, count in counts.items():
        for _ in range(count):
            rgb, line = _draw_line(examples, kind, of_cracks)
            place = examples.random.choice(np.argwhere(line))
            picture = picture_around(place, line.shape).slices
            yield describe_line(network, rgb[(..., *picture)], line[picture], job)


def _draw_line(examples: Examples, kind: str, of_crack: bool) -> tuple[np.ndarray, np.ndarray]:
    """RGB x rows x columns of a crop, and the mask of the largest such trace in it."""
    while True:
        image, cracks = examples.draw_of_kind(kind)
        if cracks.any() != of_crack:
            continue
        rgb = image.transpose(2, 0, 1) / np.float32(255)
        is_trace = crack_logits(rgb) >= FAINT_LOGIT
        if of_crack:
            is_trace &= dilate(cracks, ON_CRACK_PX)
        numbers, _ = ndimage.label(is_trace, EIGHT_NEIGHBOURS)
        areas = np.bincount(numbers[is_trace], minlength=1)
        if areas.max() >= LEAST_TRACE_PX:
            return rgb, numbers == areas.argmax()


if __name__ == "__main__":
    train_from_command_line(train_close_look, __doc__)
