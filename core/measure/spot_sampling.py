"""Drawing a stratified random sample of a survey's pixels, a few rows at a time.

Each class of decay is a stratum. The rest of the surface makes two: what lies near mapped decay,
where a map misses most, and what lies far from it. Without the first, one missed spot would stand
for a large area (Olofsson et al., "Mitigating the effects of omission errors on area and area
change estimates", 2020).
"""

from __future__ import annotations

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.job import Job
from ..base.windows import Window
from ..legend.words import name_key
from ..regions.patches import strip_windows
from ..regions.runs import Runs
from ..survey.spots import Spot, SpotSample, Stratum
from ..survey.survey import Survey

# "Near" is within this share of the mean width of the mapped decay, so it follows the resolution.
# A wider band made the intervals wider in simulation (tools/accuracy/spotchecks.py).
NEAR_SHARE_OF_WIDTH = 0.1
NEAR_LIMITS_PX = (2, 64)  # an outline is never surer than the first; the second bounds the work
FEWEST_SPOTS = 10  # in a stratum: with fewer, even a faultless class could be a third smaller
# Spots go by this power of a stratum's size. Without errors, a stratum's margin is about
# 3 * size / spots, and this power gives the least sum of the margins' squares.
ALLOCATION_POWER = 2 / 3


@dataclass(frozen=True)
class Mapped:
    """What a survey maps, in pixels: its `surface`, all that is `decayed`, and each class by code.

    `fingerprint` changes if, and only if, the surface or the place of any decay does. `width_px` is
    the mean length of the decay along the rows.
    """

    surface: int
    decayed: int
    by_code: dict[int, int]
    width_px: float
    fingerprint: str

    @classmethod
    def of(cls, survey: Survey, job: Job) -> Mapped:
        """Go through the survey once."""
        stride = survey.grid.shape[1] + 1
        classes = survey.legend.decay
        names = {entry.code: f"class {name_key(entry.name)}" for entry in classes}

        def regions_in(window: Window) -> dict[str, Runs]:
            cover = survey.read(window)
            regions = {names[code]: runs.union() for code, runs in cover.items() if code in names}
            decayed = Runs.union_of(regions.values(), stride)
            return {**regions, "decay": decayed, "surface": Runs.union_of(cover.values(), stride)}

        pixels: Counter[str] = Counter()
        run_count: Counter[str] = Counter()
        hashes: dict[str, hashlib._Hash] = defaultdict(hashlib.sha256)
        for regions in job.map(regions_in, strip_windows(survey.grid.shape, job)):
            for name, runs in regions.items():
                pixels[name] += int(runs.length.sum())
                run_count[name] += len(runs)
                ends = np.column_stack([runs.start, runs.stop]).astype("<i8")
                hashes[name].update(ends.tobytes())
        digests = {name: each.hexdigest() for name, each in hashes.items() if pixels[name]}
        place = [*survey.grid.shape, *map(float, survey.grid.transform[:6])]
        summary = json.dumps([place, digests], sort_keys=True)
        return cls(
            pixels["surface"],
            pixels["decay"],
            {code: pixels[name] for code, name in names.items()},
            pixels["decay"] / max(run_count["decay"], 1),
            hashlib.sha256(summary.encode()).hexdigest(),
        )


