"""Quantities, damage indices and costs for each zone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from ..base.errors import UnusableInput
from ..base.grid import Grid
from ..base.job import Job
from ..base.messages import tr
from ..base.tables import Table, parse_number
from ..legend.legend import NO_CLASS, NOT_SURVEYED, UNCLASSIFIED, Legend, MapClass
from ..maps.totals import Totals
from ..regions.runs import Runs
from ..regions.shapes import Line
from ..survey.lines import crack_class
from ..survey.survey import Survey
from .costs import figures_by_class, find_costs, log_prices, with_open_rates
from .figures import SIZE_BANDS_CM2, measure_areas, measure_lines
from .money import add_up
from .pricing import Item, Pricing
from .rates import Rates
from .repointing import REPOINTING
from .tally import all_classes
from .zones import WHOLE_SURFACE, Zones

SUMMED = ("pixels", "area_m2", "percent", "crack_m")
OPTIONAL = ("once_px", "joint_m", "category", "cost")
WHOLE_NUMBERS = ("pixels", "once_px", "patches", "category", *SIZE_BANDS_CM2)


def damage_indices(shares: np.ndarray, categories: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The linear and the progressive index after Fitzner and Heinrichs.

    `shares` is zones x classes, from 0 to 1. `categories` has one from 0 to 5 for each class.

    >>> linear, progressive = damage_indices(np.array([[0.8, 0.2]]), np.array([0, 5]))
    >>> linear.tolist(), progressive.round(3).tolist()
    ([1.0], [2.236])
    """
    return shares @ categories, np.sqrt(shares @ categories**2)


