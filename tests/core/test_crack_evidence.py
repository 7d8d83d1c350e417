"""What a marked patch needs to pass for a crack, and how the surface under it is told."""

import numpy as np
import pytest
from cracked import as_bytes, draw_lines, jagged, plaster
from rasters import save_raster
from scipy import ndimage

from decaymap.core.base.job import Job
from decaymap.core.base.windows import Window
from decaymap.core.detect.cracks.evidence import NEUTRAL_LOG_ODDS, Evidence
from decaymap.core.detect.cracks.outlines import redraw_by_scores
from decaymap.core.detect.cracks.patches import Patches
from decaymap.core.detect.cracks.pixels import crack_scores
from decaymap.core.detect.cracks.surface_kind import SurfaceKinds
from decaymap.core.detect.cracks.tint import measure_tint
from decaymap.core.detect.cracks.view import View
from decaymap.core.features.dinov2 import load_network
from decaymap.core.raster.orthophoto import Orthophoto

WINDOW = Window(0, 0, 100, 400)
NOTHING = -60


def convinced(scores, plainness, tint=0, close_look=lambda _: NEUTRAL_LOG_ODDS):
    patches = Patches.of(scores >= 0, scores)
    evidence = Evidence(0, 0, lambda _: tint, lambda _: plainness, close_look, WINDOW.shape)
    return evidence.convinces(patches, scores, WINDOW).tolist()


def test_a_patch_is_measured_like_a_ring_of_known_size():
    radius = np.hypot(*np.ogrid[-70:71, -70:71])
    ring = np.abs(radius - 60) < 3
    scores = np.where(np.indices(ring.shape)[0] < 50, 40, 10)  # 39% of the ring is surer
    patches = Patches.of(ring, scores)
    assert patches.length_px == pytest.approx([2 * np.pi * 60], rel=0.03)
    assert patches.width_px == pytest.approx([6], abs=0.3)
    assert patches.stray_px == pytest.approx([60 / np.sqrt(2)], rel=0.01)
    assert patches.peak == pytest.approx([4])
    assert np.array_equal(patches.mask(np.array([True])), ring)


def test_a_wide_line_passes_on_plain_wall_alone_and_a_fine_one_anywhere():
    scores = np.full(WINDOW.shape, NOTHING)
    scores[10:13, 50:350] = 30
    scores[50:68, 50:350] = 30
    assert convinced(scores, plainness=1) == [True, True]
    assert convinced(scores, plainness=0) == [True, False]


def test_a_coloured_line_must_be_surer_than_a_shadow_and_most_so_on_ornament():
    scores = np.full(WINDOW.shape, NOTHING)
    scores[10:13, 50:350] = 20
    assert convinced(scores, plainness=0, tint=0) == [True]
    assert convinced(scores, plainness=1, tint=0.4) == [True]
    assert convinced(scores, plainness=0, tint=0.4) == [False]


def level_line(score):
    scores = np.full(WINDOW.shape, NOTHING)
    scores[10:13, 50:350] = score
    return scores


def test_on_ornament_a_line_that_only_just_passes_must_stand_a_close_look():
    assert convinced(level_line(20), plainness=0, close_look=lambda _: 1) == [True]
    assert convinced(level_line(20), plainness=0, close_look=lambda _: -1) == [False]


@pytest.mark.parametrize(
    ("score", "plainness", "passes"), [(60, 0, True), (10, 0, False), (10, 1, True)]
)
def test_no_close_look_is_spent_on_a_clear_case_or_on_plain_wall(score, plainness, passes):
    looks = []
    assert convinced(level_line(score), plainness, close_look=looks.append) == [passes]
    assert not looks


@pytest.mark.parametrize(
    ("wall", "depths", "tint"),
    [
        ((190, 190, 190), (0.5, 0.8, 0.8), 0.4),
        ((190, 190, 190), (1, 1, 1), 0),
        ((200, 140, 100), (1, 1, 1), 0),
        ((200, 140, 100), (0.9, 1, 1.1), 0),  # light that has bounced off a red wall
    ],
)
def test_the_tint_of_a_line_of_known_depths(tmp_path, wall, depths, tint):
    black = 0.04 * 255
    image = np.tile(np.reshape(wall, (3, 1, 1)), (1, 40, 60)).astype(float)
    image[:, 19:22] = (image[:, 19:22] + black) / np.exp(depths)[:, None, None] - black
    pixels = np.argwhere(np.ones((5, 60))) + np.array([18, 0])
    with Orthophoto.open(save_raster(tmp_path / "photo.tif", as_bytes(image + 0.5))) as photo:
        assert measure_tint(View(photo, None, 1), pixels) == pytest.approx(tint, abs=0.02)


