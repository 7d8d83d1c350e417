"""A raster file's raw bands, for any thread and any window, however they lie on disk."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np
from rasterio.enums import ColorInterp, MaskFlags

from ..base.errors import Cancelled, UnusableInput
from ..base.grid import Grid, metres_per_unit
from ..base.job import Job
from ..base.messages import tr
from ..base.windows import Window, tile_windows
from .coverage import Coverage
from .gdal_state import GDAL_ERRORS, open_dataset, small_block_cache, strict_decoding
from .header import UPRIGHT, exif_orientation, foreign_colour_space
from .refusals import require_image, unreadable
from .sampling import SAMPLE_SIDE, spread_windows
from .scratch import Scratch
from .source import RasterSource
from .storage import Storage

STRIP_PIXELS = 4 << 20  # decoded at a time for the working copy
# How much is read in the search for a flat patch, by what the file's storage makes cheap.
PLAIN_BLOCKS = 8
PLAIN_ROWS = 64
CLOSEST_PLAIN_ROWS = 16
PLAIN_SQUARES = 49


class RasterFile:
    """Reads what a `RasterSource` describes. Close it after use.

    `roles`, `descriptions` and `nodata` have an entry for each band. `bits` is the depth that the
    file states, or 0. `files` lists every file that is read, side files included. `orientation` is
    EXIF's number for a plain photo that is stored turned or mirrored; it is read as stored.
    """

    def __init__(self, source: RasterSource, caps_cache: bool = True) -> None:
        """`caps_cache` is for a run; a file that stays open must leave QGIS its GDAL cache."""
        self.source = source
        self.path = source.path
        self._idle_datasets: list[Any] = []
        self._working_copy: Scratch | None = None
        self._closed = False
        self._readers = 0
        self._readers_changed = threading.Condition()
        with ExitStack() as self._resources:
            with self._borrow_dataset() as dataset:
                require_image(dataset, self.path.name)
                self._describe(dataset)
            if caps_cache:
                self._resources.enter_context(small_block_cache())
            self._resources = self._resources.pop_all()

    def _describe(self, dataset: Any) -> None:
        self.grid = _read_grid(dataset, self.source)
        self.files: list[str] = dataset.files
        self.tags: dict[str, str] = dataset.tags()
        self.dtype = np.result_type(*dataset.dtypes)
        self.roles: tuple[ColorInterp, ...] = dataset.colorinterp
        self.descriptions: tuple[str | None, ...] = dataset.descriptions
        self.nodata: tuple[float | None, ...] = tuple(
            None if number in self.source.ignored_nodata else value
            for number, value in enumerate(dataset.nodatavals, 1)
        )
        self.foreign_colour_space = foreign_colour_space(dataset)
        # Georeferencing says which way is up, whatever the camera noted.
        self.orientation = UPRIGHT if self.grid.georeferenced else exif_orientation(dataset)
        self.bits = int(dataset.tags(1, "IMAGE_STRUCTURE").get("NBITS", 0))
        self.palette: dict[int, tuple[int, ...]] = {}
        if self.roles[0] == ColorInterp.palette:
            with suppress(ValueError):  # a change of data type keeps the label, and drops the table
                self.palette = dataset.colormap(1)
        self._storage = Storage.of(dataset)
        self._has_own_mask = _has_own_mask(dataset)
        marks_gaps = self._has_own_mask or self.nodata[0] is not None
        self._coverage = None if marks_gaps else Coverage.of(dataset, self._storage)
        self.has_mask = self._has_own_mask or self._coverage is not None

    def prepare(self, job: Job) -> None:
        """Get ready for reading tiles. A file stored in whole rows is decoded here, once."""
        rows, columns = self.grid.shape
        if not self._storage.in_strips:
            # A file that was cut short fails here, before any long work.
            self.read(Window(rows - 1, columns - 1, rows, columns))
        elif self._working_copy is None:
            self._working_copy = self._decode_all(job)

    def _decode_all(self, job: Job) -> Scratch:
        copy = Scratch(len(self.roles) + self.has_mask, self.grid.shape, self.dtype, self.path)
        self._resources.enter_context(closing(copy))
        columns = self.grid.shape[1]
        block_rows = self._storage.block_rows
        strip_rows = max(1, STRIP_PIXELS // columns // block_rows) * block_rows
        if self._storage.top_down_only:
            job = replace(job, threads=1)
        for strip in job.map(self.read, tile_windows(self.grid.shape, strip_rows, columns)):
            copy.append(strip)
        return copy

    def read_plain_parts(self, job: Job) -> list[np.ndarray]:
        """Parts that are quick to read, and in which a large flat patch would probably show.

        Each is as `read` gives it, but its rows need not be neighbours.
        """
        if self._working_copy:
            row_step = max(CLOSEST_PLAIN_ROWS, self.grid.shape[0] // PLAIN_ROWS)
            return [self._working_copy.read(Window(0, 0, *self.grid.shape), row_step)]
        windows = self._storage.plainest_blocks(PLAIN_BLOCKS)
        windows = windows or spread_windows(self.grid.shape, PLAIN_SQUARES, SAMPLE_SIDE)
        return list(job.map(self.read, windows))

    def read(self, window: Window) -> np.ndarray:
        """Bands x rows x columns, followed by the mask (1 for shown) if the file has one."""
        if self._working_copy:
            return self._working_copy.read(window)
        count = len(self.roles)
        span = ((window.top, window.bottom), (window.left, window.right))
        bands = np.empty((count + self.has_mask, *window.shape), self.dtype)
        with self._borrow_dataset() as dataset:
            if len(set(dataset.dtypes)) == 1:
                dataset.read(window=span, out=bands[:count])
            else:
                for number in dataset.indexes:
                    bands[number - 1] = dataset.read([number], window=span)[0]
            if self._has_own_mask:
                bands[count] = dataset.read_masks([1], window=span)[0] > 0
        if self._coverage is not None:
            # Where a source begins within a pixel, GDAL may or may not draw that pixel.
            bands[count] = self._coverage.mask(window) | bands[:count].any(0)
        return bands

    @contextmanager
    def _borrow_dataset(self) -> Iterator[Any]:
        """A rasterio dataset that no other thread is using."""
        with self._readers_changed:
            if self._closed:
                raise Cancelled(tr("“{name}” has been closed.", name=self.path.name))
            self._readers += 1
            dataset = self._idle_datasets.pop() if self._idle_datasets else None
        try:
            with strict_decoding():
                if dataset is None:
                    name = self.source.dataset or self.path
                    dataset = open_dataset(name, **self._open_options())
                    self._resources.enter_context(closing(dataset))
                yield dataset
        except GDAL_ERRORS as error:
            raise unreadable(self.path, error, was_opened=dataset is not None) from error
        finally:
            with self._readers_changed:
                if dataset is not None:
                    self._idle_datasets.append(dataset)
                self._readers -= 1
                self._readers_changed.notify_all()

    def _open_options(self) -> dict[str, str]:
        """In upper case, so that none is taken for an argument of rasterio's own."""
        return {name.upper(): value for name, value in self.source.open_options.items()}

    def close(self) -> None:
        """Free the file, once no thread is in the middle of a tile, as after a failure."""
        with self._readers_changed:
            self._closed = True
            self._readers_changed.wait_for(lambda: not self._readers)
        self._resources.close()


def _has_own_mask(dataset: Any) -> bool:
    """Whether GDAL's mask is more than a copy of the alpha band or of each band's nodata."""
    flags = set(dataset.mask_flag_enums[0])
    return flags in ({MaskFlags.per_dataset}, {MaskFlags.per_dataset, MaskFlags.nodata}, set())


def _read_grid(dataset: Any, source: RasterSource) -> Grid:
    """Where the pixels lie. What the user has set wins over what the file says."""
    if not dataset.transform.is_identity:
        crs = source.crs or (dataset.crs.to_wkt() if dataset.crs else "")
        return Grid(dataset.shape, dataset.transform, crs, source.unit_m or metres_per_unit(crs))
    control_points, _ = dataset.gcps
    if control_points or dataset.rpcs:
        raise UnusableInput(
            tr(
                "“{name}” is placed by control points only: "
                "apply them with “Warp (reproject)” first.",
                name=source.path.name,
            )
        )
    return Grid(dataset.shape, crs=source.crs, georeferenced=False)
