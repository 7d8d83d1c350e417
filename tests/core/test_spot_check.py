"""Drawing spots into a survey, answering them, and what edits and updates do to the check."""

import tracemalloc
from contextlib import closing

import numpy as np
import pytest
from rasterio.transform import Affine
from rasters import GRID, SHAPE, rectangle, save_map
from scipy import ndimage
from surveys import editing, mask_of, painted

from decaymap.core import api
from decaymap.core.base.grid import Grid
from decaymap.core.base.job import Job
from decaymap.core.base.languages import Language, in_language
from decaymap.core.base.windows import Window
from decaymap.core.legend.legend import Legend
from decaymap.core.measure.spot_check import CheckState, spot_check_of
from decaymap.core.measure.spot_sampling import Mapped, Strata
from decaymap.core.regions.runs import Runs
from decaymap.core.regions.wkb import point_wkb
from decaymap.core.settings.record import Record
from decaymap.core.survey.geopackage import GeoPackage
from decaymap.core.survey.reading import open_survey
from decaymap.core.survey.survey import Survey, cover_of_codes

CRUST = (50, 40, 150, 100)
MOSS = (130, 80, 170, 120)  # it overlaps the crust by 20 x 20
TRUTH = {"crust": mask_of(CRUST), "moss": mask_of(MOSS)}
PIXEL_M2 = GRID.a**2


@pytest.fixture
def maps(tmp_path):
    return [painted(tmp_path / "a.tif", "crust", CRUST), painted(tmp_path / "b.tif", "moss", MOSS)]


@pytest.fixture
def survey(tmp_path, maps):
    api.survey(maps, tmp_path / "wall.gpkg")
    return tmp_path / "wall.gpkg"


def pixel_of(spot):
    column, row = ~GRID * (spot.x, spot.y)
    return int(row), int(column)


def answer_all(survey, truth=TRUTH, **settings):
    spots = api.spot_check(survey, **settings).sample.spots
    answers = {
        number: "; ".join(name for name in truth if truth[name][pixel_of(spot)]) or "sound"
        for number, spot in enumerate(spots, 1)
    }
    api.answer_spots(survey, answers)
    return api.spot_check(survey)


def rows_of(result):
    return {row["class"]: row for row in result.check.table.records()}


def check_of(path):
    with open_survey(path, Job()) as opened:
        return spot_check_of(opened, Job())


def in_memory(shape, names, read):
    nowhere = Runs.empty(shape[1] + 1)
    grid = Grid(shape, Affine.identity())
    return Survey("wall", grid, Legend.named(names), Record(), read, nowhere, lambda _: nowhere)


def test_a_check_goes_from_none_to_unfinished_to_done(survey):
    assert check_of(survey).state is CheckState.NONE
    drawn = api.spot_check(survey)
    assert (drawn.check.state, drawn.check.count) == (CheckState.UNFINISHED, 150)
    api.answer_spots(survey, {1: "sound", 7: "crust"})
    assert "2 of 150" in check_of(survey).sentence
    assert check_of(survey).by_code == {}
    assert answer_all(survey).check.state is CheckState.DONE


def test_overlapping_classes_each_get_their_area_and_all_decay_counts_a_spot_once(survey):
    rows = rows_of(answer_all(survey, spots=600))
    assert rows["moss"]["area_m2"] == pytest.approx(1600 * PIXEL_M2)
    assert rows["crust"]["mapped_m2"] == pytest.approx(6000 * PIXEL_M2)
    assert rows["crust"]["area_m2"] == pytest.approx(6000 * PIXEL_M2, abs=250 * PIXEL_M2)
    assert rows["all decay"]["area_m2"] == pytest.approx(7200 * PIXEL_M2)
    assert rows["sound"]["percent"] == pytest.approx(100 - 100 * 7200 / 150_000)
    assert all(row["low_m2"] < row["mapped_m2"] < row["high_m2"] for row in rows.values())


def test_a_map_that_misses_much_is_found_out(survey):
    truth = {"crust": mask_of(CRUST, (250, 100, 500, 250)), "not wall": mask_of((0, 260, 500, 300))}
    result = answer_all(survey, truth)
    rows = rows_of(result)
    for name, mask in truth.items():
        assert rows[name]["low_m2"] < mask.sum() * PIXEL_M2 < rows[name]["high_m2"]
    assert rows["moss"]["area_m2"] == 0
    assert result.check.warning.endswith("for: crust.")


