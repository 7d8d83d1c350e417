"""The survey file: overlap, hand edits, updates, cracks and zones, against known answers."""

import shutil

import numpy as np
import pytest
from checkout import ROOT
from rasterio.features import rasterize
from rasterio.transform import Affine
from rasters import GRID, SHAPE, read, rectangle, save_map, save_raster, wall
from surveys import PIXEL_M, editing, feature, line, mask_of, measured, painted

from decaymap.core import api

CRUST = [(50, 50, 150, 150), (300, 200, 350, 250)]  # 10,000 and 2,500 pixels
SCALING = (100, 50, 200, 100)  # 5,000 pixels, half of them on the crust
RATES = "class,category,price,unit\ncrust,2,100,m2\nscaling,4,200,m2\n"
WALL_PIXELS = SHAPE[0] * SHAPE[1]


@pytest.fixture
def maps(tmp_path):
    return [
        painted(tmp_path / "crust.tif", "crust", *CRUST),
        painted(tmp_path / "scaling.tif", "scaling", SCALING),
    ]


@pytest.fixture
def survey(tmp_path, maps):
    api.survey(maps, tmp_path / "wall.gpkg")
    return tmp_path / "wall.gpkg"


@pytest.fixture
def rates(tmp_path):
    (tmp_path / "rates.csv").write_text(RATES, encoding="utf-8")
    return tmp_path / "rates.csv"


def test_each_class_is_priced_in_full_and_the_index_takes_the_worst(survey, rates):
    assert measured(survey) == {"crust": 12_500, "scaling": 5000, "sound": WALL_PIXELS - 15_000}
    result = api.quantities(survey, rates=rates)
    (whole,) = result.by_zone.records()
    assert whole["decayed_m2"] == pytest.approx(0.06)
    assert whole["percent"] == pytest.approx(10)
    assert whole["index_lin"] == pytest.approx((2 * 10_000 + 4 * 5000) / WALL_PIXELS)
    assert result.cost == pytest.approx(5 + 4)


def test_zones_with_a_gap_and_an_overlap(tmp_path, survey, rates):
    zones = [
        feature(rectangle(0, 0, 250, 300), name="left"),
        feature(rectangle(50, 50, 100, 150), name="stone"),
    ]
    result = api.quantities(survey, zones=zones, zone_field="name", rates=rates)
    costs = {row["zone"]: row["cost"] for row in result.by_zone.records()}
    assert costs == pytest.approx({"left": 8, "stone": 2, "outside the zones": 1})
    assert result.cost == pytest.approx(9)
    api.write_report(survey, tmp_path / "report.html", quantities=result.by_class)
    assert "the wall costs 9.00" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_corrections_replace_add_and_erase(tmp_path, maps):
    corrections = [
        feature(rectangle(100, 50, 110, 60), **{"class": "graffiti"}),
        feature(rectangle(110, 50, 120, 60), **{"class": "graffiti", "action": "Add"}),
        feature(rectangle(120, 50, 130, 60), **{"class": "crust", "action": "erase"}),
        feature(rectangle(130, 50, 140, 60), **{"class": "erase"}),
    ]
    api.survey(maps, tmp_path / "wall.gpkg", corrections=corrections)
    found = measured(tmp_path / "wall.gpkg")
    assert (found["graffiti"], found["crust"], found["scaling"]) == (200, 12_200, 4800)


def test_a_deleted_patch_stays_deleted_when_it_is_found_a_little_larger(tmp_path, maps, survey):
    with editing(survey) as editor:
        editor.delete("decay", editor.patches()[1][0])  # the smaller crust
    assert measured(survey)["crust"] == 10_000
    larger = painted(tmp_path / "again.tif", "crust", CRUST[0], (298, 199, 351, 252))
    api.survey([larger, maps[1]], survey)
    assert measured(survey)["crust"] == 10_000


def test_notes_and_the_surveyed_surface_outlive_an_update(maps, survey):
    with editing(survey) as editor:
        editor.change("decay", editor.patches()[0][0], "note", "=friable")
        editor.delete("surveyed", 1)
        editor.draw("surveyed", rectangle(0, 0, 250, 300))
        editor.draw("zones", rectangle(0, 0, 100, 300), name="bay")
    before = api.quantities(survey).by_class.records()
    api.survey(maps, survey)
    assert api.quantities(survey).by_class.records() == before
    assert measured(survey) == {"crust": 10_000, "scaling": 5000, "sound": 75_000 - 12_500}
    with editing(survey) as editor:
        assert "=friable" in [row.values["note"] for row in editor.file.rows("decay")]


