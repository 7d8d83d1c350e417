"""The crack detector without QGIS: its network, its seams and its steadiness."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from crack_runs import CRACK, UPPER, detect, is_found
from cracked import as_bytes, draw_lines, jagged, path_length, plaster, through_middle
from rasters import GRID, rectangle, save_raster
from scipy import ndimage, spatial

from decaymap.core.base.job import Job
from decaymap.core.base.windows import Window
from decaymap.core.detect.cracks import branches
from decaymap.core.detect.cracks.centre_lines import trace_centre_lines
from decaymap.core.detect.cracks.judging import Judge
from decaymap.core.detect.cracks.likeness import ExampleLines
from decaymap.core.detect.cracks.network import (
    NO_CANDIDATE_LOGIT,
    WEIGHTS_PATH,
    crack_features,
    crack_logits,
)
from decaymap.core.detect.cracks.skeleton import Skeleton
from decaymap.core.detect.cracks.view import View
from decaymap.core.detect.examples import DetectorExamples
from decaymap.core.detect.unet import finish_unet
from decaymap.core.raster.orthophoto import Orthophoto
from decaymap.core.settings.detect import CrackSettings


def test_the_network_computes_what_pytorch_did():
    """The training script stores a probe: a photo, and PyTorch's answer."""
    with np.load(Path(__file__).with_name("crack_probe.npz")) as probe:
        features = crack_features(probe["photo"].transpose(2, 0, 1).astype(np.float32) / 255)
        (logits,) = finish_unet(*features, WEIGHTS_PATH)
        assert probe["logits"].min() < 0 < probe["logits"].max()
        assert logits == pytest.approx(probe["logits"], abs=2e-3)


def test_finishing_the_candidates_alone_changes_no_crack():
    paths = jagged((0, 40), (448, 300)), jagged((200, 0), (140, 320))
    rgb = (draw_lines(*paths, width=2, image=plaster((320, 448))) / 255).astype(np.float32)
    (whole,) = finish_unet(*crack_features(rgb), WEIGHTS_PATH)
    logits = crack_logits(rgb)
    is_skipped = logits == NO_CANDIDATE_LOGIT
    assert 0.5 < is_skipped.mean() < 0.9
    assert whole[is_skipped].max() < -2.5
    assert np.abs(logits - whole)[~is_skipped].max() < 1e-3


def test_a_crack_across_squares_is_one_line_whatever_the_tiles_and_threads(tmp_path):
    path = through_middle(3, 6, 600, shift=(700, -160))
    image = draw_lines(path, image=plaster((200, 1300)))
    jobs = Job(tile_size=1024, threads=1), Job(tile_size=100, threads=3)
    one, other = [detect(tmp_path, image, job=job) for job in jobs]
    (line,) = one.lines
    assert line["length_px"] == pytest.approx(path_length(path), rel=0.02)
    assert np.array_equal(one.codes, other.codes)
    assert (one.lines, one.shapes) == (other.lines, other.shapes)


@pytest.mark.parametrize("seed", range(4))
def test_branches_traced_in_squares_are_those_traced_at_once(monkeypatch, seed):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(300, 340)), 9)
    mask = ndimage.maximum_filter(field > 0, 3) != ndimage.minimum_filter(field > 0, 3)

    def traced(side):
        monkeypatch.setattr(branches, "SQUARE_PX", side)
        found = []
        for batch in branches.trace_branches(lambda part: mask[part.slices], mask.shape, 60, Job()):
            found += [sorted(set(map(tuple, branch.points.tolist()))) for branch in batch]
        return sorted(found)

    assert len(traced(400)) > 10
    assert traced(70) == traced(400)


def test_a_band_wider_than_the_margin_is_one_line_across_squares():
    y, x = np.indices((700, 1700))
    band = (np.abs(y - 100 - 0.3 * x) < 75) & (np.abs(x - 850) < 750)
    (line,) = trace_centre_lines(lambda window: band[window.slices], band.shape, Job())
    middle = line[np.abs(line[:, 0] - 850) < 500]
    assert np.abs(middle[:, 1] - 100 - 0.3 * middle[:, 0]).max() < 3


def test_the_centre_line_of_a_plain_mask():
    mask = np.zeros((50, 1300), bool)
    mask[20:23, 100:1200] = True
    (line,) = trace_centre_lines(lambda window: mask[window.slices], mask.shape, Job())
    assert path_length(line) == pytest.approx(1100, abs=2)
    assert np.median(line[:, 1]) == pytest.approx(21.5)


def test_a_dense_network_is_measured(tmp_path):
    cells = spatial.Voronoi(np.random.default_rng(0).uniform(-200, 720, (500, 2)))
    edges = [cells.vertices[ends] for ends in cells.ridge_vertices if min(ends) >= 0]
    edges = [edge for edge in edges if ((edge > 10) & (edge < 510)).all()]
    made = detect(tmp_path, draw_lines(*edges, width=2.5))
    assert made.length_px == pytest.approx(sum(map(path_length, edges)), rel=0.1)


