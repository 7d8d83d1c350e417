"""Finding stones and joints on walls whose blocks are known."""

from pathlib import Path

import numpy as np
import pytest
from masonry import bond, found_boxes, paint, save
from rasters import rectangle, wall
from scipy import ndimage

from decaymap.core import api
from decaymap.core.base.job import Job
from decaymap.core.detect.stones import search
from decaymap.core.detect.stones.borders import trace_borders
from decaymap.core.detect.stones.contrast import describe
from decaymap.core.detect.stones.courses import place_stones
from decaymap.core.detect.stones.crossings import crossing_lines
from decaymap.core.detect.stones.network import stone_logits
from decaymap.core.detect.stones.straightening import straighten
from decaymap.core.regions.runs import Runs

BOXES = bond()
EXAMPLE = [rectangle(102, 102, 198, 148)]


def assert_same_boxes(found, boxes, within_px=3):
    assert found.keys() == boxes.keys()
    assert (
        np.abs(np.array([found[name] for name in boxes]) - list(boxes.values())).max() <= within_px
    )


def test_the_network_answers_as_pytorch_did():
    probe = np.load(Path(__file__).with_name("stone_probe.npz"))
    photo = probe["photo"] / np.float32(255)
    logits = stone_logits(describe(photo, np.ones(photo.shape[1:], bool)))
    assert logits[:, ::3, ::3] == pytest.approx(probe["logits"], abs=0.05)


def test_no_stone_is_cut_where_the_squares_of_the_search_meet(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "SQUARE_PX", 64)
    photo = save(tmp_path / "wall.tif", paint(BOXES))
    alone = api.find_stones(photo, examples=EXAMPLE, job=Job(threads=1))
    assert_same_boxes(found_boxes(alone.stones), BOXES)
    assert api.find_stones(photo, examples=EXAMPLE, job=Job(threads=3, tile_size=64)) == alone


def test_plaster_has_no_stones_and_the_user_is_told(tmp_path):
    warnings = []
    result = api.find_stones(save(tmp_path / "wall.tif", wall()), job=Job(warn=warnings.append))
    assert not result.stones.rows and not result.joints.rows
    assert warnings == ["No masonry was found. If there is some, trace one stone as an example."]


def test_what_is_left_out_gets_no_stones(tmp_path):
    photo = save(tmp_path / "wall.tif", paint(BOXES))
    result = api.find_stones(
        photo, area=[rectangle(0, 0, 500, 200)], exclude=[rectangle(0, 0, 500, 50)]
    )
    assert len(result.stones.rows) == 6 + 5 + 6
    assert sum(row["area_px"] for row in result.stones.records()) == pytest.approx(
        150 * 500, rel=0.03
    )


def test_a_traced_stone_is_one_stone_whatever_crosses_it(tmp_path):
    photo = save(tmp_path / "wall.tif", paint(BOXES))
    found = found_boxes(api.find_stones(photo, examples=[rectangle(102, 102, 298, 148)]).stones)
    assert found["C2"] == pytest.approx((100, 100, 300, 150), abs=3)
    with pytest.raises(api.DecayMapError, match="No traced stone lies on the photo"):
        api.find_stones(photo, examples=[rectangle(900, 0, 1000, 50)])


@pytest.mark.parametrize("seed", range(6))
def test_straightened_borders_never_cross_and_still_fill_the_image(seed):
    random = np.random.default_rng(seed)
    blots = ndimage.gaussian_filter(random.random((4, 40, 50)), (0, 1 + seed / 2, 2)).argmax(0)
    numbers = sum(
        (blots == kind) * (ndimage.label(blots == kind)[0] + 1000 * kind) for kind in range(4)
    )
    borders = trace_borders(Runs.from_pixels(numbers), numbers.shape)
    lines = straighten(borders, course_px=24, job=Job())
    assert crossing_lines(lines) == []

    areas = np.zeros(numbers.max() + 1)
    for border, line in zip(borders, lines):
        x, y = line.T
        swept = (x[:-1] @ y[1:] - y[:-1] @ x[1:]) / 2
        areas[border.higher] += swept
        areas[border.lower] -= swept
    assert (areas[np.unique(numbers)] > 0).all()
    assert -areas[0] == pytest.approx(numbers.size, rel=0.03)


def test_names_follow_tilted_courses_past_a_window():
    boxes = bond((200, 3000))
    beside_window = {name: box for name, box in boxes.items() if not 900 < box[0] < 1800}
    turn = np.exp(0.06j)
    shells = []
    for left, top, right, bottom in beside_window.values():
        corners = turn * (np.array([left, right, right, left]) - 1j * np.repeat([top, bottom], 2))
        shells.append(np.column_stack([corners.real, corners.imag]))
    places = place_stones(shells)
    assert [place.index for place in places] == list(range(len(shells)))
    assert [place.name[0] for place in places] == [name[0] for name in beside_window]
    assert (places[1].width, places[1].height) == pytest.approx((100, 50))
