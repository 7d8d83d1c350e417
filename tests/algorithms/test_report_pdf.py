"""The report as a PDF, read back by poppler, and the language of QGIS's own interface."""

import re
import subprocess
from xml.etree import ElementTree

import headless
import numpy as np
import pytest
from command_line import CommandLine
from qgis.core import QgsFeature, QgsGeometry, QgsVectorLayer
from report_pages import Page
from walls import box, read, records, save_layer, save_map, save_raster, wall

from decaymap.core.base.languages import use_language
from decaymap.core.legend.vocabulary import vocabulary_terms

POINTS_PER_MM = 72 / 25.4
ODD = "<b>[% 6 * 7 %]</b> Süd"


def pages_of(pdf):
    text = subprocess.check_output(["pdftotext", "-layout", pdf, "-"], encoding="utf-8")
    return text.replace("\u00a0", " ").split("\f")[:-1]


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """The folder of a report on twenty classes, one with an endless name, in sixty zones."""
    folder = tmp_path_factory.mktemp("crowded")
    names = [*vocabulary_terms("icomos")[1:19], ODD, "W" * 150, "sound"]
    codes = np.full((300, 500), 21)
    codes[100:, :] = 1 + np.arange(500) // 25
    zones = [(f"stone {n}", box(8 * n, 50 + 2 * n, 8 * n + 8, 300)) for n in range(60)]
    headless.run(
        "report",
        INPUT=save_map(folder / "map.tif", codes, names),
        ZONES=save_layer(folder / "zones.gpkg", zones),
        ZONE_FIELD="class",
        TITLE=ODD,
        NOTES="A long note. " * 600,
        OUTPUT=folder / "report.html",
        PDF=folder / "report.pdf",
    )
    return folder


def test_the_pages_are_numbered_and_a_long_table_repeats_its_header(crowded):
    pages = pages_of(crowded / "report.pdf")
    for number, page in enumerate(pages, 1):
        assert f"Page {number} of {len(pages)}" in page
        assert ODD in page
    with_zone_rows = [page for page in pages if re.search(r"stone \d+ .* \d+\.\d +0\.\d{4}", page)]
    assert len(with_zone_rows) > 1
    assert all("Main decay" in page for page in with_zone_rows)


def test_no_word_leaves_the_page_or_lies_on_another(crowded):
    found = subprocess.check_output(["pdftotext", "-bbox", crowded / "report.pdf", "-"])
    for page in ElementTree.fromstring(found).iterfind(".//{*}page"):
        edges = [[word.get(key) for key in ("xMin", "yMin", "xMax", "yMax")] for word in page]
        left, top, right, bottom = np.array(edges, float).T / POINTS_PER_MM
        assert left.min() > 17.5 and right.max() < 192.5
        assert top.min() > 17 and bottom.max() < 285
        across = np.minimum.outer(right, right) - np.maximum.outer(left, left)
        down = np.minimum.outer(bottom, bottom) - np.maximum.outer(top, top)
        assert not np.triu((across > 0.5) & (down > 1.5), 1).any()


def test_the_pdf_has_the_figures_of_the_web_page(crowded):
    printed = "".join(pages_of(crowded / "report.pdf"))
    page = Page(crowded / "report.html")
    zones = page.rows("Zone")
    assert len(zones) == 62  # with what is outside them, and the whole
    for row in zones[:-1]:
        cells = [row["Zone"], row["Decayed (%)"], row["Surveyed (m²)"]]
        assert re.search(" .*".join(map(re.escape, cells)), printed)
    assert re.search(r"pitting +0\.0200 +3\.33 +1\n", printed)
    assert printed.count("note.") == 600


def test_unsurveyed_wall_differs_from_sound_wall_in_a_grey_print(tmp_path):
    codes = np.ones((300, 500), int)
    codes[50:250, 50:200] = 0
    headless.run(
        "report",
        INPUT=save_map(tmp_path / "map.tif", codes, ["sound", "moss"]),
        PHOTO=save_raster(tmp_path / "photo.tif", np.full_like(wall(), 120)),
        OUTPUT=tmp_path / "r.html",
        PDF=tmp_path / "r.pdf",
    )
    command = ["pdftoppm", "-r", "127", "-gray", "-png", "-singlefile"]
    subprocess.run([*command, tmp_path / "r.pdf", tmp_path / "r"], check=True)
    grey = read(tmp_path / "r.png")[0]
    photo_rows = np.flatnonzero((np.abs(grey[:, 600:900] - 188.0) < 3).all(1))
    middle = int(np.median(photo_rows))
    assert len(photo_rows) == pytest.approx(5 * 174 * 0.6, abs=8)
    assert np.ptp(grey[middle, 200:400]) > 30


def test_qgis_process_speaks_the_language_of_qgis(tmp_path):
    command_line = CommandLine(tmp_path / "profile")
    for settings in (tmp_path / "profile").rglob("QGIS*.ini"):
        with settings.open("a", encoding="utf-8") as file:
            file.write("\n[locale]\noverrideFlag=true\nuserLocale=de_DE\n")
    class_map = save_map(tmp_path / "map.tif", [[1, 2]], ["sound", "moss"])
    command_line.run("report", INPUT=class_map, OUTPUT=tmp_path / "r.html", PDF=tmp_path / "r.pdf")
    first_page = pages_of(tmp_path / "r.pdf")[0]
    assert all(words in first_page for words in ("Zustandsbericht", "Moos", "50,0 %", "Seite 1"))


def test_a_training_layer_shows_german_and_its_classes_keep_their_names(tmp_path):
    headless.start()
    photo = save_raster(tmp_path / "photo.tif", wall())
    use_language("de")
    try:
        headless.run("traininglayer", INPUT=photo, VOCABULARY=0, OUTPUT=tmp_path / "training.gpkg")
        layer = QgsVectorLayer(str(tmp_path / "training.gpkg"))
        for name, edges in (("moss", (190, 210, 220, 250)), ("sound", (200, 50, 280, 130))):
            drawn = QgsFeature(layer.fields())
            drawn["class"] = name
            drawn.setGeometry(QgsGeometry.fromWkt(box(*edges)))
            layer.dataProvider().addFeature(drawn)
        outputs = {"OUTPUT": tmp_path / "map.tif", "STATISTICS": tmp_path / "statistics.gpkg"}
        headless.run("classify", INPUT=photo, TRAINING=layer, **outputs)
    finally:
        use_language("en")
    choices = layer.editorWidgetSetup(layer.fields().indexOf("class")).config()["map"]
    assert {"Moos": "moss"} in choices
    assert {row["class"] for row in records(outputs["STATISTICS"])} == {"moss", "sound"}
