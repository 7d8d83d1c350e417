"""Finding stones and joints on walls whose blocks are known."""

from pathlib import Path

import numpy as np
import pytest
from masonry import bond, found_boxes, joint_length_px, paint, save
from rasters import GRID, rectangle, wall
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
from decaymap.core.regions.rasterizing import rasterize_shapes
from decaymap.core.regions.runs import Runs
from decaymap.core.regions.wkb import wkb_to_geojson
from decaymap.core.sample import wall as sample_wall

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


@pytest.mark.parametrize(
    ("joint", "stone", "mortar"),
    [(4, (190, 170, 135), (110, 100, 90)), (8, (150, 70, 50), (200, 195, 185))],
    ids=["ashlar", "brick"],
)
def test_blocks_get_their_names_sizes_and_four_corners(tmp_path, joint, stone, mortar):
    image = paint(BOXES, joint, stone, mortar)
    rows, columns = np.indices(image.shape[1:])
    image *= np.interp(rows - 0.6 * columns, (-6, 6), (0.55, 1))  # the shadow of a gable
    result = api.find_stones(save(tmp_path / "wall.tif", image))

    assert_same_boxes(found_boxes(result.stones), BOXES)
    assert {len(wkb_to_geojson(wkb)["coordinates"][0]) - 1 for wkb in result.stones.shapes} == {4}
    stones = {row["name"]: row for row in result.stones.records()}
    sizes = [stones["C2"][field] for field in ("width_m", "height_m", "area_m2")]
    assert sizes == pytest.approx([0.2, 0.1, 0.02], rel=0.06)
    assert sum(row["area_px"] for row in stones.values()) == pytest.approx(300 * 500, rel=1e-6)

    joints = result.joints.records()
    assert result.joint_length_m == pytest.approx(joint_length_px(BOXES) * GRID.a, rel=0.01)
    assert len({(row["stone"], row["other_stone"]) for row in joints}) == len(joints) == 77
    assert np.median([row["width_mm"] for row in joints]) == pytest.approx(2 * joint, rel=0.3)


def test_no_stone_is_cut_where_the_squares_of_the_search_meet(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "SQUARE_PX", 64)
    photo = save(tmp_path / "wall.tif", paint(BOXES))
    alone = api.find_stones(photo, examples=EXAMPLE, job=Job(threads=1))
    assert_same_boxes(found_boxes(alone.stones), BOXES)
    assert api.find_stones(photo, examples=EXAMPLE, job=Job(threads=3, tile_size=64)) == alone


def test_the_sample_has_its_stones_and_joints_but_none_on_mural_or_window(sample):
    result = api.find_stones(sample.photo)
    laid = sample_wall.lay_stones(np.random.default_rng(0))
    shapes = [api.Shape(wkb_to_geojson(wkb)) for wkb in result.stones.shapes]
    is_stone = rasterize_shapes(shapes, sample_wall.GRID, Job()).union().mask
    assert np.mean([is_stone(box).mean() for box in laid.values()]) > 0.97
    assert max(is_stone(sample_wall.PANEL).mean(), is_stone(sample_wall.WINDOW).mean()) < 0.05

    numbers = np.zeros(sample_wall.SHAPE, int)
    for number, box in enumerate(laid.values(), 1):
        numbers[box.slices] = number
    pairs = [(numbers[1:], numbers[:-1]), (numbers[:, 1:], numbers[:, :-1])]
    length_px = sum(((one != other) & (one * other > 0)).sum() for one, other in pairs)
    assert result.joint_length_m == pytest.approx(length_px * sample_wall.PIXEL_M, rel=0.05)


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
