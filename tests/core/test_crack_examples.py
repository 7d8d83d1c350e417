"""The crack detector obeys the user's examples, and reads no more into them than they say."""

import re

import numpy as np
import pytest
from crack_runs import CRACK, LOWER, MIDDLE, UPPER, detect, is_found
from cracked import draw_lines, jagged, path_length, plaster
from rasters import GRID, rectangle

from decaymap.core.base.job import Job


def example(name, geometry):
    return {"type": "Feature", "properties": {"class": name}, "geometry": geometry}


def test_lines_like_a_sound_example_are_left_out_and_other_cracks_stay(tmp_path):
    image = draw_lines(UPPER, LOWER, width=7, colour=(45, 30, 25))
    image = draw_lines(MIDDLE, width=2.5, colour=(70, 70, 70), image=image)
    made = detect(tmp_path, image, network=False)
    assert [is_found(made, path) for path in (UPPER, MIDDLE, LOWER)] == [True, True, True]
    sound = example("sound", rectangle(215, 104, 305, 136))
    warnings = []
    made = detect(tmp_path, image, network=False, examples=[sound], job=Job(warn=warnings.append))
    assert [is_found(made, path) for path in (UPPER, MIDDLE, LOWER)] == [False, True, False]
    (warning,) = warnings
    share, x, y = map(float, re.findall(r"-?\d+\.?\d*", warning))
    assert share == pytest.approx(100 * (800 - 90) / (1200 - 90), abs=3)
    assert ~GRID * (x, y) == pytest.approx((260, 120), abs=15)


@pytest.mark.parametrize("length_px", [12, 60])
def test_a_sound_example_over_a_short_line_leaves_a_long_crack_like_it(tmp_path, length_px):
    short = UPPER[: length_px // 9 + 1] + np.array([140, 208])
    stroke = example("sound", rectangle(120, 290, 400, 320))
    warnings = []
    job = Job(warn=warnings.append)
    made = detect(tmp_path, draw_lines(UPPER, short), network=False, examples=[stroke], job=job)
    assert made.length_px == pytest.approx(path_length(UPPER), rel=0.04)
    assert not warnings


def test_a_sound_stroke_across_a_net_of_cracks_leaves_the_rest_of_it(tmp_path):
    rungs = [jagged((x, 100), (x, 420), seed=x) for x in range(80, 460, 90)]
    rails = [jagged((80, y), (440, y), seed=y) for y in range(110, 420, 50)]
    image = draw_lines(*rungs, *rails)
    whole = detect(tmp_path, image, network=False).codes == CRACK
    corners = [(20, 20), (60, 20), (190, 220), (150, 220), (20, 20)]
    outline = {"type": "Polygon", "coordinates": [[GRID * corner for corner in corners]]}
    made = detect(tmp_path, image, network=False, examples=[example("sound", outline)])
    assert (made.codes == CRACK)[240:].sum() == pytest.approx(whole[240:].sum(), rel=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_sound_examples_beside_the_cracks_found_change_nothing(tmp_path, seed):
    generator = np.random.default_rng(seed)
    starts = generator.uniform((60, 200), (440, 320), (12, 2))
    scratches = [np.array([start, start + generator.uniform(-11, 11, 2)]) for start in starts]
    image = draw_lines(UPPER, LOWER, *scratches, width=generator.uniform(2, 5))
    found = detect(tmp_path, image, network=False, min_pixels=0).codes == CRACK
    boxes = [(x - 15, y - 15, x + 15, y + 15) for x, y in starts.astype(int).tolist()]
    beside = [box for box in boxes if not found[box[1] : box[3], box[0] : box[2]].any()]
    assert beside
    examples = [example("sound", rectangle(*box)) for box in beside]
    made = detect(tmp_path, image, network=False, min_pixels=0, examples=examples)
    assert np.array_equal(made.codes == CRACK, found)


def test_a_sound_stroke_that_only_crosses_a_crack_leaves_the_others(tmp_path):
    stroke = example("sound", rectangle(240, 40, 270, 200))
    made = detect(tmp_path, draw_lines(UPPER, LOWER), network=False, examples=[stroke])
    assert is_found(made, LOWER)
    assert made.length_px == pytest.approx(path_length(UPPER) + path_length(LOWER) - 30, rel=0.05)


def test_a_sound_dab_on_a_crack_leaves_the_others(tmp_path):
    dab = example("sound", rectangle(235, 95, 285, 145))
    made = detect(tmp_path, draw_lines(UPPER, LOWER), network=False, examples=[dab])
    assert is_found(made, LOWER)
    assert made.length_px == pytest.approx(path_length(UPPER) + path_length(LOWER) - 50, rel=0.05)


def test_nothing_in_a_sound_or_not_wall_example_is_crack(tmp_path):
    examples = [
        example("crack", rectangle(100, 80, 160, 120)),
        example("sound", rectangle(300, 110, 305, 150)),
        example("window", rectangle(400, 100, 500, 200)),
    ]
    made = detect(tmp_path, draw_lines(UPPER), examples=examples)
    assert (made.codes[:, 200:290] == CRACK).any()
    assert not (made.codes[110:150, 300:305] == CRACK).any()
    assert not made.codes[100:200, 400:500].any()


def test_a_traced_crack_counts_although_it_cannot_be_seen(tmp_path):
    made = detect(tmp_path, plaster(), examples=[example("crack", rectangle(100, 200, 400, 203))])
    assert (made.codes[200:203, 100:400] == CRACK).all()
    assert made.length_px == pytest.approx(300, rel=0.02)


def test_a_rough_outline_counts_only_the_crack_in_it(tmp_path):
    image = draw_lines(UPPER, width=3, colour=(150, 144, 133))
    corners = [(50, 70), (470, 130), (470, 170), (50, 110), (50, 70)]
    outline = {"type": "Polygon", "coordinates": [[GRID * corner for corner in corners]]}
    made = detect(tmp_path, image, examples=[example("crack", outline)])
    assert is_found(made, UPPER)
    assert (made.codes == CRACK).sum() < 420 * 40 / 5
    assert made.length_px == pytest.approx(path_length(UPPER), rel=0.06)