def test_crack_lines_are_edited_and_kept(tmp_path):
    cracks = painted(tmp_path / "cracks.tif", "crack", (50, 99, 250, 102), (50, 199, 350, 202))
    lines = [
        feature(line((50, 100.5), (250, 100.5)), length_px=200),
        feature(line((50, 200.5), (350, 200.5)), length_px=300),
    ]
    survey = tmp_path / "wall.gpkg"
    api.survey([cracks], survey, lines=lines)
    with editing(survey) as editor:
        editor.delete("cracks", 1)
        editor.draw("cracks", line((400, 20), (400, 70)))
        editor.draw_patch("crust", 100, 150, 200, 250)  # which lies over a crack, and takes none
    for _ in range(2):
        assert api.quantities(survey).crack_m == pytest.approx(350 * PIXEL_M)
        assert measured(survey)["crack"] == 900
        api.survey([cracks], survey, lines=lines)


def test_an_update_without_lines_keeps_those_found_and_traces_new_cracks(tmp_path):
    first = (50, 99, 250, 102)
    survey = tmp_path / "wall.gpkg"
    lines = [feature(line((50, 100.5), (250, 100.5)), length_px=200, mean_mm=6)]
    api.survey([painted(tmp_path / "first.tif", "crack", first)], survey, lines=lines)
    with editing(survey) as editor:
        editor.delete("decay", editor.patches()[0][0])  # its area, and not its line
    assert api.quantities(survey).crack_m == pytest.approx(200 * PIXEL_M)
    api.survey([painted(tmp_path / "both.tif", "crack", first, (50, 199, 350, 202))], survey)
    assert api.quantities(survey).crack_m == pytest.approx(500 * PIXEL_M, rel=0.02)
    with editing(survey) as editor:
        assert [row.values["mean_mm"] for row in editor.file.rows("cracks")] == [6, None]


def test_edits_count_even_where_a_program_has_dropped_the_triggers(survey):
    with editing(survey) as editor:
        editor.file.database.execute("DROP TRIGGER decaymap_touched_delete")
        editor.delete("decay", editor.patches()[1][0])
    assert measured(survey)["crust"] == 10_000


def test_a_failed_update_leaves_the_file_as_it_was(tmp_path, survey):
    before = survey.read_bytes()
    elsewhere = save_map(
        tmp_path / "far.tif", np.ones(SHAPE), ["sound"], Affine.translation(50, 0) * GRID
    )
    with pytest.raises(api.DecayMapError, match="different walls"):
        api.survey([elsewhere], survey)
    assert survey.read_bytes() == before
    assert not list(tmp_path.glob(".decaymap*"))


def test_a_survey_moves_with_its_photo(tmp_path, maps):
    site = tmp_path / "site"
    site.mkdir()
    api.survey(maps, site / "wall.gpkg", photo=save_raster(site / "photo.tif", wall()))
    moved = site.rename(tmp_path / "archive")
    api.write_report(moved / "wall.gpkg", tmp_path / "report.html")
    assert "data:image/" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_decay_that_grows_under_other_decay_is_change(tmp_path, maps, survey):
    grown = painted(tmp_path / "grown.tif", "scaling", SCALING, (60, 110, 90, 140))
    api.survey([maps[0], grown], tmp_path / "later.gpkg")
    change = api.compare(survey, tmp_path / "later.gpkg", tmp_path / "change.tif", max_offset=0)
    rows = {row["class"]: row for row in change.by_class.records()}
    assert (rows["scaling"]["before_px"], rows["scaling"]["gained_px"]) == (5000, 900)
    assert (rows["crust"]["same_px"], rows["crust"]["lost_px"]) == (12_500, 0)
    code = read(tmp_path / "change.tif")[0, 120, 70]
    assert [entry.id for entry in change.legend if entry.code == code] == ["changed_kind"]


