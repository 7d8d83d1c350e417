"""The moss detector: its network, the user's examples, and what must not move its result."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from rasters import GREEN, GRID, MOSS, MOSS_PIXELS, SHAPE, read, rectangle, save_raster, wall

from decaymap.core.base.job import Job
from decaymap.core.base.windows import Window, tile_windows
from decaymap.core.detect.examples import DetectorExamples
from decaymap.core.detect.moss.detector import GROWTH_TERMS, MossDetector
from decaymap.core.detect.moss.network import run_network
from decaymap.core.raster.orthophoto import Orthophoto
from decaymap.core.regions.shapes import Shape
from decaymap.core.sample import facade

LEAF_GREEN = (95, 140, 50)  # a paint that nothing but an example tells from growth
VERDIGRIS = (70, 140, 120)
FIRST = (20, 120, 100, 180)
SECOND = (400, 20, 480, 100)
IN_FIRST = (30, 130, 70, 170)


def within(image, edges):
    left, top, right, bottom = edges
    return image[..., top:bottom, left:right]


def painted(colour, *rectangles):
    image = wall()
    random = np.random.default_rng(1)
    for edges in rectangles:
        part = within(image, edges)
        part[:] = np.reshape(colour, (3, 1, 1)) + random.normal(0, 2, part.shape)
    return image


def detect(folder, image, examples=(), tile_size=1024, sensitivity=50):
    """Codes and confidence. `examples` are pairs of a class and a rectangle."""
    job = Job()
    shapes = [Shape(rectangle(*edges, GRID), name) for name, edges in examples]
    with Orthophoto.open(save_raster(folder / "photo.tif", image)) as photo:
        sorted_examples = DetectorExamples.from_shapes(shapes, photo.grid, GROWTH_TERMS, job)
        photo.surface = sorted_examples.wall_within(None, photo.grid)
        detector = MossDetector.for_photo(photo, sensitivity, job, sorted_examples)
        layers = np.zeros((2, *photo.grid.shape), np.uint8)
        for window in tile_windows(photo.grid.shape, tile_size, tile_size):
            layers[(slice(None), *window.slices)] = detector.paint(window, True)
    return layers


def find_moss(folder, image, examples=(), **options):
    return detect(folder, image, examples, **options)[0] == 2


def test_the_network_answers_as_pytorch_does():
    with np.load(Path(__file__).with_name("moss_probe.npz")) as probe:
        log_odds = run_network(probe["picture"] / np.float32(255), np.ones((24, 24), np.float32))
        assert log_odds[2:-2, 2:-2] == pytest.approx(probe["log_odds"], abs=1e-3)


def test_what_looks_like_sound_paint_is_not_moss_anywhere(tmp_path):
    image = painted(LEAF_GREEN, FIRST, SECOND)
    assert within(find_moss(tmp_path, image), SECOND).all()
    found = find_moss(tmp_path, image, [("sound", IN_FIRST)])
    assert found.sum() == within(found, MOSS).sum() == MOSS_PIXELS


def test_what_looks_like_an_example_of_growth_is_moss_anywhere(tmp_path):
    found = find_moss(tmp_path, painted(VERDIGRIS, FIRST, SECOND), [("algae", IN_FIRST)])
    assert within(found, SECOND).all()
    assert found.sum() == MOSS_PIXELS + 80 * 60 + 80 * 80


def test_an_example_of_growth_counts_whatever_its_colour(tmp_path):
    found = find_moss(tmp_path, wall(), [("moss", IN_FIRST)])
    assert within(found, IN_FIRST).all()
    assert found.sum() == MOSS_PIXELS + 40 * 40


def test_a_sound_example_that_clips_some_moss_rules_out_only_that(tmp_path):
    found = find_moss(tmp_path, wall(), [("sound", (100, 150, 190, 220))])
    assert found.sum() == MOSS_PIXELS - 10 * 20


def test_a_green_door_says_nothing_of_the_wall(tmp_path):
    found = find_moss(tmp_path, painted(GREEN, SECOND), [("door", SECOND)])
    assert found.sum() == within(found, MOSS).sum() == MOSS_PIXELS


@pytest.mark.parametrize(
    "sky, examples",
    [((175, 205, 240), []), ((215, 240, 235), [("sky", (0, 0, SHAPE[1], 100))])],
)
def test_the_sky_is_not_taken_for_the_light_on_the_wall(tmp_path, sky, examples):
    image = np.full((3, *SHAPE), 140, np.uint8)
    image[:, :100] = np.reshape(sky, (3, 1, 1))
    within(image, MOSS)[:] = np.reshape((112, 118, 92), (3, 1, 1))  # a thin film
    assert find_moss(tmp_path, image, examples).sum() == MOSS_PIXELS


def test_no_result_depends_on_the_size_of_the_tiles(tmp_path):
    random = np.random.default_rng(0)
    image = random.integers(60, 160, (3, 30, 50), np.uint8).repeat(10, 1).repeat(10, 2)
    examples = [("sound", (0, 0, 20, 20)), ("moss", FIRST), ("window", SECOND)]
    whole = detect(tmp_path, image, examples)
    assert len(np.unique(whole[1])) > 40
    assert np.array_equal(detect(tmp_path, image, examples, tile_size=150), whole)


def test_a_doubtful_spot_counts_only_near_sure_growth(tmp_path):
    near, growth, far = (64, 128, 104, 168), (224, 112, 304, 192), (800, 128, 840, 168)
    image = np.full((3, 300, 900), 145.0)
    for edges, colour in ((near, VERDIGRIS), (growth, GREEN), (far, VERDIGRIS)):
        within(image, edges)[:] = np.reshape(colour, (3, 1, 1))
    image += np.random.default_rng(0).normal(0, 4, image.shape[1:])
    outcomes = []
    with Orthophoto.open(save_raster(tmp_path / "photo.tif", image.astype(np.uint8))) as photo:
        detector = MossDetector.for_photo(photo, 50, Job())
        for least in np.arange(-6, 6, 0.5):
            strict = replace(detector, least_log_odds=least)
            found = strict.paint(Window(0, 0, 300, 900), False)[0] == 2
            outcomes.append([within(found, edges).mean() > 0.5 for edges in (near, far)])
    assert outcomes.count([True, False]) >= 3  # twins, but for what lies near them
    assert [False, True] not in outcomes


def test_a_higher_sensitivity_only_adds(tmp_path):
    image = np.random.default_rng(0).integers(60, 160, (3, 20, 20), np.uint8)
    image = image.repeat(10, 1).repeat(10, 2)
    low, usual, high = (find_moss(tmp_path, image, sensitivity=value) for value in (0, 50, 100))
    assert (low <= usual).all() and (usual <= high).all()
    assert low.sum() < usual.sum() < high.sum()


def test_the_moss_of_the_sample_facade_is_found(tmp_path, sample):
    truth = read(sample.truth)[0]
    found = find_moss(tmp_path, read(sample.photo)[:3])[truth > 0]
    assert (found != (truth[truth > 0] == facade.MOSS)).sum() < 0.01 * found.sum()
