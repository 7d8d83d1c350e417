"""A survey of very many crack lines, or of one vast patch: the same figures in flat memory.

The limits of a batch are made tiny, so that small walls pass them.
"""

import tracemalloc

import numpy as np
import pytest
from rasterio.transform import Affine
from rasters import SHAPE, save_map
from scipy import ndimage
from surveys import PIXEL_M, editing, feature, line, measured

from decaymap.core import api
from decaymap.core.base.grid import Grid
from decaymap.core.base.job import Job
from decaymap.core.export import paper_lines
from decaymap.core.maps.classmap import ClassMap
from decaymap.core.maps.totals import measure_map
from decaymap.core.regions import line_spool, vast_patches
from decaymap.core.regions.shapes import Line
from decaymap.core.survey import lines
from decaymap.core.survey.reading import open_survey
from decaymap.core.survey.sweep import sweep

MESH_PX = 20
PRICES = "class,unit,price,size\ncrack,m,10,up to 1 mm\ncrack,m,20,over 1 mm\n"


@pytest.fixture
def tiny_batches(monkeypatch):
    monkeypatch.setattr(line_spool, "MOST_LINES", 16)
    monkeypatch.setattr(lines, "BATCH_LENGTH_PX", 500)
    monkeypatch.setattr(vast_patches, "MOST_RUNS", 150)
    monkeypatch.setattr(vast_patches, "BAND_ROWS", 32)


def save_mesh(path, meshes):
    """A map of so many square meshes a side, with their edges as cracks."""
    end = (meshes + 1) * MESH_PX + 1
    codes = np.ones((end + MESH_PX, end + MESH_PX))
    codes[MESH_PX:end:MESH_PX, MESH_PX:end] = 2
    codes[MESH_PX:end, MESH_PX:end:MESH_PX] = 2
    return save_map(path, codes, ("sound", "crack"))


def mesh_lines(meshes):
    """Each edge of a mesh. Level ones are 0.5 mm wide, and upright ones 2 mm."""
    knots = np.arange(1, meshes + 2) * MESH_PX + 0.5
    for across in knots:
        for start, end in zip(knots, knots[1:]):
            yield feature(line((start, across), (end, across)), length_px=MESH_PX, mean_mm=0.5)
            yield feature(line((across, start), (across, end)), length_px=MESH_PX, mean_mm=2)


def test_a_mesh_keeps_its_metres_area_and_price_through_edits_and_updates(tmp_path, tiny_batches):
    meshes = 12
    edges = 2 * meshes * (meshes + 1)
    edge_m = MESH_PX * PIXEL_M
    cracks = save_mesh(tmp_path / "cracks.tif", meshes)
    survey = tmp_path / "wall.gpkg"
    rates = tmp_path / "rates.csv"
    rates.write_text(PRICES)
    api.survey([cracks], survey, lines=mesh_lines(meshes))

    pixels = edges * (MESH_PX - 1) + (meshes + 1) ** 2
    assert measured(survey)["crack"] == pixels
    assert measured(survey, "patches")["crack"] == 1
    assert api.quantities(survey, rates=rates).cost == pytest.approx(edges * edge_m * 15)
    with editing(survey) as editor:
        pieces = [row.values["area_m2"] for row in editor.file.rows("decay")]
        editor.delete("cracks", 100)
        editor.change("cracks", 200, "note", "active")
    assert len(pieces) == 9  # one for each band of rows
    assert sum(pieces) == pytest.approx(pixels * PIXEL_M**2)
    assert api.quantities(survey).crack_m == pytest.approx((edges - 1) * edge_m)
    api.survey([cracks], survey, lines=mesh_lines(meshes))
    assert api.quantities(survey).crack_m == pytest.approx((edges - 1) * edge_m)


def test_memory_does_not_grow_with_the_length_of_the_cracks(tmp_path, tiny_batches):
    def peak_bytes(meshes):
        cracks = save_mesh(tmp_path / f"{meshes}.tif", 18)
        survey = tmp_path / f"{meshes}.gpkg"
        job = Job(tile_size=64, threads=1)
        tracemalloc.start()
        try:
            api.survey([cracks], survey, lines=mesh_lines(meshes), job=job)
            api.quantities(survey, job=job)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak_bytes(2)  # which loads all that is loaded once
    few = peak_bytes(8)
    many = peak_bytes(18)
    added_px = 2 * (18 * 19 - 8 * 9) * MESH_PX
    assert (many - few) / added_px < 10  # held in memory, a pixel's length takes 260 bytes


