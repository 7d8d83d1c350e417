"""The page Stones, worked with the mouse on a wall of known blocks."""

import pytest
from desk import RIGHT
from masonry import bond, paint, save
from qgis.core import QgsGeometry
from rasters import GRID
from surveys import painted

from decaymap.core import api

BOXES = bond()


@pytest.fixture
def page(desk, tmp_path):
    photo = save(tmp_path / "wall.tif", paint(BOXES))
    moss = painted(tmp_path / "moss.tif", "moss", (0, 280, 40, 300))
    api.survey([moss], tmp_path / "wall-survey.gpkg", photo=photo)
    desk.open(photo)
    page = desk.turn_to("stones")
    desk.press(page.find_button)
    desk.settle()
    return page


def stones(desk):
    """By name, each stone's geometry as the project's layer has it."""
    desk.settle()
    features = list(desk.session.layers.by_table()["zones"].getFeatures())
    by_name = {feature["name"]: feature.geometry() for feature in features}
    assert len(by_name) == len(features)
    assert all(geometry.isGeosValid() for geometry in by_name.values())
    area = sum(geometry.area() for geometry in by_name.values())
    assert QgsGeometry.unaryUnion(list(by_name.values())).area() == pytest.approx(area)
    return by_name


def area_px(geometry):
    return geometry.area() / GRID.a**2


def test_strokes_split_and_merge_and_a_second_search_keeps_them(desk, page):
    assert stones(desk).keys() == BOXES.keys()
    desk.press(page.buttons["split"])
    desk.drag((170, 104), (170, 125), (170, 160))  # it stops short, and strays into the next stone
    desk.press(page.buttons["merge"])
    desk.drag((250, 225), (300, 225), (350, 225))
    desk.drag((420, 20), (420, 70))
    for _ in range(2):
        found = stones(desk)
        assert len(found) == len(BOXES) - 1
        assert [area_px(found[name]) for name in ("C2", "C2a")] == pytest.approx(
            [3500, 1500], rel=0.1
        )
        (merged,) = [found[name] for name in ("E3", "E4") if name in found]
        assert area_px(merged) == pytest.approx(10_000, rel=0.05)
        desk.press(page.find_button)
    desk.settle()
    assert page.summary.text() == "Stones: 32."


def test_a_click_gives_a_stone_a_class_and_marked_joints_are_priced(desk, page, tmp_path):
    desk.press(desk.panel.workspace.palette.buttons["moss"])
    desk.press(page.buttons["class"])
    desk.click((150, 125))
    desk.press(page.buttons["joints"])
    desk.click((301, 25))  # an upright joint of 50 pixels
    desk.drag((90, 190), (210, 190), (210, 260), (90, 260), (90, 192))  # 300 around a stone
    desk.click((100, 225), RIGHT)
    desk.settle()
    assert "repointing" in desk.session.layers.ticked()

    rows = api.quantities(desk.session.path).by_class.records()
    shares = {
        row["zone"]: row["percent"] for row in rows if row["class"] == "moss" and row["pixels"]
    }
    assert shares.keys() == {"C2", "F1"} and shares["C2"] == 100
    prices = tmp_path / "prices.csv"
    prices.write_text("class,unit,price\nrepointing,m,100\nmoss,m2,0\n", encoding="utf-8")
    cost = api.quantities(desk.session.path, rates=prices).cost
    assert float(cost) == pytest.approx(300 * GRID.a * 100, rel=0.03)
    assert page.summary.text() == "Stones: 33. Joints to repoint: 0.60 m."

    desk.press(desk.panel.workspace.undo_button)
    desk.settle()
    assert page.summary.text().endswith("0.70 m.")


def test_a_stone_that_is_traced_is_found_whole(desk, page):
    desk.press(page.buttons["trace"])
    desk.drag((101, 101), (299, 101), (299, 149), (101, 149))
    desk.press(page.find_button)
    assert max(map(area_px, stones(desk).values())) == pytest.approx(10_000, rel=0.05)
