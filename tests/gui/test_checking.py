"""The page Check, worked with real keys."""

import numpy as np
import pytest
from desk import CONTROL, PLAIN, SHIFT
from painted_wall import LACUNA_PIXELS, LACUNAE
from qgis.core import QgsVectorLayer
from qgis.PyQt.QtCore import QCoreApplication, QEvent, Qt
from qgis.PyQt.QtGui import QKeyEvent
from surveys import editing

from decaymap.core import api
from decaymap.core.measure.spot_check import CheckState

SPOTS = 30


@pytest.fixture
def checking(mapped):
    """The desk at the first spot."""
    summary = mapped.turn_to("check").summary
    summary.count.setValue(SPOTS)
    mapped.press(summary.draw_button)
    mapped.wait_until(lambda: mapped.page.index == 0)
    return mapped


def palette_key(desk, name):
    """The key with which that class was taught."""
    return str(list(desk.panel.workspace.palette.buttons).index(name) + 1)


def answer_by_eye(desk, count):
    """Each key is chosen by what lies in the middle of the map."""
    for _ in range(count):
        centre = desk.canvas.center()
        column, row = desk.session.photo.grid.to_pixels(np.array([centre.x(), centre.y()]))
        is_lacuna = any(x0 <= column < x1 and y0 <= row < y1 for x0, y0, x1, y1 in LACUNAE)
        desk.key(palette_key(desk, "lacuna" if is_lacuna else "sound"))


def saved_answers(path):
    return [spot.answers for spot in api.spot_check(path).sample.spots if spot.answers]


def test_one_key_for_each_spot_gives_the_table(checking):
    page = checking.page
    answer_by_eye(checking, SPOTS)
    checking.settle()
    lacuna = page.check.estimates[0]
    assert lacuna.area_m2 == pytest.approx(sum(LACUNA_PIXELS) / 1e6, rel=0.02)
    row = page.summary.table.topLevelItem(0)
    assert page.summary.table.isVisible()
    assert [row.text(0), row.text(2).split()] == ["lacuna", lacuna.text.split()]
    assert api.spot_check(checking.session.path).check == page.check

    checking.key(Qt.Key.Key_Backspace)
    assert page.index == SPOTS - 1
    checking.key("n")
    checking.settle()
    assert page.check.estimates[-1].name == "not wall"

    checking.press(page.summary.more_button)
    checking.wait_until(lambda: page.index == SPOTS)
    assert (page.check.answered, page.check.count) == (SPOTS, SPOTS + 100)


def test_only_the_photo_shows_and_all_comes_back_afterwards(mapped):
    notes = mapped.project.addMapLayer(QgsVectorLayer("Point", "notes", "memory"))
    api.spot_check(mapped.session.path)
    mapped.settle()
    layers = mapped.canvas.layers()
    extent = mapped.canvas.extent()
    assert notes in layers

    page = mapped.turn_to("check")
    assert [layer.id() for layer in mapped.canvas.layers()] == [mapped.session.photo_layer_id]
    assert 2 < 0.001 / mapped.canvas.mapUnitsPerPixel() < 4
    picture = mapped.canvas.viewport().grab().toImage()
    x, y = picture.width() // 2, picture.height() // 2
    assert picture.pixelColor(x + 15, y).name() in ("#ffe600", "#000000")
    assert picture.pixelColor(x, y).name() not in ("#ffe600", "#000000", "#ffffff")

    mapped.canvas.zoomByFactor(0.5)
    mapped.key("0")
    assert page.index == 1
    assert 0.001 / mapped.canvas.mapUnitsPerPixel() > 4
    mapped.turn_to("correct")
    assert set(mapped.canvas.layers()) == set(layers)
    assert mapped.canvas.extent().width() == pytest.approx(extent.width())


def test_going_back_two_classes_undo_and_a_held_key(checking):
    page = checking.page
    for key in ("0", "+", palette_key(checking, "lacuna"), "x"):
        checking.key(key)
    checking.key("?", SHIFT)
    checking.key(Qt.Key.Key_Right)  # which cannot skip a spot
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_0, PLAIN, "0", True)
    QCoreApplication.sendEvent(checking.canvas, held)
    assert page.index == 3

    for key in (Qt.Key.Key_Left,) * 4 + (Qt.Key.Key_Right,):
        checking.key(key)
    assert page.index == 1
    assert sum(button.isChecked() for button in page.answers.buttons.values()) == 2
    checking.key(Qt.Key.Key_Left)
    checking.key("n")
    assert page.index == 3
    checking.key("0")
    checking.settle()
    checking.key("z", CONTROL)
    checking.wait_until(lambda: page.index == 3)
    assert saved_answers(checking.session.path) == [
        ("not wall",),
        ("lacuna", "other decay"),
        ("cannot tell",),
    ]


def test_closing_the_project_at_once_loses_no_answer_and_it_resumes(checking, tmp_path):
    answer_by_eye(checking, 5)
    survey = checking.session.path
    checking.project.clear()
    assert len(saved_answers(survey)) == 5
    checking.open(tmp_path / "wall.tif")
    assert (checking.page.id, checking.page.index) == ("check", 5)


def test_a_later_edit_makes_it_stale_and_new_spots_can_be_drawn(checking):
    page = checking.page
    answer_by_eye(checking, SPOTS)
    checking.turn_to("correct")
    with editing(checking.session.path) as editor:
        editor.delete("decay", editor.patches()[0][0])
    checking.turn_to("check")
    assert "is stale" in page.summary.warning.text()
    assert not page.summary.table.isVisible()
    checking.press(page.summary.draw_button)
    checking.wait_until(lambda: page.index == 0)
    assert (page.check.state, page.check.answered) == (CheckState.UNFINISHED, 0)
