"""Each correction by mouse, against areas and lengths that are known from how the wall is made."""

import numpy as np
import pytest
from desk import CONTROL, RIGHT, SHIFT
from painted_wall import (
    CRACK,
    CRACK_WIDTH_PX,
    LACUNA_PIXELS,
    LACUNAE,
    STAIN,
    middle,
    shown_pixels,
)
from qgis.PyQt.QtCore import Qt
from surveys import measured

from decaymap.core.survey.file import SurveyFile

STAIN_PIXELS = 80 * 80


def about(pixels):
    return pytest.approx(pixels, rel=0.04)


def crack_metres(desk):
    desk.settle()
    return desk.panel.workspace.totals.totals.crack_length


def trace(desk):
    desk.key("c")
    for end in CRACK:
        desk.click(end)
    desk.settle()


def test_a_click_deletes_a_patch_and_the_file_has_that_at_once(mapped):
    before = shown_pixels(mapped)["lacuna"]
    mapped.key("d")
    mapped.click(middle(LACUNAE[2]))
    after = shown_pixels(mapped)["lacuna"]
    assert before - after == about(LACUNA_PIXELS[2])
    assert measured(mapped.session.path)["lacuna"] == after
    assert len(list(mapped.session.layers.by_table()["decay"].getFeatures())) == 2


def test_a_box_deletes_what_lies_wholly_in_it(mapped):
    trace(mapped)
    mapped.key("d")
    mapped.drag((20, 20), (440, 260))
    assert shown_pixels(mapped)["lacuna"] == about(sum(LACUNA_PIXELS[1:]))
    assert crack_metres(mapped) == 0


def test_a_click_on_nothing_says_so_and_is_no_step(mapped):
    mapped.key("d")
    mapped.click((300, 100))
    mapped.settle()
    assert mapped.message == "There is nothing to change there."
    assert not mapped.panel.workspace.undo_button.isEnabled()


def test_a_click_relabels_a_patch(mapped):
    mapped.key("r")
    mapped.press(mapped.panel.workspace.palette.buttons["efflorescence"])
    mapped.click(middle(LACUNAE[0]))
    pixels = shown_pixels(mapped)
    assert pixels["efflorescence"] == about(LACUNA_PIXELS[0])
    assert pixels["lacuna"] == about(sum(LACUNA_PIXELS[1:]))
    renderer = mapped.session.layers.by_table()["decay"].renderer()
    assert "efflorescence" in [category.value() for category in renderer.categories()]


def test_more_clicks_improve_one_outline_which_is_undone_as_one(mapped):
    mapped.key("o")
    mapped.press(mapped.panel.workspace.palette.buttons["crust"])
    mapped.click(middle(STAIN))
    assert shown_pixels(mapped)["crust"] == pytest.approx(STAIN_PIXELS, rel=0.1)
    mapped.click((500, 280), modifier=SHIFT)
    mapped.click((440, 300), RIGHT)
    assert shown_pixels(mapped)["crust"] == pytest.approx(STAIN_PIXELS, rel=0.1)
    assert len(mapped.session.history.done) == 1
    mapped.key(Qt.Key.Key_Z, CONTROL)
    assert "crust" not in shown_pixels(mapped)


def test_two_clicks_trace_a_crack_with_its_width_and_one_deletes_it(mapped):
    trace(mapped)
    assert crack_metres(mapped) == about(0.16)
    (line,) = mapped.session.layers.by_table()["cracks"].getFeatures()
    assert line["mean_mm"] == pytest.approx(CRACK_WIDTH_PX, abs=0.7)
    mapped.key("d")
    mapped.click((120, 252))
    assert crack_metres(mapped) == 0


def test_the_brush_adds_the_area_that_it_covers(mapped):
    mapped.key("p")
    mapped.key("4")
    mapped.drag((250, 100), (350, 100))
    radius = 8 * 1000 * mapped.session.plane.units_per_screen_px()
    assert shown_pixels(mapped)["crust"] == pytest.approx(200 * radius + np.pi * radius**2, rel=0.1)


