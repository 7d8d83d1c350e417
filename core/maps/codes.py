"""A class map's pixels as codes, however another tool has saved them."""

from __future__ import annotations

import numpy as np
from rasterio.enums import ColorInterp

from ..base.errors import UnusableInput, format_list
from ..base.messages import tr
from ..base.windows import Window
from ..legend.legend import NO_CLASS, NOT_SURVEYED, UNCLASSIFIED, Legend
from ..legend.roles import Role
from ..raster.file import RasterFile
from ..regions.patches import CODE_COUNT

MOST_CODES_NAMED = 5  # in a message


def count_codes(codes: np.ndarray, legend: Legend) -> np.ndarray:
    """The number of pixels of each code from 0 to 255. Only classes are counted, so 0 has none."""
    pixels = np.zeros(CODE_COUNT, np.int64)
    for entry in (*legend, NO_CLASS):  # for a few classes, far faster than np.bincount
        pixels[entry.code] = np.count_nonzero(codes == entry.code)
    return pixels


def blank_not_wall(codes: np.ndarray, legend: Legend) -> np.ndarray:
    """The codes with the classes that are not wall turned into "not surveyed"."""
    for entry in legend.with_role(Role.NOT_WALL):
        codes = codes * (codes != entry.code)
    return codes


class CodeReader:
    """Reads one band of any data type. Nodata, NaN, alpha and masks all mean "not surveyed"."""

    def __init__(self, file: RasterFile, legend: Legend) -> None:
        self._file = file
        self._name = file.path.name
        self._legend = legend
        self._nodata = file.nodata[0]
        self._known = [NOT_SURVEYED, UNCLASSIFIED, *(entry.code for entry in legend)]
        self._first_unknown = min(set(range(CODE_COUNT + 1)) - set(self._known))
        self._check_bands()

    def _check_bands(self) -> None:
        if self._file.roles[1:] not in ((), (ColorInterp.alpha,)):
            raise UnusableInput(
                tr(
                    "“{name}” has {count} bands, so it is a picture of a class map: "
                    "choose the map itself, or export it as raw data.",
                    name=self._name,
                    count=len(self._file.roles),
                )
            )
        for entry in self._legend.wall:
            if entry.code == self._nodata:
                raise UnusableInput(
                    tr(
                        "The nodata value of “{name}” is {code}, which is also its class "
                        "“{class_name}”: set nodata to 0.",
                        name=self._name,
                        code=entry.code,
                        class_name=entry.label,
                    )
                )

    def read(self, window: Window) -> np.ndarray:
        """The window's rows x columns as uint8. Refuses any value that the legend lacks."""
        values, *opacities = self._file.read(window)
        for opacity in opacities:
            values[opacity == 0] = NOT_SURVEYED
        if self._nodata:
            with np.errstate(over="ignore"):  # a float32 file may state a float64 nodata value
                values[values == self._nodata] = NOT_SURVEYED
        if values.dtype.kind == "f":
            values[np.isnan(values)] = NOT_SURVEYED
        if not self._is_plainly_known(values):
            self._refuse_unknown(values[~np.isin(values, self._known)])
        return blank_not_wall(values.astype(np.uint8, copy=False), self._legend)

    def _is_plainly_known(self, values: np.ndarray) -> bool:
        """A quick test for the usual map: bytes, with classes from 1 on and no gaps."""
        if values.dtype != np.uint8:
            return False
        if int(values.max(initial=0)) < self._first_unknown:
            return True
        return int((values + np.uint8(1)).max()) <= self._first_unknown  # 255 wraps round to 0

    def _refuse_unknown(self, unknown: np.ndarray) -> None:
        if not len(unknown):
            return
        values = np.unique(unknown)
        if (values != np.round(values)).any():
            raise averaged_codes(self._name)
        raise UnusableInput(
            tr(
                "“{name}” holds the code {codes}, which its legend lacks. Painted by hand, it must "
                "be one of the map's classes; as padding, it must be 0 or nodata; and a map may "
                "only be resampled by “Nearest neighbour”.",
                name=self._name,
                codes=format_list((f"{value:g}" for value in values), MOST_CODES_NAMED),
            )
        )


def averaged_codes(name: str) -> UnusableInput:
    """The error for a map whose codes were treated as brightness."""
    return UnusableInput(
        tr(
            "“{name}” was resampled by averaging or interpolating, which mixes its class codes: "
            "use the original map, or resample it by “Nearest neighbour”.",
            name=name,
        )
    )