@dataclass(frozen=True)
class Quantities:
    """`figures` holds zones x classes for each column of the result, with NaN for the unknown.

    Where decay overlaps, the figure `once_px` counts each spot only for its worst class. `map_id`
    is the fingerprint of what was measured. `wall_cost` is set where zones overlap, so that their
    costs do not add up to it. `items` are the rows of the whole wall's bill.
    """

    zones: Sequence[str]
    classes: Sequence[MapClass]
    figures: dict[str, np.ndarray]
    has_sound: bool
    map_id: str
    wall_cost: float | None = None
    items: Sequence[Item] = ()

    @classmethod
    def of(
        cls, survey: Survey, zones: Zones, rates: Rates, job: Job, always_items: bool = False
    ) -> tuple[Quantities, Quantities]:
        """The figures of the zones, and those of the whole wall. Unfit rates are refused first.

        Without prices there are no `items`, unless `always_items` asks for them with open rates.
        """
        lines = _lines_by_class(survey)
        classes = all_classes(survey)
        classes[-1:-1] = [entry for entry in lines if entry not in classes]
        categories = rates.categories_of(classes)
        treatments = rates.treatments_of(classes) if rates.prices or always_items else {}
        if always_items:
            treatments = with_open_rates(treatments, classes, lines)
        require_scale_for(treatments, survey.grid)
        pricing = Pricing.of(survey, zones, treatments, lines, categories, job)
        measuring, taking_off = job.stages(1, 1 if pricing.needs_takeoff else 0)

        measured = zones.with_zone(WHOLE_SURFACE, Runs.everywhere(survey.grid.shape))
        category_of_class = np.array([categories.get(entry, 0) for entry in classes])
        figures, totals = measure_areas(survey, measured, classes, category_of_class, measuring)
        cracks = {entry: own for entry, own in lines.items() if entry != REPOINTING}
        figures["crack_m"] = measure_lines(cracks, measured, classes, survey.grid)
        if REPOINTING in lines:
            joints = {REPOINTING: lines[REPOINTING]}
            figures["joint_m"] = measure_lines(joints, measured, classes, survey.grid)
        items = pricing.items(measured, figures_by_class(figures, classes), taking_off)
        if rates.categories:
            figures["category"] = np.broadcast_to(category_of_class, figures["pixels"].shape)
        if rates.prices:
            figures["cost"] = find_costs(items, classes, measured, zones.overlap)
            log_prices(items, job)
        if not totals.pixels[UNCLASSIFIED]:
            classes = classes[:-1]
            figures = {name: values[:, :-1] for name, values in figures.items()}

        both = cls(measured.names, classes, figures, survey.legend.has_sound, totals.fingerprint)
        wall = replace(both._only(slice(-1, None)), items=items)
        listed = len(zones.names)
        if zones.drawn and not figures["pixels"][listed - 1].any():
            listed -= 1  # the zones leave no rest
        by_zone = both._only(slice(listed))
        if zones.overlap and rates.prices:
            by_zone = replace(by_zone, wall_cost=float(wall.sums()["cost"][0]))
        return by_zone, wall

    @property
    def total(self) -> Decimal | None:
        """The sum of the `items`, to the cent; None without prices."""
        if "cost" not in self.figures:
            return None
        return add_up(item.amount for item in self.items if item.amount is not None)

    def _only(self, zones: slice) -> Quantities:
        figures = {name: values[zones] for name, values in self.figures.items()}
        return replace(self, zones=self.zones[zones], figures=figures)

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, str]], totals: Totals) -> Quantities:
        """Read back what `by_class` gave, as text, if it was measured on the map of `totals`."""
        if not rows or not {"zone", "class", "map_id", *SUMMED} <= rows[0].keys():
            raise UnusableInput(
                tr(
                    "The table of quantities is empty, "
                    "or was not made by “Quantities and damage index by zone”."
                )
            )
        if {row["map_id"] for row in rows} != {totals.fingerprint}:
            raise UnusableInput(
                tr(
                    "The quantities were not measured on this class map as it is now: "
                    "measure them again."
                )
            )
        zone_index = _number_distinct([row["zone"] for row in rows])
        class_field = "class_id" if "class_id" in rows[0] else "class"  # release 0.1 wrote no id
        class_index = _number_distinct([row[class_field] for row in rows])
        columns = [name for name in (*SUMMED, *OPTIONAL) if name in rows[0]]
        figures = {name: np.full((len(zone_index), len(class_index)), np.nan) for name in columns}
        where = tr("the quantities")
        for row in rows:
            cell = (zone_index[row["zone"]], class_index[row[class_field]])
            for name in columns:
                if row[name]:
                    figures[name][cell] = parse_number(row[name], where, grouping=False)
        find_class = _class_with_id if class_field == "class_id" else _class_called
        classes = [find_class(key, totals.legend) for key in class_index]
        stated_cost = rows[0].get("wall_cost")
        wall_cost = parse_number(stated_cost, where, grouping=False) if stated_cost else None
        has_sound = totals.legend.has_sound
        return cls(list(zone_index), classes, figures, has_sound, totals.fingerprint, wall_cost)

    def by_class(self) -> Table:
        """A row for each zone and class."""
        names = [entry.name for entry in self.classes]
        labels = {
            "zone": np.repeat(self.zones, len(names)),
            "class": np.tile(names, len(self.zones)),
        }
        table = _table(labels, {name: values.ravel() for name, values in self.figures.items()})
        if self.wall_cost is not None:
            table = table.extended({"wall_cost": float}, [(self.wall_cost,)] * len(table.rows))
        ids = [(self.map_id, class_id(entry)) for entry in self.classes]
        return table.extended({"map_id": str, "class_id": str}, ids * len(self.zones))

    def by_zone(self) -> Table:
        """A row for each zone, with its commonest class of decay and its `sums`."""
        decayed = self.figures["pixels"] * self._is_decay
        names = np.array([entry.name for entry in self.classes], object)
        dominant = np.where(decayed.any(1), names[decayed.argmax(1)], np.array(None))
        return _table({"zone": np.array(self.zones), "dominant": dominant}, self.sums())

    def sums(self) -> dict[str, np.ndarray]:
        """Each zone's figures over all classes."""
        figures = self.figures
        area_m2 = self._counted_once(figures["area_m2"])
        sums = {
            "area_m2": area_m2.sum(1),
            "decayed_m2": area_m2 @ self._is_decay,
            "percent": np.where(self.has_sound, self.percent_once @ self._is_decay, np.nan),
            "crack_m": np.fmax.reduce(figures["crack_m"], axis=1),  # one class at most has any
        }
        if "joint_m" in figures:
            sums["joint_m"] = np.fmax.reduce(figures["joint_m"], axis=1)
        if "category" in figures:
            linear, progressive = damage_indices(self.percent_once / 100, figures["category"][0])
            sums["index_lin"] = linear
            sums["index_prog"] = progressive
        if "cost" in figures:
            sums["cost"] = np.nansum(figures["cost"], axis=1).round(2)
        return sums

    @property
    def pixels_once(self) -> np.ndarray:
        """Zones x classes, in which each spot counts once."""
        return self.figures.get("once_px", self.figures["pixels"])

    @property
    def percent_once(self) -> np.ndarray:
        """The same as shares, which add up to 100 in each zone."""
        return self._counted_once(self.figures["percent"])

    def _counted_once(self, full: np.ndarray) -> np.ndarray:
        return full * (self.pixels_once / np.maximum(self.figures["pixels"], 1))

    @property
    def _is_decay(self) -> np.ndarray:
        return np.array([entry.decay for entry in self.classes])


