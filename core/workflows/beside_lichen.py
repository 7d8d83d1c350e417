"""Taking the moss detector's findings away from the lichen that the classifier has mapped.

Many lichens are yellowish green, most of all at their rims. Left so, they would be priced as moss.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..base.filters import dilate
from ..base.job import Job
from ..base.windows import Window
from ..detect.moss.detector import GROWTH, NO_GROWTH
from ..maps.classmap import ClassMap
from ..maps.writing import PendingMap, write_map

LICHEN_TERM = "lichen"
RIM_PX = 24  # green this near to lichen is its rim, or a fleck of the same colony


def clear_beside_lichen(growth_path: Path, classes_path: Path, output: Path, job: Job) -> None:
    """Copy the detector's map without its growth on and beside a class map's lichen."""
    with ClassMap.open(growth_path) as growth, ClassMap.open(classes_path) as classes:
        lichens = [entry.code for entry in classes.legend.decay if entry.term_id == LICHEN_TERM]

        def paint(window: Window, _with_confidence: bool) -> np.ndarray:
            codes = growth.read(window)
            is_growth = codes == GROWTH
            if is_growth.any():
                around = window.grown(RIM_PX).clipped(classes.grid.shape)
                is_near = dilate(np.isin(classes.read(around), lichens), RIM_PX)
                is_rim = is_growth & is_near[window.within(around)]
                codes = np.where(is_rim, np.uint8(NO_GROWTH), codes)
            return codes[None]

        write_map(PendingMap(growth.grid, growth.full_legend, paint, growth.record), output, job)
