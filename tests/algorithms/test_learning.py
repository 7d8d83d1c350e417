"""Texture, saved models and the training report."""

import html
import json
import re

import headless
import numpy as np
import pytest
from qgis.core import QgsProcessingException
from rasterio.transform import Affine
from scipy import ndimage
from walls import (
    GRID,
    INSIDE,
    LACUNA_PIXELS,
    MOSS_PIXELS,
    SHAPE,
    box,
    examples,
    make_map,
    save_layer,
    save_raster,
    wall,
)

from decaymap.core.base.job import Job
from decaymap.core.classify.colour import ColourClassifier
from decaymap.core.classify.examples import Samples
from decaymap.core.legend.legend import Legend
from decaymap.core.maps.classmap import ClassMap
from decaymap.core.maps.totals import measure_map
from decaymap.core.measure.cross_validation import CrossValidation


@pytest.mark.parametrize(
    "bands",
    [
        wall(),
        wall()[:1],
        np.vstack([wall(), INSIDE[None] * np.uint8(255)]),
        np.vstack([wall(), wall()[:2]]),
    ],
)
def test_texture_outlines_follow_the_real_edges(tmp_path, bands):
    totals = make_map(
        tmp_path, "classifytexture", INPUT=save_raster(tmp_path / "photo.tif", bands)
    ).totals
    assert [totals[name]["pixels"] for name in ("lacuna", "moss")] == pytest.approx(
        [LACUNA_PIXELS, MOSS_PIXELS], rel=0.02
    )


def test_texture_separates_what_colour_cannot_from_tiny_unbalanced_examples(tmp_path):
    random = np.random.default_rng(0)
    fine, coarse = random.normal(size=SHAPE), ndimage.gaussian_filter(random.normal(size=SHAPE), 2)
    crust = np.indices(SHAPE)[1] >= 250
    image = (
        (130 + 15 * np.where(crust, fine, coarse / coarse.std()))
        .astype(np.uint8)[None]
        .repeat(3, 0)
    )
    rows = [("crust", box(x, y, x + 5, y + 5)) for x in (300, 380, 450) for y in (40, 150, 250)]
    rows += [("sound", box(20, y, 200, y + 60)) for y in (20, 200)]
    inputs = {
        "INPUT": save_raster(tmp_path / "photo.tif", image),
        "TRAINING": save_layer(tmp_path / "t.gpkg", rows),
    }
    assert ((make_map(tmp_path, **inputs).codes == 1) == crust).mean() < 0.75
    first, second = (make_map(tmp_path, "classifytexture", **inputs).codes for _ in range(2))
    assert ((first == 1) == crust).mean() > 0.98
    assert (first == second).all()


def test_mixtures_find_a_loss_whose_colour_lies_between_the_paints(tmp_path):
    image = wall((140, 140, 140)).astype(int)
    image[:, :, 380:] = np.random.default_rng(0).normal(170, 9, (3, SHAPE[0], 120))
    inputs = {"INPUT": save_raster(tmp_path / "photo.tif", image.astype(np.uint8)), "MIN_PIXELS": 0}
    assert make_map(tmp_path, METHOD=4, **inputs).totals["lacuna"]["pixels"] == pytest.approx(
        LACUNA_PIXELS, abs=25
    )


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [("classify", {"METHOD": 4, "REJECT": 0.99}), ("classifytexture", {})],
)
def test_a_saved_model_gives_the_identical_map(tmp_path, sample, algorithm, settings):
    model = tmp_path / "wall.decaymodel"
    trained = make_map(
        tmp_path,
        algorithm,
        INPUT=sample.photo,
        TRAINING=sample.training,
        MODEL=model,
        MIN_PIXELS=3,
        **settings,
    )
    assert (
        make_map(tmp_path, "applymodel", INPUT=sample.photo, MODEL=model).codes == trained.codes
    ).all()
    with np.load(model, allow_pickle=False) as stored:
        assert {stored[name].dtype.kind for name in stored} <= set("fiuU")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    make_map(folder, "classifytexture", MODEL=folder / "wall.decaymodel")
    return folder / "wall.decaymodel"


@pytest.mark.parametrize(
    "bands", [wall().astype("u2") * 257, wall().astype("u2") * 16, (wall() / 255).astype("f4")]
)
def test_a_model_reads_another_bit_depth(tmp_path, model, bands):
    made = make_map(
        tmp_path, "applymodel", INPUT=save_raster(tmp_path / "deep.tif", bands), MODEL=model
    )
    assert made.totals["lacuna"]["pixels"] == pytest.approx(LACUNA_PIXELS, rel=0.02)
    assert any("rescaled" in line for line in made.log.infos)


