"""“Survey façade”: its switches, and that all its results come from its survey."""

import pytest
from rasters import EXAMPLES, GRID, LACUNA_PIXELS, MOSS_PIXELS, read, rectangle, save_raster, wall
from surveys import editing, feature, measured

from decaymap.core import api

CRACK_M = 200 * GRID.a


def run(folder, classes=("lacuna", "sound"), grey=False, **settings):
    image = wall()
    for column in range(250, 450):
        row = 150 + column % 2
        image[:, row : row + 3, column] //= 4
    photo = save_raster(folder / "wall.tif", image[:1] if grey else image)
    examples = [
        feature(rectangle(*edges), **{"class": name}) for name, edges in EXAMPLES if name in classes
    ]
    outputs = {"report": folder / "report.html", "survey": folder / "wall.gpkg"}
    return api.survey_facade(
        photo, examples, folder / "map.tif", polygons=True, network=False, **outputs, **settings
    )


def test_a_second_run_keeps_hand_work_and_all_results_show_it(tmp_path):
    run(tmp_path, cracks=False, moss=False)
    with editing(tmp_path / "wall.gpkg") as editor:
        editor.draw_patch("graffiti", 60, 50, 80, 70)  # on a lacuna
        editor.draw_patch("graffiti", 420, 20, 430, 30)
    result = run(tmp_path, cracks=False, moss=False)

    pixels = measured(tmp_path / "wall.gpkg")
    assert pixels["graffiti"] == 500
    assert {row["class"]: row["pixels"] for row in result.map} == pixels
    assert {row["class"]: row["pixels"] for row in result.quantities.by_class.records()} == pixels
    graffiti = [row for row in result.map.polygons.records() if row["class"] == "graffiti"]
    assert sorted((row["pixels"], row["drawn"]) for row in graffiti) == [(100, 1), (400, 1)]
    (code,) = [row["code"] for row in result.map if row["class"] == "graffiti"]
    assert read(tmp_path / "map.tif")[0, 25, 425] == code


def test_growth_that_was_drawn_is_left_to_the_classifier(tmp_path):
    said = []
    job = api.Job(warn=said.append)
    result = run(tmp_path, ("lacuna", "moss", "sound"), cracks=False, job=job)
    assert any("mapped from those alone" in sentence for sentence in said)
    pixels = {row["class"]: row["pixels"] for row in result.map}
    assert pixels["moss"] == pytest.approx(MOSS_PIXELS, rel=0.15)


def pixels_by_class(folder, names):
    """Survey the wall with the examples of those classes that `names` has a name for."""
    photo = save_raster(folder / "wall.tif", wall())
    examples = [
        feature(rectangle(*edges), **{"class": names[name]})
        for name, edges in EXAMPLES
        if name in names
    ]
    outputs = {"output": folder / "map.tif", "report": folder / "report.html"}
    result = api.survey_facade(photo, examples, **outputs, network=False, cracks=False)
    return {row["class"]: row["pixels"] for row in result.map}


def test_drawn_lichen_is_not_reported_as_moss_too(tmp_path):
    pixels = pixels_by_class(tmp_path, {"lacuna": "lacuna", "moss": "Flechten", "sound": "sound"})
    assert pixels.get("moss", 0) == 0
    assert pixels["Flechten"] == pytest.approx(MOSS_PIXELS, rel=0.15)


def test_moss_is_still_found_away_from_drawn_lichen(tmp_path):
    pixels = pixels_by_class(tmp_path, {"lacuna": "lichen", "sound": "sound"})
    assert pixels["moss"] == pytest.approx(MOSS_PIXELS, rel=0.15)
    assert "<title>wall" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_moss_is_not_also_priced_as_the_decay_that_it_looks_most_like(tmp_path):
    photo = save_raster(tmp_path / "wall.tif", wall(plaster=(75, 70, 62)))
    examples = [
        feature(rectangle(*edges), **{"class": name.replace("lacuna", "crust")})
        for name, edges in EXAMPLES
        if name != "moss"
    ]
    outputs = {"output": tmp_path / "map.tif", "report": tmp_path / "report.html"}

    def pixels(moss):
        result = api.survey_facade(
            photo, examples, **outputs, network=False, cracks=False, moss=moss
        )
        return {row["class"]: row["pixels"] for row in result.map}

    assert pixels(moss=False)["crust"] > LACUNA_PIXELS + MOSS_PIXELS / 2
    found = pixels(moss=True)
    assert found.keys() == {"crust", "moss", "sound"}
    assert found["crust"] == pytest.approx(LACUNA_PIXELS, rel=0.15)
    assert found["moss"] == pytest.approx(MOSS_PIXELS, rel=0.15)


def test_a_grey_photo_is_surveyed_without_moss(tmp_path):
    result = run(tmp_path, grey=True, cracks=False)
    assert {row["class"] for row in result.map} == {"lacuna", "sound"}


def test_switching_cracks_off_takes_those_of_an_earlier_run_away(tmp_path):
    found = run(tmp_path, moss=False, crack_sensitivity=100)
    assert found.quantities.crack_m > CRACK_M / 2
    assert run(tmp_path, moss=False, cracks=False).quantities.crack_m is None


def test_decay_that_was_taught_with_growth_on_it_stays_under_growth(tmp_path):
    examples = [
        feature(rectangle(*edges), **{"class": name.replace("moss", "crust")})
        for name, edges in EXAMPLES
    ]
    photo = save_raster(tmp_path / "wall.tif", wall())
    outputs = {"output": tmp_path / "map.tif", "report": tmp_path / "report.html"}
    result = api.survey_facade(photo, examples, **outputs, network=False, cracks=False)
    pixels = {row["class"]: row["pixels"] for row in result.quantities.by_class.records()}
    assert pixels["moss"] == pytest.approx(MOSS_PIXELS, rel=0.05)
    assert pixels["crust"] == pytest.approx(MOSS_PIXELS, rel=0.05)


def test_a_taught_class_without_a_price_is_refused_before_any_mapping(tmp_path):
    prices = tmp_path / "prices.csv"
    prices.write_text("class,price,unit\nmoss,35,m2\n")
    progress = []
    with pytest.raises(api.DecayMapError, match="no price for “lacuna”"):
        run(tmp_path, rates=prices, job=api.Job(on_progress=progress.append))
    assert progress == []
