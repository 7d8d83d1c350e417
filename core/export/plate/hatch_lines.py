"""The lines of a hatch, cut to the patches that it fills.

QGIS would clip a pattern to each patch in turn, which is slow and bloats the PDF where there are
thousands. This is the scan-line fill with the even-odd rule, on the hatch's own lines.
"""

from __future__ import annotations

import math

import numpy as np

from ...legend.vocabulary import Hatch
from ...regions.outlines import Outlines
from ...regions.runs import expand_ranges
from ...regions.wkb import segments_wkb


def hatch_lines(
    outlines: Outlines, points: np.ndarray, hatch: Hatch, units_per_mm: float
) -> list[bytes]:
    """A multiline for each direction and patch. `points` is the outlines' corners on the map."""
    spacing = hatch.spacing_mm * units_per_mm
    first_corners = outlines.ring_offsets[outlines.part_offsets[outlines.patch_offsets]]
    starts_edge = np.ones(len(points), bool)
    starts_edge[outlines.ring_offsets[1:] - 1] = False
    edges = np.flatnonzero(starts_edge)
    patch_of_edge = np.searchsorted(first_corners, edges, "right") - 1

    multilines = []
    for angle in map(math.radians, hatch.angles):
        along = np.array([math.cos(angle), math.sin(angle)])
        across = np.array([-math.sin(angle), math.cos(angle)])
        level = points @ across / spacing  # the lines lie where this is a whole number
        low, high = np.ceil(np.sort([level[edges], level[edges + 1]], axis=0)).astype(np.int64)
        crossed, line = expand_ranges(low, high - low)
        start = edges[crossed]
        share = (line - level[start]) / (level[start + 1] - level[start])
        crossings = points[start] + share[:, None] * (points[start + 1] - points[start])

        patch = patch_of_edge[crossed]
        order = np.lexsort((crossings @ along, line, patch))
        segments = crossings[order].reshape(-1, 2, 2)
        new_patch = np.flatnonzero(np.diff(patch[order][::2])) + 1
        multilines += [segments_wkb(each) for each in np.split(segments, new_patch) if len(each)]
    return multilines