@pytest.mark.parametrize(
    ("bands", "transform", "words"),
    [(wall()[:1], GRID, "3 band"), (wall(), GRID * Affine.scale(4), "pixel size of 2 mm")],
)
def test_a_model_refuses_a_photo_that_it_would_misread(tmp_path, model, bands, transform, words):
    with pytest.raises(QgsProcessingException, match=words):
        make_map(
            tmp_path,
            "applymodel",
            INPUT=save_raster(tmp_path / "other.tif", bands, transform),
            MODEL=model,
        )


def test_damaged_foreign_and_newer_models_get_a_sentence(tmp_path, model):
    arrays = dict(np.load(model))
    newer = json.dumps(json.loads(str(arrays["header"])) | {"format": 99})
    for name, change in {
        "newer": {"header": newer},
        "pickle": {"mean": np.array([print])},
        "odd": {"mean": np.ones((2, 7))},
    }.items():
        np.savez(tmp_path / name, **arrays | change)
    (tmp_path / "cut.npz").write_bytes(model.read_bytes()[:-200])
    for name in ("newer", "pickle", "odd", "cut", "absent"):
        with pytest.raises(
            QgsProcessingException,
            match="newer Decay Map" if name == "newer" else f"{name}.npz” is missing, damaged",
        ):
            make_map(tmp_path, "applymodel", MODEL=tmp_path / f"{name}.npz")


def test_validation_never_trains_on_the_polygon_that_it_judges():
    """Each polygon has its own colour, nearest to the other class's: only a leak could score."""
    polygon = np.repeat(np.arange(20), 30)
    features = (polygon[:, None] / 20 + np.random.default_rng(0).normal(0, 0.001, (600, 3))).astype(
        np.float32
    )
    samples, seen = Samples(features, features, (polygon % 2 + 1).astype(np.uint8), polygon), []

    def fit(chosen, _):
        seen.append(np.bincount(chosen.polygon, minlength=20))
        return ColourClassifier.fit(chosen)

    assert (
        CrossValidation.of(samples, Legend.named(["a", "b"]), fit, Job()).confusion().overall < 0.6
    )
    assert set(np.ravel(seen)) == {0, 30}
    assert ((np.array(seen) == 0).sum(0) == 1).all()


@pytest.mark.parametrize("algorithm", ["classify", "classifytexture"])
def test_the_report_names_a_mislabelled_polygon_and_a_class_that_it_cannot_judge(
    tmp_path, algorithm
):
    rows = examples(moss="<b>moss</b>")
    rows = [
        *rows[:3],
        *rows[4:],
        ("sound", box(115, 50, 125, 60)),
        ("sound", box(20, 150, 90, 250)),
    ]
    make_map(
        tmp_path,
        algorithm,
        TRAINING=save_layer(tmp_path / "t.gpkg", rows),
        REPORT=tmp_path / "report.html",
    )
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<b>moss" not in page
    assert "6" in re.findall(r"Polygon (\d+) may be mislabelled: it is marked “sound”", page)
    assert "“<b>moss</b>” has too few polygons to validate" in html.unescape(page)


@pytest.mark.parametrize("network", [True, False])
def test_classifying_by_appearance_finds_the_patches_and_says_what_it_used(tmp_path, network):
    made = make_map(tmp_path, "classifydeep", NETWORK=network)
    found = [made.totals[name]["pixels"] for name in ("lacuna", "moss")]
    assert found == pytest.approx([LACUNA_PIXELS, MOSS_PIXELS], rel=0.01)
    assert any("network counts for 0%" in line for line in made.log.infos) != network


def test_paint_that_no_example_shows_is_not_taken_for_lacuna(tmp_path):
    """On this façade, no sound example lies on the painted sky alone."""
    files = {name: tmp_path / f"{name}.gpkg" for name in ("TRAINING", "EXCLUDE")}
    photo = tmp_path / "facade.tif"
    headless.run("sample", SEED=3001, OUTPUT=photo, TRUTH=tmp_path / "truth.tif", **files)
    headless.run("classifydeep", INPUT=photo, OUTPUT=tmp_path / "map.tif", NETWORK=False, **files)

    def lacuna_pixels(name):
        with ClassMap.open(tmp_path / name) as class_map:
            totals = measure_map(class_map, Job())
        return totals.pixels[totals.legend.find("lacuna").code]

    assert lacuna_pixels("map.tif") == pytest.approx(lacuna_pixels("truth.tif"), rel=0.02)