def test_the_stored_survey_of_format_1_opens_whole_and_updates(tmp_path, maps):
    """It has `maps`, a zone and a drawn crack. The small crust is deleted, and graffiti drawn."""
    survey = shutil.copy(ROOT / "tests" / "stored" / "survey-1.gpkg", tmp_path)
    for _ in range(2):
        found = measured(survey)
        assert (found["crust"], found["scaling"], found["graffiti"]) == (10_000, 5000, 400)
        result = api.quantities(survey)
        assert result.crack_m == pytest.approx(0.2)
        assert [row["zone"] for row in result.by_zone.records()] == ["bay", "outside the zones"]
        api.survey(maps, survey)


NAMES = ("crust", "scaling", "graffiti")


def random_rectangle(rng):
    left, top = rng.integers(0, (440, 240)).tolist()
    width, height = rng.integers(10, 60, 2).tolist()
    return left, top, left + width, top + height


def pixels_of_layer(survey):
    """Each class's mask, by rasterizing the layer as any GIS shows it."""
    with editing(survey) as editor:
        patches = editor.patches()
    masks = {}
    for name in NAMES:
        shapes = [geometry for _, each, geometry in patches if each == name]
        masks[name] = rasterize(shapes, SHAPE, transform=GRID) > 0 if shapes else mask_of()
    return masks


def edit_at_random(survey, rng):
    with editing(survey) as editor:
        for _ in range(4):
            patches = editor.patches()
            fid, name, _ = patches[rng.integers(len(patches))]
            kind = rng.choice(["delete", "relabel", "reshape", "draw", "note"])
            if kind in ("delete", "reshape"):
                editor.delete("decay", fid)
            if kind in ("reshape", "draw"):
                editor.draw_patch(name, *random_rectangle(rng))
            if kind == "relabel":
                editor.change("decay", fid, "class", str(rng.choice(NAMES)))
            if kind == "note":
                editor.change("decay", fid, "note", "seen")


def hatched_pixels(path):
    """The area on each layer of a DXF, from its outlines. None has a hole inside a hole."""
    lines = path.read_text(encoding="latin-1").split("\n")
    areas = {}
    for entity in "\n".join(text.strip() for text in lines).split("\n0\nLWPOLYLINE\n")[1:]:
        words = entity.split("\n")
        pairs = list(zip(words[::2], words[1::2]))
        pairs = pairs[: next((n for n, (code, _) in enumerate(pairs) if code == "0"), None)]
        x, y = (np.array([float(v) for code, v in pairs if code == c]) for c in ("10", "20"))
        layer = dict(pairs)["8"]
        areas[layer] = areas.get(layer, 0) + (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
    return {layer: round(abs(areas[layer]) / PIXEL_M**2) for layer in areas if layer in NAMES}


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_and_updates_lose_nothing_and_all_deliverables_agree(tmp_path, seed):
    rng = np.random.default_rng(seed)
    found = {name: [random_rectangle(rng) for _ in range(14)] for name in NAMES[:2]}
    survey = tmp_path / "wall.gpkg"

    def update():
        maps = [painted(tmp_path / f"{name}.tif", name, *found[name]) for name in found]
        api.survey(maps, survey, job=api.Job(tile_size=128))

    update()
    touched = mask_of(*found["crust"], *found["scaling"])
    for _ in range(3):
        edit_at_random(survey, rng)
        expected = pixels_of_layer(survey)
        assert_measures(survey, expected)

        new = random_rectangle(rng)
        if not touched[max(new[1] - 1, 0) : new[3] + 1, max(new[0] - 1, 0) : new[2] + 1].any():
            found["crust"].append(new)
            expected["crust"] |= mask_of(new)
            touched |= mask_of(new)
        update()
        for name, mask in pixels_of_layer(survey).items():
            assert np.array_equal(mask, expected[name])
        assert_measures(survey, expected)

    pixels = {name: int(mask.sum()) for name, mask in expected.items() if mask.any()}
    totals = api.write_report(survey, tmp_path / "report.html")
    reported = {entry.name: totals.pixels[entry.code] for entry in totals.legend.decay}
    assert {name: count for name, count in reported.items() if count} == pixels
    api.export_dxf(survey, tmp_path / "wall.dxf")
    assert hatched_pixels(tmp_path / "wall.dxf") == pixels


def assert_measures(survey, masks):
    figures = measured(survey)
    for name, mask in masks.items():
        assert figures.get(name, 0) == mask.sum()
    assert figures["sound"] == WALL_PIXELS - np.any(list(masks.values()), axis=0).sum()