def test_the_layer_gives_nothing_away(survey):
    strata = [spot.stratum for spot in api.spot_check(survey).sample.spots]
    assert np.count_nonzero(np.diff(strata)) > 50  # shuffled, not stratum by stratum
    with closing(GeoPackage(survey)) as file:
        values = [row.values for row in file.rows("spots")]
    assert values == [{"number": n, "answer": None, "also": None} for n in range(1, 151)]


def test_the_seed_alone_decides_the_spots_and_not_tiles_or_threads(survey):
    first = api.spot_check(survey).sample
    assert api.spot_check(survey, redraw=True, job=Job(tile_size=64, threads=3)).sample == first
    other = api.spot_check(survey, redraw=True, seed=1).sample
    assert len(set(other.spots) & set(first.spots)) < 5


def test_running_again_keeps_the_answers_and_more_spots_add_to_them(survey):
    done = answer_all(survey, spots=60)
    assert api.spot_check(survey, spots=200, seed=5) == done
    larger = api.spot_check(survey, spots=200, redraw=True)
    assert larger.sample.spots[:60] == done.sample.spots
    assert (larger.check.answered, larger.check.count) == (60, 200)


def test_the_strata_divide_the_surface_as_a_dilation_does_and_are_sampled_evenly():
    random = np.random.default_rng(0)
    codes = ndimage.zoom(random.choice(4, (9, 12), p=(0.2, 0.66, 0.1, 0.04)), 10, order=0)
    survey = in_memory(
        codes.shape,
        ["sound", "crust", "moss"],
        lambda window: cover_of_codes(codes[window.top : window.bottom], window.top),
    )
    job = Job(tile_size=16)
    strata = Strata(survey, Mapped.of(survey, job), job)
    parts = [runs.mask(Window(0, 0, 90, 120)) for runs in strata.parts_in(Window(0, 0, 90, 120))]
    near = ndimage.maximum_filter(codes > 1, 2 * strata.near_px + 1) & (codes == 1)
    assert np.array_equal(parts, [codes == 3, codes == 2, near, (codes == 1) & ~near])
    assert [stratum.pixels for stratum in strata.strata] == [part.sum() for part in parts]

    spots = strata.draw(3000, 0, job).spots
    assert len({(spot.x, spot.y) for spot in spots}) == 3000
    for index, part in enumerate(parts):
        places = np.array([(spot.y, spot.x) for spot in spots if spot.stratum == index], int)
        assert part[tuple(places.T)].all()
        assert places.mean(0) == pytest.approx(np.argwhere(part).mean(0), abs=4)


def test_memory_does_not_grow_with_the_survey():
    def peak_bytes(rows):
        def read(window):
            row_starts = np.arange(window.top, window.bottom)[:, None] * 10_001
            start = (row_starts + np.arange(0, 10_000, 500)).ravel()
            cuts = np.sort(np.append(start, start + 8))
            crust = Runs.between(cuts[::2], cuts[1::2], 10_001)
            return {1: Runs.between(start + 8, start + 500, 10_001), 2: crust}

        survey = in_memory((rows, 10_000), ["sound", "crust"], read)
        job = Job(threads=1, tile_size=512)
        tracemalloc.start()
        Strata(survey, Mapped.of(survey, job), job).draw(150, 0, job)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(4_000) < 1.5 * peak_bytes(1_000)


@pytest.mark.parametrize(
    "edit",
    [
        lambda editor: editor.draw_patch("crust", 300, 200, 301, 201),
        lambda editor: editor.draw_patch("window", 300, 200, 320, 220),
        lambda editor: editor.delete("decay", editor.patches()[0][0]),
        lambda editor: editor.change("decay", editor.patches()[0][0], "class", "graffiti"),
    ],
)
def test_an_edit_of_decay_or_surface_makes_it_stale(survey, edit):
    done = answer_all(survey)
    with editing(survey) as editor:
        edit(editor)
    stale = api.spot_check(survey)
    assert stale.check.state is CheckState.STALE
    assert stale.sample == done.sample
    assert stale.check.table.records()[0]["area_m2"] is None
    fresh = api.spot_check(survey, redraw=True)
    assert (fresh.check.state, fresh.check.answered) == (CheckState.UNFINISHED, 0)
    assert len({spot[:2] for spot in fresh.sample.spots} & {s[:2] for s in done.sample.spots}) < 5


