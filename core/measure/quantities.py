"""Quantities, damage indices and costs for each zone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import UnusableInput
from ..geometry.shapes import Line
from ..job import Job
from ..maps.classmap import ClassMap
from ..maps.legend import NO_CLASS, Legend, MapClass
from ..maps.vocabulary import name_key
from ..tables import Table
from .lengths import Stretches, crack_class
from .rates import Rates
from .zones import Zones, count_pixels, locate_patches

SIZE_BANDS_CM2 = {"p_0_10": 10, "p_10_100": 100, "p_100_1000": 1000, "p_1000_up": np.inf}


def damage_indices(shares: np.ndarray, categories: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The linear and the progressive index after Fitzner and Heinrichs, from shares of the surface by class."""
    return shares @ categories, np.sqrt(shares @ categories**2)


@dataclass(frozen=True)
class Quantities:
    """`figures` holds zones x classes for each column of the result, with NaN for what is unknown."""

    zones: Sequence[str]
    classes: Sequence[MapClass]
    figures: dict[str, np.ndarray]
    has_sound: bool

    @classmethod
    def of(cls, class_map: ClassMap, zones: Zones, lines: Sequence[Line] | None, rates: Rates, job: Job) -> Quantities:
        grid, legend, (counting, locating, following) = (
            class_map.grid,
            class_map.legend,
            job.stages(3, 6, lines is not None),
        )
        crack = crack_class(legend) or replace(Legend.named(["crack"]).classes[0], code=0)
        classes = [*legend, *([crack] if lines is not None and not crack.code else []), NO_CLASS]
        _check(rates, classes, crack if lines is not None else None, grid.unit_m)
        pixel_m2, shape = grid.pixel_m2 or np.nan, (len(zones.names), len(classes))
        is_decay = np.array([entry.decay for entry in classes])

        stretches = None if lines is None else Stretches.of(lines, class_map, following.part(0, 0))
        pixels = count_pixels(class_map, zones.runs, shape[0], [entry.code for entry in classes], counting)
        if not pixels.any():
            raise UnusableInput(f"No zone overlaps the surveyed surface of “{class_map.name}”.")
        surveyed = np.where(pixels.any(1), pixels.sum(1), np.nan)[:, None]
        figures = {"pixels": pixels, "area_m2": pixels * pixel_m2, "percent": 100 * pixels / surveyed}

        zone, code, size = locate_patches(class_map, zones, locating)
        column = np.zeros(256, int)
        column[[entry.code for entry in classes]] = range(len(classes))
        band = np.searchsorted(list(SIZE_BANDS_CM2.values())[:-1], np.round(size * pixel_m2 * 1e4, 6), "right")
        patches = np.zeros((*shape, len(SIZE_BANDS_CM2)))
        np.add.at(patches, (zone, column[code], band), 1)
        patches[:, ~is_decay] = np.nan
        figures["patches"] = patches.sum(2)
        figures |= {name: patches[..., n] + 0 * pixel_m2 for n, name in enumerate(SIZE_BANDS_CM2)}

        figures["crack_m"] = np.full(shape, np.nan)
        if stretches:
            zone, piece = zones.holding(stretches.position)
            figures["crack_m"][:, classes.index(crack)] = np.bincount(zone, stretches.length[piece], shape[0]) * (
                grid.unit_m or np.nan
            )
        keys = [name_key(entry.name) for entry in classes]
        if rates.categories:
            figures["category"] = np.broadcast_to([rates.categories.get(key, 0) for key in keys], shape)
        if rates.prices:
            amounts = {"m2": figures["area_m2"], "m": figures["crack_m"], "patch": figures["patches"]}
            prices = [rates.prices.get(key, (np.nan, "m2")) for key in keys]
            figures["cost"] = np.column_stack([price * amounts[unit][:, n] for n, (price, unit) in enumerate(prices)])
        shown = slice(None if pixels[:, -1].any() else -1)
        return cls(
            zones.names, classes[shown], {name: values[:, shown] for name, values in figures.items()}, legend.has_sound
        )

    def by_class(self) -> Table:
        """A row for each zone and class."""
        labels = {
            "zone": np.repeat(self.zones, len(self.classes)),
            "class": np.tile([c.name for c in self.classes], len(self.zones)),
        }
        return _table(labels, {name: values.ravel() for name, values in self.figures.items()})

    def by_zone(self) -> Table:
        figures, is_decay = self.figures, np.array([entry.decay for entry in self.classes])
        decayed = figures["pixels"] * is_decay
        names = np.array([entry.name for entry in self.classes], object)
        sums = {
            "area_m2": figures["area_m2"].sum(1),
            "decayed_m2": figures["area_m2"] @ is_decay,
            "percent": figures["percent"] @ is_decay + (0 if self.has_sound else np.nan),
            "crack_m": np.fmax.reduce(figures["crack_m"], axis=1),
        }
        if "category" in figures:
            sums["index_lin"], sums["index_prog"] = damage_indices(figures["percent"] / 100, figures["category"][0])
        if "cost" in figures:
            sums["cost"] = np.nansum(figures["cost"], axis=1)
        return _table(
            {
                "zone": np.array(self.zones),
                "dominant": np.where(decayed.any(1), names[decayed.argmax(1)], np.array(None)),
            },
            sums,
        )


def _check(
    rates: Rates, classes: Sequence[MapClass], measured_in_metres: MapClass | None, unit_m: float | None
) -> None:
    rates.require([entry for entry in classes if entry.decay])
    if rates.prices and unit_m is None:
        raise UnusableInput(
            "The map has no scale, so it cannot be priced: set “Map units” (UNITS), or scale the photo first."
        )
    for entry in classes:
        if rates.prices.get(name_key(entry.name), (0, ""))[1] == "m" and entry != measured_in_metres:
            raise UnusableInput(
                f"“{entry.name}” is priced by the metre, which needs the class crack and its crack lines."
            )


def _table(labels: dict[str, np.ndarray], figures: dict[str, np.ndarray]) -> Table:
    counts = ("pixels", "patches", "category", *SIZE_BANDS_CM2)
    kinds: dict[str, type] = {name: int if name in counts else float for name in figures}
    columns = [values.tolist() for values in labels.values()]
    for name, values in figures.items():
        cells = np.nan_to_num(values).astype(kinds[name]).astype(object)
        cells[np.isnan(values)] = None
        columns.append(cells.tolist())
    return Table({**dict.fromkeys(labels, str), **kinds}, list(zip(*columns)))