def test_length_is_steady_when_the_photo_is_turned_or_its_pixels_are_finer(tmp_path):
    image = draw_lines(UPPER, width=3)[:, :260]
    length_px = detect(tmp_path, image).length_px
    turned = detect(tmp_path, np.rot90(image, 1, (1, 2)))
    finer = detect(tmp_path, ndimage.zoom(image, (1, 3, 3)))
    assert turned.length_px == pytest.approx(length_px, rel=0.02)
    assert finer.length_px == pytest.approx(3 * length_px, rel=0.03)
    assert [line["mean_px"] for line in finer.lines] == pytest.approx([9], abs=2)


@pytest.mark.parametrize(("zoom", "reductions"), [(1, {1}), (3, {2, 3})])
def test_only_a_soft_photo_is_reduced(tmp_path, zoom, reductions):
    image = ndimage.zoom(plaster((200, 200)), (1, zoom, zoom))
    with Orthophoto.open(save_raster(tmp_path / "photo.tif", as_bytes(image))) as photo:
        assert View.of(photo, None, Job()).reduction in reductions


def test_the_widest_crack_holds_for_each_branch(tmp_path):
    trunk = jagged((60, 260), (460, 260))
    branch = jagged((260, 260), (300, 440))
    image = draw_lines(branch, width=13, image=draw_lines(trunk, width=3))
    assert is_found(detect(tmp_path, image), branch)
    made = detect(tmp_path, image, max_width=8)
    assert is_found(made, trunk)
    assert not (made.codes[300:] == CRACK).any()
    assert max(line["mean_px"] for line in made.lines) <= 8


def test_a_gaping_crack_is_found_unasked_and_named_where_it_is_too_wide(tmp_path):
    path = np.linspace((0, 200), (520, 330), 50)
    y, x = np.indices((520, 520))
    upper, lower = (np.interp(x, *jagged(path[0], path[-1], seed).T) for seed in (1, 2))
    image = np.where((y > upper - 31) & (y < lower + 31), 45, plaster())
    warnings = []
    made = detect(tmp_path, image, job=Job(warn=warnings.append))
    assert is_found(made, path[5:-5])
    assert max(line["mean_px"] for line in made.lines) == pytest.approx(60, abs=3)
    assert not warnings

    made = detect(tmp_path, image, max_width=40, job=Job(warn=warnings.append))
    assert not (made.codes == CRACK).any()
    (warning,) = warnings
    width, x, y = map(float, re.findall(r"-?\d[\d.]*\d", warning))
    assert width == pytest.approx(60, abs=3)
    assert ~GRID * (x, y) == pytest.approx((260, 265), abs=30)


def test_a_crack_that_runs_into_a_blot_of_paint_is_found_without_it(tmp_path):
    scores = np.full((200, 500), -60, np.int8)
    scores[70:130, 250:490] = 25
    columns = np.arange(10, 250)
    rows = (100 + 12 * np.sin(columns / 20)).astype(int)
    for step in (-1, 0, 1):
        scores[rows + step, columns] = 25
    image = np.where(scores > 0, 45, plaster(scores.shape))
    with Orthophoto.open(save_raster(tmp_path / "photo.tif", as_bytes(image))) as photo:
        judge = Judge(
            view=View(photo, None, 1),
            settings=CrackSettings(),
            read_scores=lambda window: scores[window.slices],
            examples=DetectorExamples.none(photo.grid),
            example_lines=ExampleLines(),
            kinds=SimpleNamespace(plainness=lambda _: 0),
            close_look=None,
        )
        cracks = judge.cracks_in(Window(0, 0, *scores.shape))
    assert cracks[rows, columns].mean() > 0.9
    assert not cracks[:, 255:].any()


def test_a_dark_line_along_what_is_left_out_is_no_crack(tmp_path):
    frame = jagged((60, 260), (460, 260))
    image = draw_lines(frame, UPPER)
    assert is_found(detect(tmp_path, image), frame)
    made = detect(tmp_path, image, exclude=[rectangle(0, 264, 520, 520)])
    assert is_found(made, UPPER)
    assert not (made.codes[200:] == CRACK).any()


def test_a_dark_strip_along_the_edge_of_the_photo_is_no_crack(tmp_path):
    image = draw_lines(jagged((0, 90), (460, 150)))
    image[:, :, :3] = 30
    made = detect(tmp_path, image)
    assert (made.codes[:200] == CRACK).any()
    assert not (made.codes[200:] == CRACK).any()


def test_without_the_pretrained_network_nothing_is_fetched(tmp_path):
    job = Job(network_folder=tmp_path / "network")
    assert is_found(detect(tmp_path, draw_lines(UPPER), network=False, job=job), UPPER)
    assert not (tmp_path / "network").exists()


@pytest.mark.parametrize("seed", range(5))
def test_pinholes_in_a_crack_give_no_two_lines_between_the_same_pixels(seed):
    generator = np.random.default_rng(seed)
    cracks = np.zeros((40, 600), bool)
    cracks[17:23, 10:590] = generator.random((6, 580)) > 0.15
    paths = [path for path in Skeleton.of(cracks).branches() if len(path) <= 4]
    ends = [frozenset((path[0], path[-1])) for path in paths]
    assert len(set(ends)) == len(ends)
    assert all(len(pair) == 2 for pair in ends)
