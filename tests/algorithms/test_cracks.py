"""“Detect cracks” on drawn cracks of known length and width, in pixels of 2 mm."""

import numpy as np
import pytest
from cracked import SIDE, as_bytes, draw_lines, jagged, path_length, plaster, through_middle
from walls import box, make_map, read, records, save_layer, save_raster

PIXEL_M = 0.002


def detect(folder, image, **parameters):
    path = save_raster(folder / "photo.tif", as_bytes(image))
    made = make_map(folder, "detectcracks", INPUT=path, LINES=folder / "lines.gpkg", **parameters)
    made.lines = records(folder / "lines.gpkg")
    return made


@pytest.mark.parametrize(
    ("degrees", "width"),
    [(0, 3), (10, 5), (22.5, 2.5), (45, 4), (67, 8), (90, 6), (120, 12), (160, 3)],
)
@pytest.mark.parametrize("sway", [0, 6])
def test_length_within_two_percent_and_width_within_a_pixel(tmp_path, degrees, width, sway):
    path = through_middle(degrees, sway)
    made = detect(tmp_path, draw_lines(path, width=width))
    (line,) = made.lines
    assert line["length_m"] == pytest.approx(PIXEL_M * path_length(path), rel=0.02)
    assert line["geometry"].length() == pytest.approx(line["length_m"])
    assert (line["mean_mm"], line["max_mm"]) == pytest.approx((2 * width, 2 * width), abs=2)
    assert abs((line["direction"] - degrees + 90) % 180 - 90) < 2
    assert not line["unresolved"]
    density = line["length_m"] / (PIXEL_M * SIDE) ** 2
    assert made.totals["crack"]["m_per_m2"] == pytest.approx(density)


def test_branches_share_an_id_and_small_gaps_are_bridged(tmp_path):
    trunk = through_middle(0, 6)
    branch = through_middle(70, 4, 300)[100:]
    apart = through_middle(5, 5, 200, shift=(0, 170))
    made = detect(tmp_path, draw_lines(trunk[:40], trunk[46:], branch, apart))
    assert [line["crack"] for line in made.lines] == [1, 1, 1, 2]
    assert {line["width_band"] for line in made.lines} == {"5 to 15 mm"}


def test_a_hairline_is_flagged_as_unresolved(tmp_path):
    made = detect(tmp_path, draw_lines(through_middle(30, 6), width=1.2))
    assert {line["unresolved"] for line in made.lines} == {1}


@pytest.mark.parametrize(("limits", "width"), [({"MIN_WIDTH": 7}, 12), ({"MAX_WIDTH": 7}, 3)])
def test_the_range_of_widths(tmp_path, limits, width):
    image = draw_lines(through_middle(0, 6, shift=(0, 90)), width=12)
    image = draw_lines(through_middle(5, 6, shift=(0, -130)), width=3, image=image)
    widths = [line["mean_px"] for line in detect(tmp_path, image, **limits).lines]
    assert widths == pytest.approx([width], abs=1)


def test_a_very_wide_crack_is_found_unless_it_is_ruled_out(tmp_path):
    y, x = np.indices((900, 900)) - 450
    along = x * 0.8 + y * 0.6
    across = y * 0.8 - x * 0.6
    crack = np.hypot(np.maximum(np.abs(along) - 280, 0), across - 3 * np.sin(along / 17)) < 28
    image = np.where(crack, 45, plaster(crack.shape))
    assert detect(tmp_path, image, MAX_WIDTH=40).lines == []
    lines = detect(tmp_path, image, MIN_WIDTH=20, MAX_WIDTH=100).lines
    assert max(lines, key=lambda line: line["length_m"])["mean_px"] == pytest.approx(56, abs=2)


def lookalikes():
    y, x = np.indices((SIDE, SIDE))
    joints = (y % 110 < 5) | ((x + y // 110 * 120) % 240 < 5)
    window = (np.abs(x - 260) < 153) & (np.abs(y - 260) < 153)
    bars = window & (((x - 7) % 100 < 6) | ((y - 7) % 100 < 6))
    blobs = np.hypot(x % 130 - 65, y % 130 - 65) < 4 + x // 130 * 6
    outline = np.hypot(x - 260, y - 260) < 220 + 9 * np.sin(x / 9)
    return {
        "joints": plaster() * np.where(joints, 0.6, 1),
        "dark joints": plaster() * np.where(joints, 0.3, 1),
        "window bars": plaster() * np.where(bars, 0.25, 1),
        "cornice": plaster() * (1 - 0.7 * (y > 200) * np.exp(-np.abs(y - 200) / 14)),
        "blobs": plaster() * np.where(blobs, 0.25, 1),
        "outline": np.vstack([plaster() * outline, 255 * outline[None]]),
    }


@pytest.mark.parametrize("name", lookalikes())
def test_what_is_not_a_crack(tmp_path, name):
    assert detect(tmp_path, lookalikes()[name]).lines == []


def test_only_the_surveyed_part_is_measured(tmp_path):
    area = save_layer(tmp_path / "area.gpkg", [("", box(0, 0, 260, SIDE))])
    made = detect(tmp_path, draw_lines(through_middle(10)), AREA=area)
    assert made.results["LENGTH_M"] == pytest.approx(0.4, rel=0.02)


def test_a_layer_of_examples_is_obeyed(tmp_path):
    image = draw_lines(jagged((60, 100), (460, 160)))
    training = save_layer(tmp_path / "training.gpkg", [("sound", box(200, 110, 320, 150))])
    assert detect(tmp_path, image).lines
    assert detect(tmp_path, image, TRAINING=training, CLASS_FIELD="class").lines == []


def test_the_cracks_of_the_sample(tmp_path, sample):
    made = make_map(tmp_path, "detectcracks", INPUT=sample.photo)
    length_m = sum(line["length_m"] for line in records(sample.lines))
    pixels = (read(sample.truth) == 1).sum()
    assert made.results["LENGTH_M"] == pytest.approx(length_m, rel=0.03)
    assert made.totals["crack"]["pixels"] == pytest.approx(pixels, rel=0.05)