@pytest.mark.parametrize("tile_size", [16, 64, 1024])
def test_vast_patches_have_their_true_pixels_and_middles(tmp_path, tiny_batches, tile_size):
    noise = ndimage.gaussian_filter(np.random.default_rng(3).normal(size=(150, 200)), 1.5) - 0.02
    api.survey(
        [save_map(tmp_path / "m.tif", 1 + (noise > 0), ("sound", "crust"))], tmp_path / "s.gpkg"
    )
    labels, count = ndimage.label(np.pad(noise > 0, ((0, 0), (0, 1))), np.ones((3, 3)))
    positions = [np.flatnonzero(labels == number) for number in range(1, count + 1)]
    expected = {(own[len(own) // 2], len(own)) for own in positions}

    with open_survey(tmp_path / "s.gpkg", Job()) as survey:
        codes = [survey.legend.find("crust").code]
        strips = sweep(survey, lambda *_: None, codes, Job(tile_size=tile_size))
        batches = [batch for _, ended in strips for batch in ended]
    assert sum(len(batch.pieces) > 1 for batch in batches) > 1
    assert {pair for each in batches for pair in zip(each.middles(), each.pixels)} == expected
    runs = [piece.runs for batch in batches for piece in batch.pieces]
    assert sum(each.length.sum() for each in runs) == (noise > 0).sum()


@pytest.mark.parametrize(("units_per_mm", "most_points"), [(5, 4100), (50, 200)])
def test_many_lines_ink_the_same_paper_with_fewer_points(monkeypatch, units_per_mm, most_points):
    monkeypatch.setattr(paper_lines, "MOST_EXACT_POINTS", 1000)
    along = np.linspace(100, 300, 2001)
    hatch = [Line(np.column_stack([along, np.full(2001, y + 0.5)])) for y in range(200, 400, 10)]
    drawn = list(
        paper_lines.lines_on_paper(hatch, Grid((500, 500), Affine.identity()), units_per_mm)
    )
    points = np.concatenate(drawn)
    assert len(points) <= most_points
    assert points.min(0) == pytest.approx((100, 200), abs=1)
    assert points.max(0) == pytest.approx((300, 395), abs=5)


def test_an_edited_crack_takes_its_area_along_when_it_is_deleted_after_an_update(tmp_path):
    codes = np.ones(SHAPE)
    codes[99:102, 50:250] = 2
    codes[199:202, 50:150] = 2
    cracks = save_map(tmp_path / "cracks.tif", codes, ("sound", "crack"))
    found = [line((50, 100.5), (250, 100.5)), line((50, 200.5), (150, 200.5))]
    survey = tmp_path / "wall.gpkg"
    api.survey([cracks], survey, lines=found)
    with editing(survey) as editor:
        editor.change("cracks", 1, "note", "active")
    api.survey([cracks], survey, lines=found)
    assert measured(survey)["crack"] == 900
    with editing(survey) as editor:
        editor.delete("cracks", 1)
    for _ in range(2):
        assert measured(survey) == {"crack": 300, "sound": SHAPE[0] * SHAPE[1] - 300}
        api.survey([cracks], survey, lines=found)


@pytest.mark.parametrize("tile_size", [16, 64, 1024])
def test_the_polygons_of_a_vast_patch_add_up_to_it(tmp_path, tiny_batches, tile_size):
    bar = np.arange(200) % 20 < 4
    codes = np.ones((220, 220))
    codes[10:194, 10:194] += (bar[:, None] | bar)[:184, :184]  # a grille with 9 x 9 gaps of 16 px
    codes[2:6, 2:6] = 3
    codes[200:210, 2:6] = 3
    tables = []
    with ClassMap.open(save_map(tmp_path / "m.tif", codes, ("sound", "crack", "crust"))) as grille:
        totals = measure_map(grille, Job(tile_size=tile_size), tables.append)
    rows = [row for table in tables for row in table.records()]
    bands = [row for row in rows if row["class"] == "crack"]
    area_px = 184**2 - 81 * 16**2

    assert [row["class"] for row in rows] == ["crust", *["crack"] * 7, "crust"]
    assert [row["id"] for row in rows] == list(range(1, 10))
    assert (totals.patches[2], totals.largest[2]) == (1, area_px)
    assert sum(row["pixels"] for row in bands) == area_px
    assert sum(row["perim_m"] for row in bands) == pytest.approx(4 * (184 + 81 * 16) * PIXEL_M)


def test_polygons_of_a_mesh_four_times_as_tall_take_no_more_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(vast_patches, "MOST_RUNS", 5000)

    def peak_bytes(rows):
        codes = np.ones((rows, 512))
        codes[::8] = 2
        codes[:, ::8] = 2
        with ClassMap.open(save_map(tmp_path / f"{rows}.tif", codes, ("sound", "crack"))) as mesh:
            tracemalloc.start()
            measure_map(mesh, Job(tile_size=128, threads=1), lambda _: None)
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        return peak

    assert peak_bytes(8192) < 1.3 * peak_bytes(2048)
