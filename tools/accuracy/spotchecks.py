"""How often the spot check's 95% interval holds the true area, and how wide it is.

The maps are the classifiers' own, with all their errors, and the masks answer for the user. Each
map is checked in these ways:

- whole: what the mask marks is one class.
- rare: a strip of the photo is given to a second class, which covers about 0.5% of it.
- rare, missed: the same, but the map has called half of that strip sound.
- unsure: as whole, but the user cannot tell at the pixels on either side of the mask's outline.

Most runs only draw how many spots of each stratum hit, which is quick. A few draw and evaluate real
spots, to show that this comes to the same.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import ndimage

from decaymap.core.base.grid import Grid
from decaymap.core.base.job import Job
from decaymap.core.base.windows import Window
from decaymap.core.legend.legend import Legend
from decaymap.core.measure.intervals import Counts, estimate_area
from decaymap.core.measure.spot_check import evaluate
from decaymap.core.measure.spot_sampling import Mapped, Strata, allocate
from decaymap.core.regions.runs import Runs
from decaymap.core.settings.record import Record
from decaymap.core.settings.spot_check import DEFAULT_SPOTS
from decaymap.core.survey.survey import Survey, cover_of_codes

from .appearance import SETS
from .lacunae import LACUNA, cases
from .photos import run_on_image

CLASSIFIERS = ("classify", "classifytexture")
CACHE = Path.home() / ".cache" / "decaymap" / "spotchecks"  # delete it to classify anew
NAMES = ("sound", "lacuna", "crust")
SOUND, COMMON, RARE = 1, 2, 3
RARE_SHARE = 0.005
SPOT_COUNTS = (60, DEFAULT_SPOTS, 600)
QUICK_RUNS = 400
REAL_RUNS = 4
NORMAL_QUANTILE = 1.96
JOB = Job(threads=1)


@dataclass(frozen=True)
class Trial:
    """A map and the truth, as rows x columns of codes; the class to estimate; and where the user
    cannot tell."""

    mapped: np.ndarray
    truth: np.ndarray
    code: int
    unsure: np.ndarray

    def survey(self) -> Survey:
        """The map as a survey."""
        nowhere = Runs.empty(self.mapped.shape[1] + 1)
        runs = cover_of_codes(self.mapped, 0)
        return Survey(
            "trial",
            Grid(self.mapped.shape),
            Legend.named(NAMES),
            Record(),
            lambda window: {code: each.within_rows(window) for code, each in runs.items()},
            nowhere,
            lambda _code: nowhere,
        )


def score(data_folder: Path) -> None:
    """Print, for each way and number of spots, the share of intervals that hold the truth."""
    figures = defaultdict(list)
    real_runs = defaultdict(list)
    random = np.random.default_rng(0)
    for name in SETS:
        for found, truth in maps_of(data_folder / name):
            for way, trial in trials(found, truth).items():
                survey = trial.survey()
                mapped = Mapped.of(survey, JOB)
                strata = Strata(survey, mapped, JOB)
                pixels = pixels_by_answer(trial, strata)
                for count in SPOT_COUNTS:
                    figures[way, count].append(simulate(pixels, count, random))
                real_runs[way] += _check_real_spots(trial, survey, mapped, strata)
    for (way, count), rows in figures.items():
        held, held_by_normal, width = np.array(rows).T
        print(
            f"{way}, {count} spots, {len(rows)} maps: holds in {held.mean():.1%}, on the worst map "
            f"in {held.min():.1%} (normal interval: {held_by_normal.mean():.1%} and "
            f"{held_by_normal.min():.1%}); median width {np.median(width):.1%} of the surface"
        )
    for way, holds in real_runs.items():
        print(f"{way}, {len(holds)} checks with real spots: holds in {np.mean(holds):.1%}")


def maps_of(photo_set: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """What each classifier finds on each photo, and the mask, as rows x columns of bool."""
    CACHE.mkdir(parents=True, exist_ok=True)
    for image, truth, training, _ in cases(photo_set):
        for tool in CLASSIFIERS:
            cached = CACHE / f"{photo_set.name}-{training.stem}-{tool}.npz"
            if not cached.exists():
                found = run_on_image(tool, image, TRAINING=training) == LACUNA
                np.savez_compressed(cached, found=found)
            yield np.load(cached)["found"], truth


def trials(found: np.ndarray, truth: np.ndarray) -> dict[str, Trial]:
    """The ways in which one map is checked."""

    def codes(mask: np.ndarray, strip_end: int) -> np.ndarray:
        by_column = np.where(np.arange(mask.shape[1]) < strip_end, RARE, COMMON)
        return np.where(mask, by_column, SOUND).astype(np.uint8)

    marked_so_far = np.cumsum(truth.sum(0)) / truth.size
    middle, end = np.searchsorted(marked_so_far, [RARE_SHARE / 2, RARE_SHARE]) + 1
    missed = found.copy()
    missed[:, :middle] = False
    nowhere = np.zeros_like(truth)
    outline = ndimage.binary_dilation(truth) & ndimage.binary_dilation(~truth)
    return {
        "whole": Trial(codes(found, 0), codes(truth, 0), COMMON, nowhere),
        "rare": Trial(codes(found, end), codes(truth, end), RARE, nowhere),
        "rare, missed": Trial(codes(missed, end), codes(truth, end), RARE, nowhere),
        "unsure": Trial(codes(found, 0), codes(truth, 0), COMMON, outline),
    }


def pixels_by_answer(trial: Trial, strata: Strata) -> np.ndarray:
    """Strata x 4: the pixels that are not of the class and that are, then the same if unsure."""
    whole = Window(0, 0, *trial.truth.shape)
    kinds = (trial.truth == trial.code) + np.uint8(2) * trial.unsure
    parts = [runs.mask(whole) for runs in strata.parts_in(whole) if len(runs)]
    return np.array([np.bincount(kinds[part], minlength=4) for part in parts])


def simulate(pixels: np.ndarray, count: int, random: np.random.Generator) -> list[float]:
    """How often the interval holds, how often the normal one would, and its relative width."""
    sizes = pixels.sum(1)
    true_pixels = pixels[:, 1::2].sum()
    spots = np.array(allocate(sizes, count))
    drawn = np.stack(  # runs x strata x 4
        [random.multivariate_hypergeometric(*each, QUICK_RUNS) for each in zip(pixels, spots)], 1
    )
    hits = drawn[..., 1]
    unsure = drawn[..., 2:].sum(2)
    is_mapped = np.zeros(len(sizes))  # which moves no limit
    intervals = [estimate_area(Counts(sizes, spots, *run, is_mapped)) for run in zip(hits, unsure)]
    estimate, low, high = np.array(intervals).T

    told = np.maximum(spots - unsure, 2)
    variances = (hits / told) * (1 - hits / told) / (told - 1)
    normal_margin = NORMAL_QUANTILE * np.sqrt(variances @ sizes.astype(float) ** 2)
    return [
        np.mean((low <= true_pixels) & (true_pixels <= high)),
        np.mean(abs(estimate - true_pixels) <= normal_margin),
        np.mean(high - low) / sizes.sum(),
    ]


def _check_real_spots(trial: Trial, survey: Survey, mapped: Mapped, strata: Strata) -> list[bool]:
    """Whether the interval holds, for a few samples that are drawn and answered spot by spot."""
    true_percent = 100 * np.mean(trial.truth == trial.code)
    holds = []
    for seed in range(REAL_RUNS):
        sample = strata.draw(DEFAULT_SPOTS, seed, JOB)
        answered = []
        for spot in sample.spots:
            pixel = int(-spot.y), int(spot.x)
            answer = "cannot tell" if trial.unsure[pixel] else NAMES[trial.truth[pixel] - 1]
            answered.append(spot._replace(answers=(answer,)))
        estimate = evaluate(survey, replace(sample, spots=answered), mapped).by_code[trial.code]
        holds.append(estimate.low_percent <= true_percent <= estimate.high_percent)
    return holds