def class_id(entry: MapClass) -> str:
    """What tells a class from the others of its wall, whatever it is called in any language."""
    return entry.id or f"c{entry.code}"


def crack_entry(survey: Survey) -> MapClass | None:
    """The class that has the metres of its crack lines; None if no lines were looked for."""
    if survey.cracks is None:
        return None
    return crack_class(survey.legend) or _class_of_lines()


def _lines_by_class(survey: Survey) -> dict[MapClass, Sequence[Line]]:
    """The cracks, if any were looked for, and the joints to repoint, if there are any."""
    lines = {}
    crack = crack_entry(survey)
    if crack:
        lines[crack] = survey.cracks or ()
    if survey.repointing:
        lines[REPOINTING] = survey.repointing
    return lines


def _class_of_lines() -> MapClass:
    """The class for the metres of crack lines, where the map has none. It has no pixels."""
    return replace(Legend.of_detector("crack").decay[0], code=NOT_SURVEYED)


def _number_distinct(names: Sequence[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(dict.fromkeys(names))}


def _class_with_id(wanted: str, legend: Legend) -> MapClass:
    known = (_class_of_lines(), REPOINTING, *legend)
    return {class_id(entry): entry for entry in known}.get(wanted, NO_CLASS)


def _class_called(name: str, legend: Legend) -> MapClass:
    """The class of a row of quantities, which may have been written in another language."""
    known = {entry.name: entry for entry in (NO_CLASS, *legend)}
    # CSV puts an apostrophe before a name that looks like a formula.
    entry = known.get(name) or known.get(name.removeprefix("'")) or legend.find(name)
    return entry or Legend((_class_of_lines(),)).find(name) or NO_CLASS


def require_scale_for(prices: Sized, grid: Grid) -> None:
    """Raise if there are any prices, and the wall has no scale."""
    if prices and grid.unit_m is None:
        raise UnusableInput(
            tr(
                "The map has no scale, so it cannot be priced: "
                "set “Map units” (UNITS), or scale the photo first."
            )
        )


def _table(labels: dict[str, np.ndarray], figures: dict[str, np.ndarray]) -> Table:
    """Columns of text, then columns of numbers in which NaN becomes None."""
    kinds: dict[str, type] = {name: int if name in WHOLE_NUMBERS else float for name in figures}
    columns = [values.tolist() for values in labels.values()]
    for name, values in figures.items():
        cells = np.nan_to_num(values).astype(kinds[name]).astype(object)
        cells[np.isnan(values)] = None
        columns.append(cells.tolist())
    return Table({**dict.fromkeys(labels, str), **kinds}, list(zip(*columns)))