def test_the_eraser_takes_one_class_and_the_sound_brush_all(mapped):
    across_a_lacuna = ((100, 20), (100, 290))
    trace(mapped)
    mapped.key("p")
    mapped.key("4")
    mapped.drag((60, 90), (140, 90))
    before = shown_pixels(mapped)
    mapped.key("e")
    mapped.key("2")
    mapped.drag(*across_a_lacuna)
    width = 16 * 1000 * mapped.session.plane.units_per_screen_px()
    erased = shown_pixels(mapped)
    assert before["lacuna"] - erased["lacuna"] == pytest.approx(80 * width, rel=0.15)
    assert (erased["crust"], crack_metres(mapped)) == (before["crust"], about(0.16))
    mapped.key("p")
    mapped.key("1")
    mapped.drag(*across_a_lacuna)
    assert before["crust"] - shown_pixels(mapped)["crust"] == pytest.approx(width**2, rel=0.2)
    assert crack_metres(mapped) == about(0.16 - width / 1000)


def test_corrections_stay_when_the_wall_is_mapped_again(mapped):
    mapped.key("d")
    mapped.click(middle(LACUNAE[2]))
    mapped.key("r")
    mapped.key("4")
    mapped.click(middle(LACUNAE[1]))
    trace(mapped)
    before = shown_pixels(mapped)
    teach = mapped.turn_to("teach")
    mapped.key("1")
    mapped.drag((350, 360), (420, 380))
    mapped.settle()
    assert mapped.panel.workspace.behind.isVisible()
    mapped.press(teach.map_button)
    assert shown_pixels(mapped) == {name: about(pixels) for name, pixels in before.items()}
    assert crack_metres(mapped) == about(0.16)
    assert not mapped.panel.workspace.behind.isVisible()


def test_any_run_of_corrections_is_undone_and_redone_exactly(mapped):
    def contents():
        mapped.settle()
        file = SurveyFile(mapped.session.path)
        rows = [list(file.rows(table)) for table in ("decay", "cracks", "surveyed")]
        file.close()
        return rows, shown_pixels(mapped), mapped.panel.workspace.totals.totals.surveyed

    random = np.random.default_rng(1)
    first = contents()
    trace(mapped)
    for _ in range(12):
        mapped.key(str(random.choice(list("drppe"))))
        mapped.key(str(random.integers(1, 7)))
        start = middle(LACUNAE[random.integers(3)])
        mapped.drag(start, start + random.uniform(-45, 45, 2))
    last = contents()
    steps = len(mapped.session.history.done)
    assert steps > 5
    for _ in range(steps):
        mapped.press(mapped.panel.workspace.undo_button)
    assert contents() == first
    for _ in range(steps):
        mapped.press(mapped.panel.workspace.redo_button)
    assert contents() == last


def test_the_totals_follow_edits_with_qgis_s_own_tools_saved_or_not(mapped):
    layer = mapped.session.layers.by_table()["decay"]
    smallest = min(layer.getFeatures(), key=lambda feature: feature.geometry().area())
    layer.startEditing()
    layer.deleteFeature(smallest.id())
    assert shown_pixels(mapped)["lacuna"] == about(sum(LACUNA_PIXELS[:2]))
    layer.rollBack()
    assert shown_pixels(mapped)["lacuna"] == about(sum(LACUNA_PIXELS))


def test_a_step_is_not_undone_over_what_another_tool_has_changed_since(mapped):
    mapped.key("p")
    mapped.key("4")
    mapped.drag((250, 100), (350, 100))
    painted = shown_pixels(mapped)
    layer = mapped.session.layers.by_table()["decay"]
    layer.startEditing()
    newest = max(feature.id() for feature in layer.getFeatures())
    layer.changeAttributeValue(newest, layer.fields().indexOf("note"), "sampled")
    layer.commitChanges()
    mapped.press(mapped.panel.workspace.undo_button)
    assert shown_pixels(mapped) == painted
    assert "cannot be undone" in mapped.message
