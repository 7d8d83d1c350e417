"""Hand work on a survey that an update, a correction or another edit could undo."""

import json

import numpy as np
import pytest
import rasterio
from rasterio.transform import Affine
from rasters import GRID, SHAPE, rectangle, save_map
from surveys import PIXEL_M, editing, feature, line, mask_of, measured, painted

from decaymap.core import api
from decaymap.core.regions.wkb import geojson_to_wkb
from decaymap.core.settings.export import DxfSettings
from decaymap.core.survey.reading import open_survey
from decaymap.core.workflows.decay_layer import DecayFeature, DecayLayer
from decaymap.core.workflows.export_dxf import export_dxf

CRUST = (50, 50, 150, 150)
WALL_PIXELS = SHAPE[0] * SHAPE[1]


@pytest.fixture
def survey(tmp_path):
    return tmp_path / "wall.gpkg"


@pytest.fixture
def crust(tmp_path):
    return painted(tmp_path / "crust.tif", "crust", CRUST)


def correction(name, *edges):
    return feature(rectangle(*edges), **{"class": name})


def crack_px(survey):
    return api.quantities(survey).crack_m / PIXEL_M


def delete_all(survey, layer):
    with editing(survey) as editor:
        editor.file.delete(layer, [row.fid for row in editor.file.rows(layer)])


def test_a_note_does_not_bring_back_what_a_sound_patch_erases(survey, crust):
    api.survey([crust], survey)
    with editing(survey) as editor:
        editor.draw_patch("sound", 50, 50, 100, 150)
        editor.draw_patch("crust", 60, 60, 70, 70)
        editor.change("decay", 1, "note", "friable")
    for _ in range(2):
        assert measured(survey)["crust"] == 5100
        api.survey([crust], survey)


def test_a_correction_counts_where_a_patch_was_deleted_before(survey, crust):
    api.survey([crust], survey)
    delete_all(survey, "decay")
    api.survey([crust], survey)
    for _ in range(2):
        api.survey([crust], survey, corrections=[correction("crust", 60, 60, 100, 100)])
        assert measured(survey)["crust"] == 1600


def test_a_loose_correction_does_not_survey_what_was_left_out_by_hand(survey, crust):
    api.survey([crust], survey)
    with editing(survey) as editor:
        editor.delete("surveyed", 1)
        editor.draw("surveyed", rectangle(0, 0, 100, 300))
    api.survey([crust], survey, corrections=[correction("graffiti", 90, 0, 200, 10)])
    assert measured(survey) == {"crust": 5000, "graffiti": 100, "sound": 24_900}


def test_a_deleted_speck_does_not_bar_an_update_with_coarser_pixels(tmp_path, survey):
    api.survey([painted(tmp_path / "fine.tif", "crust", (0, 0, 1, 1))], survey)
    delete_all(survey, "decay")
    codes = 1 + mask_of(CRUST)[::5, ::5]
    coarse = save_map(tmp_path / "coarse.tif", codes, ("sound", "crust"), GRID * Affine.scale(5))
    api.survey([coarse], survey)
    assert measured(survey, "area_m2")["crust"] == pytest.approx(0.04)


def test_a_drawn_class_keeps_its_role_when_the_new_maps_lack_it(tmp_path, survey, crust):
    first = save_map(tmp_path / "first.tif", 1 + mask_of(CRUST), ("sound", "crust"))
    with rasterio.open(first, "r+") as file:
        legend = json.loads(file.tags()["DECAYMAP_LEGEND"])
        legend.append({"code": 3, "name": "type B", "decay": False})
        file.update_tags(DECAYMAP_LEGEND=json.dumps(legend))
    api.survey([first], survey)
    with editing(survey) as editor:
        editor.draw_patch("type B", 50, 50, 100, 300)
    for _ in range(3):
        (whole,) = api.quantities(survey).by_zone.records()
        assert whole["decayed_m2"] == pytest.approx(0.02)
        api.survey([crust], survey)


def test_the_deleted_centre_line_of_a_thin_correction_stays_deleted(survey, crust):
    corrections = [correction("crack", 50, 200, 350, 203)]
    api.survey([crust], survey, corrections=corrections)
    assert crack_px(survey) == pytest.approx(300, rel=0.02)
    delete_all(survey, "cracks")
    for _ in range(2):
        api.survey([crust], survey, corrections=corrections)
        assert crack_px(survey) == 0
        assert measured(survey)["crack"] == 0


def test_lines_that_no_detector_made_outlive_an_update_without_lines(survey, crust):
    api.survey([crust], survey, lines=[feature(line((50, 200), (350, 200)))])
    for _ in range(2):
        api.survey([crust], survey)
        assert crack_px(survey) == pytest.approx(300)


