"""The condition report."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import UnusableInput
from ..geometry.shapes import Line
from ..maps.classmap import ClassMap
from ..maps.totals import Totals
from ..maps.widths import BANDS, width_band
from ..measure.lengths import Stretches
from ..measure.quantities import damage_indices
from . import charts
from .overlay import Overlay, keyed, patterns
from .page import Html, captioned, facts, figure, headlines, table, tag, write_page

MOST_CHARTED, MOST_LISTED = 15, 300
CAVEAT = (
    "Areas are projected on the plane of the photo. Shares refer to the surveyed surface: openings, background and "
    "hidden parts are not counted as sound. Only decay that shows in a photo can be mapped from it."
)


@dataclass(frozen=True)
class ConditionReport:
    """`quantities` are the rows of a table of quantities by zone and class."""

    class_map: ClassMap
    totals: Totals
    overlay: Overlay
    lines: Sequence[Line] = ()
    cracks: Stretches | None = None
    quantities: Sequence[Mapping[str, Any]] = ()

    def write(self, path: Path, title: str, notes: str) -> None:
        record, grid = self.class_map.record, self.totals.grid
        shown = [entry for entry in self.totals.classes if entry.is_shown and self.totals.pixels[entry.code]]
        size = "unknown" if grid.pixel_m is None else f"{1000 * grid.pixel_m:.3g} mm"
        write_page(
            path,
            title or "Condition report",
            "Condition report" if title else "",
            patterns(self.totals.classes),
            headlines(self._headlines()),
            *(tag("p", paragraph) for paragraph in notes.splitlines() if paragraph.strip()),
            captioned(self.overlay.drawing(), tag("span", *map(keyed, shown), class_="legend")),
            *self._by_class(),
            *self._cracks(),
            *self._by_zone(),
            tag("h2", "Method and settings"),
            tag("p", CAVEAT),
            tag(
                "div",
                facts({"Method": record.method or "not recorded", "Pixel size": size, **record.settings}),
                class_="note",
            ),
        )

    @property
    def _unit(self) -> str:
        return "pixels" if self.totals.grid.pixel_m2 is None else "m²"

    def _area(self, pixels: float) -> str:
        pixel_m2 = self.totals.grid.pixel_m2
        if pixel_m2 is None:
            return figure(pixels)
        return figure(pixels * pixel_m2, int(np.clip(5 - np.log10(max(self.totals.surveyed * pixel_m2, 1)), 2, 5)))

    def _headlines(self) -> dict[str, str]:
        totals = self.totals
        decayed = sum(int(totals.pixels[entry.code]) for entry in totals.legend.decay)
        figures = {"surveyed": f"{self._area(totals.surveyed)} {self._unit}"}
        if totals.percent_decayed is not None:
            figures |= {
                "decayed": f"{self._area(decayed)} {self._unit}",
                "of the surface": figure(totals.percent_decayed, 1, "%"),
            }
        if self.cracks and totals.grid.unit_m:
            figures["of cracks"] = figure(self.cracks.length.sum() * totals.grid.unit_m, 2, " m")
        return figures

    def _by_class(self) -> Iterator[Html]:
        totals, rows = self.totals, []
        for entry in sorted(totals.classes, key=lambda entry: (not entry.decay, -totals.pixels[entry.code])):
            pixels, patches, largest = (
                int(counts[entry.code]) for counts in (totals.pixels, totals.patches, totals.largest)
            )
            sizes = (figure(patches), self._area(largest)) if entry.decay else ("", "")
            rows.append((keyed(entry), self._area(pixels), figure(totals.percent(entry), 2), *sizes))
        yield tag("h2", "Decay by class")
        header = ("Class", f"Area ({self._unit})", "Share (%)", "Patches", f"Largest ({self._unit})")
        yield table(header, [*rows, ("Surveyed", self._area(totals.surveyed), "100.00", "", "")], total=True)
        ranked = sorted(((totals.percent(entry), entry) for entry in totals.legend.decay), key=lambda pair: -pair[0])
        bars = {entry.name: ([(share, entry.colour)], figure(share, 2, "%")) for share, entry in ranked}
        yield captioned(charts.bars(bars), "Share of the surveyed surface.")

    def _cracks(self) -> Iterator[Html]:
        grid, lines = self.totals.grid, self.lines
        if not self.cracks or grid.unit_m is None or grid.pixel_m2 is None:
            return
        lengths = np.bincount(self.cracks.line, self.cracks.length, len(lines)) * grid.unit_m
        bands = [
            "under two pixels, not resolved"
            if line.unresolved
            else width_band(line.width_mm)
            if line.width_mm
            else "not measured"
            for line in lines
        ]
        order = [band for band in dict.fromkeys([*BANDS, *bands]) if band in bands]
        rows = [(band, figure(lengths[np.array(bands) == band].sum(), 2)) for band in order]
        yield tag("h2", "Cracks")
        yield table(("Mean width", "Length (m)"), [*rows, ("All", figure(lengths.sum(), 2))], total=True)
        density = figure(lengths.sum() / (self.totals.surveyed * grid.pixel_m2), 2)
        yield tag(
            "p",
            f"That is {density} m per m² surveyed. Widths describe the cracks; they are no structural verdict.",
            class_="note",
        )

    def _by_zone(self) -> Iterator[Html]:
        if not self.quantities:
            return
        zones = list(dict.fromkeys(str(row["zone"]) for row in self.quantities))
        classes, place = self.totals.classes, {zone: n for n, zone in enumerate(zones)}
        column, known = {entry.name: n for n, entry in enumerate(classes)}, self.quantities[0].keys()
        pixels, categories = np.zeros((len(zones), len(classes))), np.zeros(len(classes))
        sums = {
            name: np.zeros(len(zones))
            for name in ("crack_m", "cost")
            if any(row.get(name) is not None for row in self.quantities)
        }
        for row in self.quantities:
            zone, n = place[str(row["zone"])], column.get(row["class"])
            if row["pixels"] > (0 if n is None else self.totals.pixels[classes[n].code]):
                raise UnusableInput(
                    f"The quantities were not measured on “{self.class_map.name}”: see the class “{row['class']}”."
                )
            if n is not None:
                pixels[zone, n], categories[n] = row["pixels"], row.get("category") or 0
            for name, values in sums.items():
                values[zone] += row.get(name) or 0
        shares = pixels / np.maximum(pixels.sum(1, keepdims=True), 1)
        decay = [n for n, entry in enumerate(classes) if entry.decay]
        decayed = 100 * shares[:, decay].sum(1)
        figures = {"Decayed (%)": (decayed, 1)} if self.totals.legend.has_sound else {}
        if "category" in known:
            figures |= {
                title: (index, 2)
                for title, index in zip(("Linear index", "Progressive index"), damage_indices(shares, categories))
            }
        figures |= {
            title: (sums[name], 2) for name, title in (("crack_m", "Cracks (m)"), ("cost", "Cost")) if name in sums
        }

        worst = [
            zone
            for zone in np.argsort(-decayed, kind="stable").tolist()
            if pixels[zone, decay].any() or any(v[zone] for v in sums.values())
        ]
        yield tag("h2", "Decay by zone")
        bars = {
            zones[z]: ([(shares[z, n], classes[n].colour) for n in decay], figure(decayed[z], 1, "%"))
            for z in worst[:MOST_CHARTED]
        }
        yield captioned(charts.bars(bars), "The worst zones, by the share of their surveyed surface.")
        header = ("Zone", f"Surveyed ({self._unit})", *(f"{classes[n].name} ({self._unit})" for n in decay), *figures)
        rows = [
            (
                zones[z],
                self._area(pixels[z].sum()),
                *map(self._area, pixels[z, decay]),
                *(figure(v[z], d) for v, d in figures.values()),
            )
            for z in worst[:MOST_LISTED]
        ]
        yield table(header, rows)
        note = f"{len(worst)} of {len(zones)} zones show decay" + (
            f"; the worst {MOST_LISTED} are listed." if len(worst) > MOST_LISTED else "."
        )
        yield tag(
            "p",
            note + (f" The costs of all zones add up to {figure(sums['cost'].sum(), 2)}." if "cost" in sums else ""),
            class_="note",
        )
