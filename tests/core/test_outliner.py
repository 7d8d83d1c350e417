"""Outlining by clicks, on drawn patches whose pixels are known."""

from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from cracked import as_bytes
from photo_files import opened
from rasterio.features import rasterize
from rasterio.transform import Affine
from rasters import GREEN, PAINT, PLASTER, save_raster

from decaymap.core.assist.network import patch_logits
from decaymap.core.assist.outliner import Click, Outliner
from decaymap.core.base.windows import Window
from decaymap.core.regions.wkb import wkb_to_geojson

SHAPE = (300, 400)


def blob(column, row, radius, shape=SHAPE):
    """A mask with five lobes."""
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    place = columns - column + 1j * (rows - row)
    return np.abs(place) < radius * (1 + 0.2 * np.sin(5 * np.angle(place)))


def painted(mask, inside=PLASTER, outside=PAINT, grain=(3, 3)):
    colours = np.where(mask, np.reshape(inside, (3, 1, 1)), np.reshape(outside, (3, 1, 1)))
    noise = np.random.default_rng(0).standard_normal(mask.shape, np.float32)
    return as_bytes(colours + noise * np.where(mask, *grain))


@contextmanager
def outliner_on(tmp_path, image, **options):
    with opened(save_raster(tmp_path / "wall.tif", image, **options)) as photo:
        yield Outliner(photo, Window(0, 0, *photo.grid.shape))


def click(outliner, *places):
    """The mask of the outline, for clicks of (column, row) or (column, row, adds)."""
    grid = outliner.photo.grid
    clicks = [Click(*grid.to_map(np.add(place[:2], 0.5)), *place[2:]) for place in places]
    outline = outliner.outline(clicks)
    if outline is None:
        return np.zeros(grid.shape, bool)
    return rasterize([wkb_to_geojson(outline)], grid.shape, transform=grid.transform) > 0


def iou(found, truth):
    return (found & truth).sum() / (found | truth).sum()


def test_numpy_gives_the_answer_that_pytorch_gave():
    with np.load(Path(__file__).with_name("outline_probe.npz")) as probe:
        logits = patch_logits(probe["cues"].astype(np.float32))
        assert logits == pytest.approx(probe["logits"], rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("radius", [8, 30, 110])
@pytest.mark.parametrize("colour", [PLASTER, GREEN, (120, 85, 65)], ids=["loss", "moss", "stain"])
def test_one_click_outlines_its_patch_and_no_other(tmp_path, radius, colour):
    patch = blob(170, 150, radius)
    with outliner_on(tmp_path, painted(patch | blob(360, 50, 25), colour)) as outliner:
        found = click(outliner, (172, 148))
    band_share = 2.4 / radius  # of the area: a band of one pixel along the lobed edge
    assert iou(found, patch) > np.clip(1 - band_share, 0.85, 0.95)


def test_a_patch_that_is_only_rougher_than_its_wall_is_found(tmp_path):
    patch = blob(170, 150, 50)
    with outliner_on(tmp_path, painted(patch, PAINT, grain=(35, 2))) as outliner:
        assert iou(click(outliner, (170, 150)), patch) > 0.8


def test_clicks_add_and_take_away_and_can_be_undone(tmp_path):
    first = blob(110, 150, 45)
    second = blob(290, 150, 45)
    with outliner_on(tmp_path, painted(first | second)) as outliner:
        one = click(outliner, (110, 150))
        assert iou(click(outliner, (110, 150), (290, 150)), first | second) > 0.95
        assert iou(click(outliner, (110, 150), (290, 150), (110, 150, False)), second) > 0.95
        assert (click(outliner, (110, 150)) == one).all()


@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (90, 120), (900, 1100)])
def test_every_click_ends_up_on_its_side_and_moves_the_outline_only_its_way(tmp_path, shape):
    random = np.random.default_rng(1)
    image = painted(blob(shape[1] / 2, shape[0] / 2, shape[0] / 3, shape), grain=(20, 20))
    turned = Affine(0.003, 0.004, 100, 0.004, -0.003, 50)
    places = []
    before = np.zeros(shape, bool)
    with outliner_on(tmp_path, image, transform=turned) as outliner:
        for adds in (False, True, True, False, True, False):
            places.append((*random.integers(shape[::-1]).tolist(), adds))
            found = click(outliner, *places)
            wanted = {(row, column): adds for column, row, adds in places}
            assert {pixel: found[pixel] for pixel in wanted} == wanted
            wrong_way = before & ~found if adds else found & ~before
            assert wrong_way.sum() <= 0.03 * before.sum()
            before = found


def test_nodata_and_what_is_out_of_view_are_left_out(tmp_path):
    patch = blob(200, 150, 90)
    image = painted(patch)
    image[:, :100] = 0
    with outliner_on(tmp_path, image, nodata=0) as outliner:
        assert not click(outliner, (200, 80), (-4, 10), (np.nan, 0)).any()
        found = click(outliner.with_view(Window(-50, -50, 400, 230)), (190, 150))
    patch[:100] = False
    patch[:, 230:] = False
    assert iou(found, patch) > 0.95
    assert not found[:100].any()
    assert not found[:, 230:].any()


def test_moving_the_view_between_clicks_keeps_the_outline(tmp_path):
    patches = blob(90, 150, 40) | blob(310, 150, 40)
    with outliner_on(tmp_path, painted(patches)) as outliner:
        left = outliner.with_view(Window(0, 0, 300, 200))
        click(left, (90, 150))
        right = left.with_view(Window(0, 200, 300, 400))
        assert iou(click(right, (90, 150), (310, 150)), patches) > 0.95


def test_on_a_large_photo_a_small_patch_is_fine_and_a_huge_one_whole(tmp_path):
    shape = (2000, 2600)
    small = np.pad(blob(50, 50, 20, (100, 100)), ((100, 1800), (2400, 100)))
    huge = blob(1000, 1000, 780, shape)
    with outliner_on(tmp_path, painted(small | huge), tiled=True) as outliner:
        assert iou(click(outliner, (2450, 150)), small) > 0.95
        unprepared = click(outliner, (1000, 1000))
        prepared = Outliner(outliner.photo, outliner.view)
        prepared.prepare()
        assert (click(prepared, (1000, 1000)) == unprepared).all()
    assert iou(unprepared, huge) > 0.97