@pytest.fixture
def branched(tmp_path, survey):
    """Updates the survey with a crack of 200 pixels and its branch of 10, as it was made."""
    cracks = painted(tmp_path / "cracks.tif", "crack", (50, 99, 250, 102), (99, 100, 102, 111))
    lines = [
        feature(line((50, 100.5), (250, 100.5)), length_px=200),
        feature(line((100.5, 100.5), (100.5, 110.5)), length_px=10),
    ]
    api.survey([cracks], survey, lines=lines)
    return lambda: api.survey([cracks], survey, lines=lines)


@pytest.mark.parametrize(("edit", "length_px"), [("note", 210), ("delete", 10)])
def test_an_edit_to_a_crack_leaves_its_short_branch(survey, branched, edit, length_px):
    with editing(survey) as editor:
        if edit == "note":
            editor.change("cracks", 1, "note", "open")
        else:
            editor.delete("cracks", 1)
    area = measured(survey)["crack"]
    for _ in range(3):
        assert crack_px(survey) == pytest.approx(length_px)
        assert measured(survey)["crack"] == area
        branched()


def test_a_crack_that_is_drawn_over_or_pasted_twice_counts_once(survey, branched):
    with editing(survey) as editor:
        editor.draw("cracks", line((50, 102), (300, 102)))
        editor.draw("cracks", line((50, 102), (300, 102)))
    for _ in range(2):
        assert crack_px(survey) == pytest.approx(260)
        branched()


@pytest.mark.parametrize(
    "transform", [GRID, Affine.rotation(20) * GRID, Affine.translation(6e5, 5e6) * GRID]
)
@pytest.mark.parametrize("ground", ["sound", "rest"])
def test_edits_hold_on_any_grid_and_beside_unclassified_pixels(tmp_path, survey, transform, ground):
    codes = np.where(mask_of((0, 0, 500, 10)), 255, 1 + mask_of(CRUST, (300, 200, 350, 250)))
    maps = [save_map(tmp_path / "map.tif", codes, (ground, "crust"), transform)]
    api.survey(maps, survey)
    with editing(survey) as editor:
        editor.delete("decay", 1)
        editor.change("decay", 2, "class", "window")
        editor.draw("decay", rectangle(0, 0, 20, 20, transform), **{"class": " Crust"})
    for _ in range(3):
        pixels = measured(survey)
        assert (pixels["crust"], pixels["unclassified"]) == (400, 4800)
        assert sum(pixels.values()) == WALL_PIXELS - 2500
        api.survey(maps, survey)


def test_a_survey_without_decay_is_measured_drawn_and_compared(tmp_path, survey, crust):
    api.survey([crust], survey)
    delete_all(survey, "decay")
    api.survey([crust], survey)
    assert measured(survey) == {"sound": WALL_PIXELS, "crust": 0}
    api.export_dxf(survey, tmp_path / "wall.dxf")
    change = api.compare(crust, survey, tmp_path / "change.tif", max_offset=0)
    assert {row["class"]: row["lost_px"] for row in change.by_class.records()}["crust"] == 10_000


def test_traced_cracks_are_found_and_not_drawn_and_are_traced_anew(tmp_path, survey, crust):
    api.survey([painted(tmp_path / "cracks.tif", "crack", (50, 99, 250, 102))], survey)
    with editing(survey) as editor:
        assert [row.values["origin"] for row in editor.file.rows("cracks")] == ["found"]
    api.survey([crust], survey)
    assert api.quantities(survey).crack_m is None


def test_a_reshaped_first_polygon_does_not_cost_a_drawing_its_unit(tmp_path):
    def square(side_mm):
        ring = side_mm * np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)], float)
        wkb = geojson_to_wkb({"type": "MultiPolygon", "coordinates": [[ring]]})
        return DecayFeature("crust", wkb, pixels=2500, area_m2=0.01)

    features = [square(300), square(100), square(100)]
    layer = DecayLayer(lambda: features, 3, ["crust"], (0, 0, 300, 300))
    assert export_dxf(layer, [], tmp_path / "wall.dxf", DxfSettings(), api.Job()).unit_m == 0.001


def test_what_is_found_where_another_class_was_deleted_is_not_drawn(tmp_path, survey, crust):
    api.survey([crust], survey)
    delete_all(survey, "decay")
    scaling = painted(tmp_path / "scaling.tif", "scaling", CRUST)
    api.survey([crust, scaling], survey, corrections=[correction("graffiti", 0, 0, 10, 10)])
    with editing(survey) as editor:
        origins = {row.values["class"]: row.values["origin"] for row in editor.file.rows("decay")}
    assert origins == {"scaling": "found", "graffiti": "drawn"}
    with open_survey(survey, api.Job()) as opened:
        drawn = {each.name: opened.drawn_as(each.code).length.sum() for each in opened.legend.decay}
    assert drawn == {"crust": 0, "scaling": 0, "graffiti": 100}
