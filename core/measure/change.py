"""What changed between two surveys of one wall."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.errors import UnusableInput, format_list
from ..base.filters import dilate
from ..base.grid import Grid
from ..base.job import Job
from ..base.messages import tr
from ..base.tables import Table, times_if_known
from ..base.warp import translation
from ..base.windows import Window
from ..legend.legend import OWN_NAMES, Legend, MapClass
from ..legend.looks import SPARE_HATCHES
from ..legend.merging import MergedLegend, merge_classes
from ..legend.roles import Role
from ..maps.aligned import AlignedMap
from ..maps.writing import write_tiles
from ..regions.patches import CODE_COUNT
from ..regions.runs import Runs
from ..settings.record import CHANGE, Record
from ..survey.survey import Survey
from ..survey.views import view_with_all_of
from .confusion import count_pairs
from .offset import SOUND, find_offset

# The classes of a change map, with codes from 1 on: id, role and colour.
KINDS = (
    ("sound_both_times", Role.SOUND, "#d9d2c0"),
    ("unchanged_decay", Role.DECAY, "#f0e442"),
    ("new_decay", Role.DECAY, "#d55e00"),
    ("decay_gone", Role.DECAY, "#0072b2"),
    ("changed_kind", Role.DECAY, "#cc79a7"),
)
LEGEND = Legend(
    tuple(
        MapClass(code, OWN_NAMES[kind], role, colour, SPARE_HATCHES[0][code], kind)
        for code, (kind, role, colour) in enumerate(KINDS, 1)
    )
)
UNCHANGED_DECAY = 2
CHANGED_KIND = 5
FIGURES = ("before", "after", "gained", "lost", "same", "jitter")


@dataclass(frozen=True)
class RecodedMap:
    """A map in the codes that both surveys share: `SOUND`, then the classes of decay.

    `shared_codes` is indexed by the map's own. Unclassified surface cannot be compared, and is 0.
    """

    aligned: AlignedMap
    shared_codes: np.ndarray

    @classmethod
    def of(
        cls, survey: Survey, on_top: Sequence[MapClass], target: Survey, decay_codes: dict[int, int]
    ) -> RecodedMap:
        """A survey on the grid of `target`, in which nothing hides the classes `on_top`.

        `decay_codes` numbers its classes of decay from 1, as the other survey does too.
        """
        shared_codes = np.zeros(CODE_COUNT, np.uint8)
        for entry in survey.legend:
            shared_codes[entry.code] = SOUND + decay_codes.get(entry.code, 0)
        view = view_with_all_of(survey, on_top)
        return cls(AlignedMap.to(view_with_all_of(target, ()), view), shared_codes)

    def read(self, window: Window) -> np.ndarray:
        """The window's rows x columns as uint8."""
        return self.shared_codes.take(self.aligned.read(window), mode="wrap")

    def shifted(self, offset: tuple[int, int]) -> RecodedMap:
        """The same map, read this many columns further right and rows further down."""
        to_source = self.aligned.to_source.after(translation(*offset))
        return replace(self, aligned=replace(self.aligned, to_source=to_source))


class TileChange(NamedTuple):
    """A tile's codes of `LEGEND`, and its pixels as classes x `FIGURES`."""

    codes: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True)