class Strata:
    """A survey's surface, divided. `strata` lists the parts that have any pixels.

    Where classes overlap, the spot belongs to the stratum of the rarest. What is near decay lies
    within `near_px` rows and columns of it.
    """

    def __init__(self, survey: Survey, mapped: Mapped, job: Job) -> None:
        self._survey = survey
        self._fingerprint = mapped.fingerprint
        self._classes = sorted(
            survey.legend.decay,
            key=lambda entry: (mapped.by_code[entry.code], name_key(entry.name)),
        )
        self.near_px = int(np.clip(NEAR_SHARE_OF_WIDTH * mapped.width_px, *NEAR_LIMITS_PX))
        self._windows = strip_windows(survey.grid.shape, job)
        pixels = np.array(list(job.map(self._count_pixels, self._windows)), np.int64)
        self._filled_parts = np.flatnonzero(pixels.any(0))
        self._pixels = pixels[:, self._filled_parts]  # strips x strata
        names = [*(name_key(entry.name) for entry in self._classes), "", ""]
        self.strata = [
            Stratum(int(pixels[:, part].sum()), names[part]) for part in self._filled_parts
        ]

    def draw(self, count: int, seed: int, job: Job) -> SpotSample:
        """About so many spots, shuffled. With the same seed, a larger sample holds a smaller one.

        A survey that was edited gets other spots from the same seed, since the old ones may be the
        very places that were put right.
        """
        entropy = [seed, int(self._fingerprint, 16)]
        sizes = [stratum.pixels for stratum in self.strata]
        ranks = [
            _distinct_ranks(size, wanted, np.random.default_rng([index + 1, *entropy]))
            for index, (size, wanted) in enumerate(zip(sizes, allocate(sizes, count)))
        ]
        spots = self._spots_at(ranks, job)
        order = np.random.default_rng([0, *entropy]).permutation(len(spots))
        return SpotSample([spots[index] for index in order], self.strata, self._fingerprint, seed)

    def parts_in(self, window: Window) -> list[Runs]:
        """The ordered runs, in some whole rows, of each class, then of near, then of far."""
        rows, columns = self._survey.grid.shape
        stride = columns + 1
        top = max(window.top - self.near_px, 0)
        bottom = min(window.bottom + self.near_px, rows)
        cover = self._survey.read(Window(top, 0, bottom, columns))
        decay = [cover.get(entry.code, Runs.empty(stride)) for entry in self._classes]
        near = _grown(Runs.union_of(decay, stride), self.near_px)
        rest = Runs.union_of(cover.values(), stride).within_rows(window)
        parts = []
        for runs in [*decay, near]:
            parts.append(rest.intersect(runs)[0])
            rest = rest.subtract(runs)
        return [*parts, rest]

    def _count_pixels(self, window: Window) -> list[int]:
        return [int(runs.length.sum()) for runs in self.parts_in(window)]

    def _spots_at(self, ranks: Sequence[np.ndarray], job: Job) -> list[Spot]:
        """The pixels that have these ranks in each stratum, counted in reading order."""
        grid = self._survey.grid
        ends = np.cumsum(self._pixels, axis=0)
        starts = ends - self._pixels
        spots = []
        for strip, parts in enumerate(job.map(self.parts_in, self._windows)):
            for stratum, part in enumerate(self._filled_parts):
                start = starts[strip, stratum]
                is_here = (ranks[stratum] >= start) & (ranks[stratum] < ends[strip, stratum])
                positions = parts[part].positions(ranks[stratum][is_here] - start)
                rows, columns = np.divmod(positions, parts[part].stride)
                centres = grid.to_map(np.column_stack([columns, rows]) + 0.5)
                spots += [Spot(x, y, stratum) for x, y in centres.tolist()]
        return sorted(spots)  # so that the strips leave no trace in the order


def allocate(pixels: Sequence[int], count: int) -> list[int]:
    """How many of `count` spots each stratum gets: `FEWEST_SPOTS` in any case, if it has as many.

    The rest are dealt one by one, as seats are by Sainte-Laguë's method, so that no stratum loses
    a spot when the count grows.

    >>> allocate([100, 100_000, 800_000], 110)
    [10, 20, 80]
    """
    sizes = np.array(pixels, np.int64)
    weights = sizes**ALLOCATION_POWER
    spots = np.minimum(sizes, FEWEST_SPOTS)
    for _ in range(min(count, sizes.sum()) - spots.sum()):
        claims = np.where(spots < sizes, weights / (spots + 0.5), 0)
        spots[claims.argmax()] += 1
    return spots.tolist()


def _distinct_ranks(pixels: int, count: int, random: np.random.Generator) -> np.ndarray:
    """The first `count` different numbers below `pixels` that the generator gives."""
    ranks: set[int] = set()
    while len(ranks) < count:
        ranks.update(random.integers(pixels, size=count - len(ranks), dtype=np.int64).tolist())
    return np.array(sorted(ranks), np.int64)


def _grown(runs: Runs, pixels: int) -> Runs:
    """As `Runs.grown`, but a pixel at a time, so that it never holds many copies of the runs."""
    for _ in range(pixels):
        runs = runs.grown(1)
    return runs
