"""Tracing a crack between two clicks, on drawn cracks whose lengths and widths are known."""

import numpy as np
import pytest
from cracked import as_bytes, draw_lines, path_length, plaster, through_middle
from photo_files import opened
from rasterio.transform import Affine
from rasters import save_raster
from scipy import spatial

from decaymap.core.assist.crack_tracing import trace_crack
from decaymap.core.regions.wkb import wkb_to_geojson


def trace(tmp_path, image, ends, snap_px=6, **options):
    """The traced crack, and its points in pixels. A pixel is 2 mm, unless the options say."""
    with opened(save_raster(tmp_path / "wall.tif", as_bytes(image), **options)) as photo:
        traced = trace_crack(photo, *photo.grid.to_map(np.array(ends, float)), snap_px)
        return traced, traced and photo.grid.to_pixels(traced.points)


def farthest_from(path, points):
    count = 20_000 // len(path)
    dense = np.vstack([np.linspace(start, end, count) for start, end in zip(path, path[1:])])
    return spatial.KDTree(dense).query(points)[0].max()


@pytest.mark.parametrize(("width", "degrees"), [(2, 0), (3, 22), (5, 45), (10, 70), (24, 100)])
def test_clicks_beside_a_winding_crack_give_its_length_and_width(tmp_path, width, degrees):
    path = through_middle(degrees, sway=min(8, 60 / width))
    across = np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])
    ends = path[[0, -1]] + [3 * across, -3 * across]
    traced, points = trace(tmp_path, draw_lines(path, width=width), ends)
    assert traced.values["length_m"] == pytest.approx(0.002 * path_length(path), rel=0.025)
    assert traced.values["mean_mm"] == pytest.approx(2 * width, rel=0.1, abs=0.6)
    assert farthest_from(path, points) < 2 + width / 10
    assert len(points) < 70
    assert wkb_to_geojson(traced.wkb)["coordinates"] == traced.line.points.tolist()


def test_the_line_follows_a_bend_past_a_broad_shadow_and_across_a_gap(tmp_path):
    path = np.array([(60.0, 300), (260, 160), (460, 300)])
    image = plaster()
    image[:, 300:] *= 0.5
    image = draw_lines(path, image=image, width=3)
    image[:, :290, 150:162] = plaster()[:, :290, 150:162]
    _, points = trace(tmp_path, image, path[[0, -1]])
    assert farthest_from(path, points) < 3


def test_a_crack_thousands_of_pixels_long_is_followed_in_full_detail(tmp_path):
    x = np.arange(20, 4000.0)
    path = np.column_stack([x, 100 + 50 * np.sin(x / 300) + 5 * np.sin(x / 15)])
    image = plaster((200, 4020))
    middle = np.interp(np.arange(4020) + 0.5, *path.T)
    image *= 1 - 0.6 * np.clip(1.5 - np.abs(np.arange(200)[:, None] + 0.5 - middle), 0, 1)
    traced, points = trace(tmp_path, image, path[[0, -1]])
    assert traced.values["length_px"] == pytest.approx(path_length(path), rel=0.01)
    assert farthest_from(path, points) < 1.5


def test_a_coarse_view_snaps_from_farther(tmp_path):
    path = through_middle(0)
    _, points = trace(tmp_path, draw_lines(path), path[[20, -20]] + (0, 25), snap_px=25)
    assert farthest_from(path, points) < 1.5


def test_a_turned_photo_in_millimetres_gives_the_same_measures(tmp_path):
    path = through_middle(30)
    turned = Affine(0.0003, 0.0004, 100, 0.0004, -0.0003, 50)  # pixels of 0.5 mm
    traced, _ = trace(tmp_path, draw_lines(path, width=6), path[[0, -1]], transform=turned)
    assert traced.values["length_m"] == pytest.approx(0.2, rel=0.02)
    assert traced.line.width_mm == pytest.approx(3, rel=0.1)
    assert traced.values["width_band"] == "1 to 5 mm"


@pytest.mark.parametrize("end", [(-5, 20), (20, 600), (np.nan, 3), (400, 400), (20, 20)])
def test_an_end_off_the_photo_on_nodata_or_on_the_start_gives_nothing(tmp_path, end):
    image = plaster()
    image[:, 350:, 350:] = 0
    traced, _ = trace(tmp_path, image, [(20, 20), end], nodata=0)
    assert traced is None


def test_any_two_points_of_any_small_photo_are_joined(tmp_path):
    random = np.random.default_rng(0)
    for shape in [(1, 90), (5, 300), (260, 33), (257, 257)]:
        image = random.uniform(1, 255, (3, *shape))
        ends = np.array([(0.1, 0.1), np.subtract(shape[::-1], 0.1)])
        _, points = trace(tmp_path, image, ends)
        assert np.abs(points[[0, -1]] - ends).max() < 13