def test_edits_that_change_no_area_or_are_taken_back_leave_it_standing(survey):
    done = answer_all(survey)
    with editing(survey) as editor:
        editor.change("decay", editor.patches()[0][0], "note", "look again")
        editor.draw("zones", rectangle(0, 0, 100, 100), name="bay")
        editor.draw_patch("crust", 60, 50, 70, 60)
        editor.draw_patch("graffiti", 300, 200, 320, 220)
    assert check_of(survey).state is CheckState.STALE
    with editing(survey) as editor:
        editor.delete("decay", editor.patches()[-1][0])
    assert rows_of(api.spot_check(survey)) == rows_of(done)


def test_an_update_keeps_the_answers_and_is_stale_only_if_it_changes_the_decay(survey, maps):
    done = answer_all(survey)
    api.survey(maps[::-1], survey)
    assert rows_of(api.spot_check(survey)) == rows_of(done)
    api.survey([painted(survey.with_name("c.tif"), "crust", (51, 40, 151, 100)), maps[1]], survey)
    assert check_of(survey).state is CheckState.STALE
    assert api.spot_check(survey).sample == done.sample
    api.survey(maps, survey)
    assert check_of(survey).state is CheckState.DONE


def test_typed_answers_are_read_in_any_spelling_and_a_slip_is_named(survey):
    answer_all(survey)
    typed = {1: " CRUST ", 2: "Moos", 3: "pietra", 4: "?", 5: "finestra", 6: "other decay"}
    api.answer_spots(survey, {**typed, 7: "crsut", 8: "graffiti"})
    assert check_of(survey).state is CheckState.UNFINISHED
    assert "not understood: 7, 8." in check_of(survey).sentence
    api.answer_spots(survey, {7: "sound", 8: "sound; crust"})
    result = api.spot_check(survey)
    rows = rows_of(result)
    assert (result.check.unsure, rows["not wall"]["spots"], rows["other decay"]["spots"]) == (
        1,
        1,
        1,
    )
    assert rows["all decay"]["spots"] + rows["sound"]["spots"] == 148


def test_deleted_and_moved_spots_widen_the_interval_and_added_ones_are_ignored(survey):
    before = rows_of(answer_all(survey))["all decay"]
    with editing(survey) as editor:
        editor.file.delete("spots", range(1, 11))
        moved = (point_wkb(0.5, 0.5), (0.5,) * 4, (1, "crust"))
        editor.file.insert("spots", ["number", "answer"], [moved])
    result = api.spot_check(survey)
    assert (result.check.state, result.check.unsure) == (CheckState.DONE, 10)
    assert rows_of(result)["all decay"]["high_m2"] > before["high_m2"]
    assert rows_of(result)["all decay"]["area_m2"] == pytest.approx(before["area_m2"])
    with editing(survey) as editor:
        editor.file.delete("spots", range(11, 151))
    assert check_of(survey).state is CheckState.NONE


def test_a_wall_without_decay_or_scale_has_an_upper_limit_in_percent(tmp_path):
    bare = save_map(tmp_path / "a.tif", np.ones(SHAPE), ("sound", "crust"), crs=None)
    api.survey([bare], tmp_path / "wall.gpkg")
    check = answer_all(tmp_path / "wall.gpkg", {}).check
    (crust,) = check.by_code.values()
    assert (crust.area_m2, crust.percent, check.warning) == (None, 0, "")
    assert 1.5 < crust.high_percent < 2.5
    with in_language(Language.ITALIAN):
        assert crust.text.startswith("0,0% (0,0–")


def test_a_class_map_and_a_spot_that_is_not_there_are_refused(survey, maps):
    with pytest.raises(api.DecayMapError, match="is not a survey"):
        api.spot_check(maps[0])
    with pytest.raises(api.DecayMapError, match="no spot 3"):
        api.answer_spots(survey, {3: "sound"})
