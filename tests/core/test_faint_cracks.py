"""Lines of which the crack network is unsure: which get a close look, and what that says."""

import numpy as np
import pytest
from crack_runs import detect
from cracked import as_bytes, draw_lines, jagged, path_length, plaster
from rasters import save_raster

from decaymap.core.base.job import Job
from decaymap.core.base.windows import Window
from decaymap.core.detect.cracks.close_look import CloseLook
from decaymap.core.detect.cracks.faint_lines import FaintLines
from decaymap.core.detect.cracks.view import View
from decaymap.core.features.dinov2 import load_network
from decaymap.core.raster.orthophoto import Orthophoto

EARTH = (150, 110, 70)
NOTHING = -60
UNSURE = -5
WEAK = -20


def mask_of(path, shape, width=4):
    return draw_lines(path, width=width, image=np.zeros((3, *shape)), colour=(1, 1, 1))[0] > 0.5


def confirmed(folder, image, scores, known=None):
    whole = Window(0, 0, *scores.shape)
    known = np.zeros(scores.shape, bool) if known is None else known
    with Orthophoto.open(save_raster(folder / "photo.tif", as_bytes(image))) as photo:
        close_look = CloseLook(View(photo, None, 1), load_network(Job()), Job())
        return FaintLines(close_look, credit=0).confirmed(scores, known, whole, whole)


def test_a_crack_filled_with_earth_is_measured(tmp_path):
    path = jagged((100, 100), (200, 150), seed=1)
    image = draw_lines(path, width=2.5, image=plaster((260, 320)), colour=EARTH)
    assert detect(tmp_path, image).length_px == pytest.approx(path_length(path), rel=0.1)


def test_a_crack_is_confirmed_and_the_outline_of_a_painted_shape_is_not(tmp_path):
    shape = (200, 500)
    crack = jagged((40, 70), (140, 120))
    angles = np.linspace(0, 2 * np.pi, 80)
    ring = np.column_stack([370 + 45 * np.cos(angles), 100 + 45 * np.sin(angles)])
    image = plaster(shape)
    y, x = np.indices(shape)
    image[:, np.hypot(x - 370, y - 100) < 45] = np.c_[[170, 60, 40]]
    image = draw_lines(crack, ring, width=2, image=image)
    scores = np.where(mask_of(crack, shape) | mask_of(ring[:25], shape), UNSURE, NOTHING)
    assert (confirmed(tmp_path, image, scores) == mask_of(crack, shape)).all()


def test_a_weak_trace_counts_only_near_another_crack(tmp_path):
    shape = (200, 700)
    paths = [jagged((left, 70), (left + 90, 120), seed=left) for left in (30, 200, 570)]
    first, near, far = (mask_of(path, shape) for path in paths)
    image = draw_lines(*paths, width=2, image=plaster(shape))
    scores = np.select([first, near | far], [UNSURE, WEAK], NOTHING)
    assert (confirmed(tmp_path, image, scores) == first | near).all()
    assert (confirmed(tmp_path, image, scores, known=far) == first | near).all()


def test_a_confirmed_line_is_joined_to_the_crack_that_it_carries_on(tmp_path):
    shape = (200, 300)
    path = jagged((30, 70), (260, 120))
    line = mask_of(path, shape)
    known = line & (np.indices(shape)[1] < 140)
    scores = np.select([known, line], [50, WEAK], NOTHING)
    found = confirmed(tmp_path, draw_lines(path, width=2, image=plaster(shape)), scores, known)
    assert (found | known).sum() >= 0.99 * line.sum()
    assert not (found & ~line).any()


def test_a_photo_smaller_than_a_picture_gets_a_close_look(tmp_path):
    shape = (70, 100)
    path = jagged((8, 15), (92, 55))
    line = mask_of(path, shape)
    image = draw_lines(path, width=2, image=plaster(shape))
    assert (confirmed(tmp_path, image, np.where(line, UNSURE, NOTHING)) == line).all()