class Change:
    """Two maps, ready to be compared on the earlier one's grid.

    `names` are those of the shared codes from 1 on. `tolerance` is in pixels, and `offset` is the
    columns and rows by which the later survey was found to be shifted. Where decay can overlap,
    `by_class` has a comparison for each class of decay, by its row, in which nothing hides it.
    """

    earlier: RecodedMap
    later: RecodedMap
    names: list[str]
    tolerance: int
    offset: tuple[int, int] = (0, 0)
    by_class: Mapping[int, Change] = field(default_factory=dict)

    @classmethod
    def of(
        cls, earlier: Survey, later: Survey, tolerance: int, largest_offset: int, job: Job
    ) -> Change:
        """Match the classes, and look for a shift of up to `largest_offset` pixels."""
        decay = merge_classes([earlier.legend.decay, later.legend.decay], job, broadly=True)
        _check_shared_decay(decay, job)

        def both_maps(top_codes: Collection[int]) -> Iterator[RecodedMap]:
            for survey, codes in zip((earlier, later), decay.new_codes):
                ranked = sorted(survey.legend.decay, key=lambda entry: codes[entry.code])
                ranked.sort(key=lambda entry: codes[entry.code] not in top_codes)
                yield RecodedMap.of(survey, ranked, earlier, codes)

        first, second = both_maps(())
        offset = find_offset(first.read, second.read, earlier.grid.shape, largest_offset, job)

        sound_classes = [each.legend.with_role(Role.SOUND) for each in (earlier, later)]
        sound = merge_classes(sound_classes, Job()).legend.classes
        sound_name = sound[0].name if len(sound) == 1 else Role.SOUND.label
        names = [sound_name, *(entry.name for entry in decay.legend)]
        by_class = {}
        if not (earlier.class_map and later.class_map):
            for entry in decay.legend.classes[1:]:  # the first is on top as it is
                before, after = both_maps([entry.code])
                by_class[entry.code] = cls(before, after.shifted(offset), names, tolerance)
        return cls(first, second.shifted(offset), names, tolerance, offset, by_class)

    @property
    def grid(self) -> Grid:
        """That of the earlier map."""
        return self.earlier.aligned.source.grid

    def write(self, path: Path, record: Record, surface: Runs | None, job: Job) -> Table:
        """Write the change map of `surface` (None is all), and return each class's change."""
        counts = np.zeros((len(self.names), len(FIGURES)), np.int64)
        changes = job.tiles(lambda window: self.compare_tile(window, surface), self.grid.shape)

        def counted_tiles() -> Iterator[tuple[Window, np.ndarray]]:
            for window, change in changes:
                counts[:] += change.counts
                yield window, change.codes

        with closing(changes):
            write_tiles(counted_tiles(), path, self.grid, LEGEND, replace(record, shows=CHANGE))
        return self._table(counts)

    def compare_tile(self, window: Window, surface: Runs | None) -> TileChange:
        """The change within one window, where both surveys have a class and `surface` reaches."""
        around = window.grown(3 * self.tolerance)  # as far as `_find_real_change` looks
        core = window.within(around)
        before = self.earlier.read(around)
        found = self.later.read(around)
        in_both = (before > 0) & (found > 0)
        after = np.where(self._find_real_change(before, found, in_both), found, before)

        counted = in_both[core]
        if surface is not None:
            counted &= surface.mask(window)
        before, after, found = (codes[core] * counted for codes in (before, after, found))
        shared = slice(1, len(self.names) + 1)
        codes = _name_changes(before, after)
        counts = _count_changes(
            count_pairs(before, after)[shared, shared], count_pairs(before, found)[shared, shared]
        )
        for row, comparison in self.by_class.items():
            own = comparison.compare_tile(window, surface)
            counts[row] = own.counts[row]
            codes[(codes == UNCHANGED_DECAY) & (own.codes == CHANGED_KIND)] = CHANGED_KIND
        return TileChange(codes, counts)

    def _find_real_change(
        self, before: np.ndarray, after: np.ndarray, in_both: np.ndarray
    ) -> np.ndarray:
        """An edge that moved within the tolerance is jitter. A wider change counts in full."""
        changed = (before != after) & in_both
        if not self.tolerance or not changed.any():
            return changed
        beyond_tolerance = np.zeros_like(changed)
        for one, other in ((before, after), (after, before)):
            for code in np.flatnonzero(np.bincount(one[changed])):
                beyond_tolerance |= (one == code) & ~dilate(other == code, self.tolerance)
        return changed & dilate(beyond_tolerance & changed, 2 * self.tolerance)

    def _table(self, counts: np.ndarray) -> Table:
        columns = {
            "class": str,
            **{f"{figure}_m2": float for figure in FIGURES},
            **{f"{figure}_px": int for figure in FIGURES},
        }
        rows = []
        for name, pixels in zip(self.names, counts.tolist()):
            areas_m2 = [times_if_known(count, self.grid.pixel_m2) for count in pixels]
            rows.append((name, *areas_m2, *pixels))
        return Table(columns, rows)


def _count_changes(real_pairs: np.ndarray, found_pairs: np.ndarray) -> np.ndarray:
    """Classes x `FIGURES`, from pixels by earlier class (rows) and later class (columns).

    In `real_pairs` jitter counts as no change. `found_pairs` has the later map as it is.
    """
    same = np.diag(real_pairs)
    figures = {
        "before": real_pairs.sum(1),
        "after": found_pairs.sum(0),
        "gained": real_pairs.sum(0) - same,
        "lost": real_pairs.sum(1) - same,
        "same": same,
        "jitter": found_pairs.sum(0) - real_pairs.sum(0),
    }
    return np.column_stack([figures[name] for name in FIGURES])


def _name_changes(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The code of `LEGEND` for each pair of shared codes."""
    was_decay = before > SOUND
    is_decay = after > SOUND
    conditions = [before == 0, ~was_decay & ~is_decay, before == after, ~was_decay, ~is_decay]
    codes = np.arange(len(KINDS) + 1, dtype=np.uint8)  # not surveyed, then KINDS in their order
    return np.select(conditions, list(codes[:-1]), default=codes[-1])


def _check_shared_decay(decay: MergedLegend, job: Job) -> None:
    before, after = (set(codes.values()) for codes in decay.new_codes)
    if not before & after:
        raise UnusableInput(
            tr(
                "The two maps have no class of decay in common ({names}): name the classes alike.",
                names=format_list(entry.name for entry in decay.legend),
            )
        )
    unshared = [entry.name for entry in decay.legend if entry.code in before ^ after]
    if unshared:
        job.warn(
            tr(
                "Only one survey has the class “{names}”, so all of it counts as change.",
                names=format_list(unshared),
            )
        )
