"""What changed between two surveys of one wall."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from rasterio.transform import Affine

from ..errors import UnusableInput, listed
from ..filters import dilated
from ..geometry.runs import Runs
from ..job import Job, Window
from ..maps.aligned import Aligned
from ..maps.classmap import CHANGE, ClassMap, Record
from ..maps.legend import SPARE_HATCHES, Legend, MapClass, distinct_names
from ..maps.making import Draft
from ..maps.vocabulary import name_key
from ..raster.grid import Grid, chained
from ..tables import Table, times
from .confusion import count_pairs
from .offset import find_offset

SOUND = 1
KINDS = (
    ("sound both times", False, "#d9d2c0"),
    ("unchanged decay", True, "#f0e442"),
    ("new decay", True, "#d55e00"),
    ("decay gone", True, "#0072b2"),
    ("changed kind of decay", True, "#cc79a7"),
)
LEGEND = Legend(tuple(MapClass(n, *kind, SPARE_HATCHES[n]) for n, kind in enumerate(KINDS, 1)))


@dataclass(frozen=True)
class Survey:
    """A map read in the codes that both surveys share. Unclassified surface cannot be compared, and reads as 0."""

    source: Aligned
    codes: np.ndarray

    def read(self, window: Window) -> np.ndarray:
        return self.codes.take(self.source.read(window), mode="wrap")


@dataclass(frozen=True)
class Change:
    """`names` are those of the shared codes from 1 on. `pairs` fills with counts as the map is painted."""

    earlier: Survey
    later: Survey
    names: list[str]
    tolerance: int
    offset: tuple[int, int] = (0, 0)
    pairs: list[np.ndarray] = field(default_factory=list)

    @classmethod
    def of(cls, earlier: ClassMap, later: ClassMap, tolerance: int, largest_offset: int, job: Job) -> Change:
        maps = (earlier, later)
        before, after = ({name_key(entry.name) for entry in each.legend.decay} for each in maps)
        decay = distinct_names(entry.name for each in maps for entry in each.legend.decay)
        if not before & after:
            raise UnusableInput(
                f"The two maps have no class of decay in common ({listed(decay)}): name the classes alike."
            )
        if before ^ after:
            job.warn(
                f"Only one survey has the class “{listed(sorted(before ^ after))}”, so all of it counts as change."
            )
        sound = distinct_names(entry.name for each in maps for entry in each.legend if not entry.decay)
        keys, surveys = [name_key(name) for name in decay], []
        for each in maps:
            codes = np.zeros(256, np.uint8)
            for entry in each.legend:
                codes[entry.code] = SOUND + 1 + keys.index(name_key(entry.name)) if entry.decay else SOUND
            surveys.append(Survey(Aligned.to(earlier, each), codes))
        first, second = surveys
        offset = find_offset(first.read, second.read, earlier.grid.shape, largest_offset, job)
        second = replace(second, source=Aligned(later, chained(second.source.to_source, Affine.translation(*offset))))
        return cls(first, second, [sound[0] if len(sound) == 1 else "not decay", *decay], tolerance, offset)

    def draft(self, record: Record, surface: Runs | None) -> Draft:
        return Draft(self.grid, LEGEND, lambda window, _: self._paint(window, surface), replace(record, shows=CHANGE))

    @property
    def grid(self) -> Grid:
        return self.earlier.source.source.grid

    def _paint(self, window: Window, surface: Runs | None) -> np.ndarray:
        around = window.grown(3 * self.tolerance)
        before, found = self.earlier.read(around), self.later.read(around)
        both = (before > 0) & (found > 0)
        after = np.where(self._is_real(before, found, both), found, before)
        if surface is not None:
            both[window.within(around)] &= surface.mask(window)
        before, after, found = ((codes * both)[window.within(around)] for codes in (before, after, found))
        shared = slice(1, len(self.names) + 1)
        self.pairs.append(np.array([count_pairs(before, codes)[shared, shared] for codes in (after, found)]))
        was, now = before > SOUND, after > SOUND
        kind = np.select(
            [before == 0, ~was & ~now, before == after, ~was, ~now], np.arange(5, dtype=np.uint8), np.uint8(5)
        )
        return kind[None]

    def _is_real(self, before: np.ndarray, after: np.ndarray, both: np.ndarray) -> np.ndarray:
        """A change is jitter if an edge has moved by no more than the tolerance. A wider one counts in full."""
        changed = (before != after) & both
        if not self.tolerance or not changed.any():
            return changed
        deep = np.zeros_like(changed)
        for one, other in ((before, after), (after, before)):
            for code in np.flatnonzero(np.bincount(one[changed])):
                deep |= (one == code) & ~dilated(other == code, self.tolerance)
        return changed & dilated(deep & changed, 2 * self.tolerance)

    def table(self) -> Table:
        """For each class, once the map is written. Before, plus gained, less lost, plus jitter, is after."""
        (pairs, unfiltered), pixel_m2 = np.sum(self.pairs, axis=0), self.grid.pixel_m2
        same = np.diag(pairs)
        counts = {
            "before": pairs.sum(1),
            "after": unfiltered.sum(0),
            "gained": pairs.sum(0) - same,
            "lost": pairs.sum(1) - same,
            "same": same,
            "jitter": unfiltered.sum(0) - pairs.sum(0),
        }
        columns = {"class": str, **{f"{name}_m2": float for name in counts}, **{f"{name}_px": int for name in counts}}
        pixels = np.column_stack(list(counts.values())).tolist()
        return Table(
            columns, [(name, *(times(n, pixel_m2) for n in row), *row) for name, row in zip(self.names, pixels)]
        )
