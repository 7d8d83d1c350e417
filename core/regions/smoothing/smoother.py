"""Smoothing all polygons of a map in two passes, with only a few batches in memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, NamedTuple

import numpy as np

from ...base.grid import Grid
from ...base.job import Job
from ..polygons import PolygonBatch
from .borders import CutRings
from .corners import follows_pixel_edges
from .junctions import JunctionFinder, Junctions, SortedCorners
from .pinches import resolve_pinches
from .simplifying import simplify
from .spool import Spool, Ticket
from .touching import part_touching_corners

ON_CORNER_PX = 0.02  # a point this close to a pixel's corner is that corner
# Polygons are smoothed together by the band of rows in which they end, whatever their order.
BAND_ROWS = 128
BATCH_CORNERS = 1_000_000
MOST_THREADS = 4  # each takes some 150 MB


class _Prepared(NamedTuple):
    """`bands` and `corners` are of the polygons that follow the pixels; `drawn` are the others."""

    drawn: PolygonBatch
    bands: dict[int, PolygonBatch]
    corners: SortedCorners | None


def smooth_polygons(
    batches: Iterable[PolygonBatch], grid: Grid, tolerance_px: float, file: IO[bytes], job: Job
) -> Iterator[PolygonBatch]:
    """The polygons, in map coordinates and in another order, each with the area that it had.

    One that does not follow the edges of the grid's pixels was drawn, and stays as it is. Parts of
    one label that touch at a corner may be joined. `file` is an empty one to work in. Progress is
    reported for the second pass, which begins when `batches` is spent.
    """
    job = replace(job, threads=min(job.threads, MOST_THREADS))
    spool = Spool(file)
    finder = JunctionFinder(spool)
    bands: dict[int, list[list[Ticket]]] = {}
    for prepared in job.map(lambda batch: _prepare(batch, grid), filter(len, batches)):
        if len(prepared.drawn):
            yield prepared.drawn
        if prepared.corners:
            finder.add(prepared.corners)
        for band, rings in prepared.bands.items():
            tickets = [spool.put(array) for array in vars(rings).values()]
            bands.setdefault(band, []).append(tickets)
    junctions = finder.finish()

    def load(group: list[list[Ticket]]) -> PolygonBatch:
        return PolygonBatch.concatenate([PolygonBatch(*map(spool.get, each)) for each in group])

    def smooth(rings: PolygonBatch) -> PolygonBatch:
        return _smooth(rings, junctions, tolerance_px).transformed(grid.transform)

    groups = _group_bands(bands)
    for done, smoothed in enumerate(job.map(smooth, map(load, groups)), 1):
        yield smoothed
        job.advance(done / len(groups))


def _prepare(batch: PolygonBatch, grid: Grid) -> _Prepared:
    exact = batch.transformed(~grid.transform)
    rows, columns = grid.shape
    x = np.rint(exact.x).clip(0, columns)
    y = np.rint(exact.y).clip(0, rows)
    is_regular = (np.abs(x - exact.x) < ON_CORNER_PX) & (np.abs(y - exact.y) < ON_CORNER_PX)
    rings = replace(batch, x=x.astype(np.int32), y=y.astype(np.int32))
    is_regular &= follows_pixel_edges(rings)
    is_traced = np.logical_and.reduceat(is_regular, rings.first_corners)
    drawn = batch.select(~is_traced)
    if not is_traced.any():
        return _Prepared(drawn, {}, None)
    rings = resolve_pinches(rings.select(is_traced))
    band = np.maximum.reduceat(rings.y, rings.first_corners) // BAND_ROWS
    bands = {number: rings.select(band == number) for number in np.unique(band).tolist()}
    return _Prepared(drawn, bands, SortedCorners.of(rings))


def _group_bands(bands: dict[int, list[list[Ticket]]]) -> list[list[list[Ticket]]]:
    """From the top down, as many bands together as have `BATCH_CORNERS`."""
    groups: list[list[list[Ticket]]] = []
    corner_count = BATCH_CORNERS
    for band in sorted(bands):
        if corner_count >= BATCH_CORNERS:
            groups.append([])
            corner_count = 0
        groups[-1] += bands[band]
        corner_count += sum(tickets[0].length for tickets in bands[band])
    return groups


def _smooth(rings: PolygonBatch, junctions: Junctions, tolerance_px: float) -> PolygonBatch:
    cut = CutRings.of(rings, junctions)
    return part_touching_corners(cut.joined(simplify(cut.borders, tolerance_px)))