@pytest.mark.parametrize("radius", [10, 20, 45])
def test_a_ragged_round_hole_is_no_line_but_a_dense_network_is(radius):
    y, x = np.indices((120, 120)) - 60
    hole = np.hypot(y, x) < radius * (1 + 0.15 * np.sin(11 * np.arctan2(y, x)))
    patches = Patches.of(hole, 50 * hole)
    assert patches.length_px[0] > 2 * patches.width_px[0]
    assert not patches.is_line.any()
    network = (y % 15 < 5) | (x % 15 < 5)
    assert Patches.of(network, 50 * network).is_line.all()


def test_a_crack_goes_on_along_a_faint_ridge_but_not_over_a_plateau():
    scores = np.full(WINDOW.shape, NOTHING, np.int8)
    scores[10:13, 20:380] = -16
    scores[30:33, 20:380] = -16
    scores[55:95, 100:380] = -16
    scores[10:13, 20:100] = -10
    scores[70:73, 20:100] = -10
    cracks = redraw_by_scores(scores >= -12, scores, outline=-12)
    assert cracks[11, 20:380].all()
    assert not cracks[30:33].any()
    assert not cracks[62:88, 110:370].any()


def test_rubble_in_a_wide_crack_is_crack_but_an_island_of_wall_is_not():
    scores = np.full(WINDOW.shape, NOTHING, np.int8)
    scores[20:80] = 50
    scores[40:60, 100:120] = -18
    scores[40:60, 200:220] = NOTHING
    cracks = redraw_by_scores(scores >= -12, scores, outline=-12)
    assert cracks[40:60, 100:120].all()
    assert not cracks[40:60, 200:220].any()


def test_a_doubtful_piece_counts_only_where_it_carries_a_crack_on():
    scores = np.full(WINDOW.shape, NOTHING)
    scores[10:13, 20:380] = -15
    scores[10:13, 20:180] = 50
    scores[10:13, 220:380] = 1
    scores[60:63, 220:380] = 1
    assert convinced(scores, plainness=1) == [True, True, False]


def test_a_turned_photo_gets_the_same_scores(tmp_path):
    image = as_bytes(draw_lines(jagged((10, 30), (190, 110)), image=plaster((138, 204))))
    scores = []
    for turns in (0, 1):
        path = save_raster(tmp_path / f"{turns}.tif", np.rot90(image, turns, (1, 2)))
        with Orthophoto.open(path) as photo:
            view = View(photo, None, 1)
            scores.append(np.rot90(crack_scores(view, view.squares()[0]), -turns))
    assert scores[0].max() > 0
    inklings = np.maximum(scores, -30)  # what is lower may have been no candidate
    assert np.abs(np.subtract(*inklings, dtype=int)).max() <= 1


def test_plaster_is_told_from_painted_shapes_beside_it(tmp_path):
    image = plaster((400, 1100))
    y, x = np.indices((400, 550))
    rings = np.hypot(y % 200 - 100, x % 184 - 92) + 9 * np.sin(
        8 * np.arctan2(y % 200 - 100, x % 184 - 92)
    )
    paints = np.array([(200, 160, 40), (30, 25, 25), (170, 40, 30), (235, 225, 200), (30, 60, 130)])
    image[:, :, 550:] = paints[np.clip(rings // 20, 0, 4).astype(int)].transpose(2, 0, 1)
    with Orthophoto.open(save_raster(tmp_path / "photo.tif", as_bytes(image))) as photo:
        kinds = SurfaceKinds(View(photo, None, 1), load_network(Job()), Job())
        assert kinds.plainness(np.array([(200, 250)])) > 0.9
        assert kinds.plainness(np.array([(200, 850)])) < 0.1
        assert kinds.plainness(np.array([(200, 250), (200, 850)])) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("zoom", [2, 3, 4])
def test_the_view_of_an_enlarged_photo_is_as_sharp_as_the_photo_was(tmp_path, zoom):
    image = draw_lines(jagged((10, 30), (190, 170)), width=1.2, image=plaster((200, 200)))
    enlarged = ndimage.zoom(image, (1, zoom, zoom), grid_mode=True, mode="reflect")
    with Orthophoto.open(save_raster(tmp_path / "photo.tif", as_bytes(enlarged))) as photo:
        rgb, valid = View(photo, None, zoom, is_soft=True).read(Window(-9, 0, 209, 200))
    assert valid.all()
    assert np.abs(255 * rgb[:, 9:-9] - image).mean() < (1.5 if zoom == 2 else 1)
