import headless
import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException
from scipy import ndimage
from walls import box, make_map, records, ring, save_layer, save_map


@pytest.fixture
def class_map(tmp_path):
    """100 x 200 pixels of 2 mm.

    The left half is a fifth lacuna; the right has a crack and is half unsurveyed.
    """
    codes = np.full((100, 200), 3)
    codes[10:50, 10:60], codes[20:22, 110:160], codes[50:, 100:] = 2, 1, 0
    return save_map(tmp_path / "map.tif", codes, ["crack", "lacuna", "sound"])


@pytest.fixture
def halves(tmp_path):
    rows = [("left", box(0, 0, 100, 100)), ("right", box(100, 0, 200, 100))]
    return {
        "ZONES": save_layer(tmp_path / "zones.gpkg", rows, fields=("name",)),
        "ZONE_FIELD": "name",
    }


def measured(folder, ending="gpkg", **parameters):
    results = headless.run(
        "quantities", OUTPUT=folder / f"out.{ending}", SUMMARY=folder / "summary.gpkg", **parameters
    )
    return {(row["zone"], row["class"]): row for row in records(results["OUTPUT"])}, {
        row["zone"]: row for row in records(results["SUMMARY"])
    }


def table(folder, text):
    (folder / "rates.csv").write_bytes(text.encode())
    return folder / "rates.csv"


@pytest.mark.parametrize("ending", ["gpkg", "csv", "xlsx"])
def test_areas_shares_and_size_bands(tmp_path, class_map, halves, ending):
    rows, zones = measured(tmp_path, ending, INPUT=class_map, **halves)
    names = ("area_m2", "percent", "patches", "p_0_10", "p_10_100")
    assert [float(rows["left", "lacuna"][name]) for name in names] == pytest.approx(
        [0.008, 20, 1, 0, 1]
    )
    assert [float(rows["right", "crack"][name]) for name in names] == pytest.approx(
        [0.0004, 2, 1, 1, 0]
    )
    assert [(zone["dominant"], round(zone["percent"])) for zone in zones.values()] == [
        ("lacuna", 20),
        ("crack", 2),
    ]


def test_without_zones_the_whole_surface_is_one(tmp_path, class_map):
    rows, zones = measured(tmp_path, INPUT=class_map)
    assert rows["whole surface", "lacuna"]["percent"] == pytest.approx(100 * 2000 / 15000)
    assert zones["whole surface"]["geometry"].area() == pytest.approx(0.08)


RATES = [
    "class,category,price,unit\nlacuna,5,1250.5,m2\ncrack,0,40,m\n",
    "\ufeffClass;CATEGORY;Unit price;Units\r\n"
    " LACUNA ;5;1.250,50 €;m²\r\n;;;\r\nCrack;0;40,00;M\r\n",
    "Prices 2027\n\nunit\tprice\tclass\tcategory\n"
    '\t"1,250.50"\tlacuna\t5,0\nm\t40\tcrack\t0\nm2\t9\tmoss\t1\n',
]


@pytest.mark.parametrize("text", [*RATES, "xlsx"])
def test_indices_and_costs_from_a_table_as_people_type_it(tmp_path, class_map, halves, text):
    rates = table(tmp_path, RATES[0] if text == "xlsx" else text)
    if text == "xlsx":
        gdal.VectorTranslate(str(rates := tmp_path / "rates.xlsx"), str(tmp_path / "rates.csv"))
    lines = save_layer(tmp_path / "lines.gpkg", [("", "LINESTRING (0.18 0.558, 0.32 0.558)")])
    rows, zones = measured(tmp_path, INPUT=class_map, RATES=rates, LINES=lines, **halves)
    assert (rows["left", "crack"]["crack_m"], rows["right", "crack"]["crack_m"]) == pytest.approx(
        (0.02, 0.12), abs=0.002
    )
    assert (zones["left"]["index_lin"], zones["left"]["index_prog"]) == pytest.approx(
        (1, 2.236), abs=1e-3
    )
    assert rows["left", "lacuna"]["cost"] == pytest.approx(10.00)
    assert zones["left"]["cost"] + zones["right"]["cost"] == pytest.approx(10.00 + 5.6)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("class,price\nlacuna,12,5\ncrack,1\n", "Row 2.*decimal comma"),
        ("class;price\nlacuna;1.250\ncrack;1\n", "row 2.*two things"),
        ("class,price\nlacuna,12\n", "no price for “crack”"),
        ("class,category\nlacuna,7\n", "from 0 to 5"),
        ("class,price\nlacuna,1\nLacuna,2\n", "listed twice"),
        ("class,price,unit\nlacuna,1,m2\ncrack,2,m\n", "crack lines"),
        ("class,price,billed by\nlacuna,1,m2\ncrack,2,m\n", "seems to give a unit"),
        ("class,price per m\nlacuna,1\ncrack,2\n", "priced by length"),
        ("class,price\nlacuna,1\ncrack,2\n", "per m or per m2"),
        ("kind,euros\nlacuna,1\n", "needs a row of headings"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, class_map, text, words):
    with pytest.raises(QgsProcessingException, match=words):
        measured(tmp_path, INPUT=class_map, RATES=table(tmp_path, text))


def test_a_detected_line_counts_only_where_the_map_still_shows_decay(tmp_path, class_map):
    rows = [
        ("50", "LINESTRING (0.22 0.558, 0.32 0.558)"),
        ("50", "LINESTRING (0.02 0.45, 0.12 0.45)"),
    ]
    rows.append(("25", "LINESTRING (0.04 0.54, 0.09 0.54)"))  # under the lacuna
    lines = save_layer(tmp_path / "lines.gpkg", rows, fields=("length_px",))
    assert measured(tmp_path, INPUT=class_map, LINES=lines)[1]["whole surface"][
        "crack_m"
    ] == pytest.approx(0.15)


@pytest.mark.parametrize("seed", range(3))
def test_zones_that_tile_the_wall_add_up_exactly_and_overlapping_ones_are_each_right(
    tmp_path, seed
):
    random = np.random.default_rng(seed)
    codes = ndimage.gaussian_filter(random.random((4, 90, 120)), (0, 2, 2)).argmax(0)
    path = save_map(tmp_path / "map.tif", codes, ["lacuna", "moss", "sound"])
    knots = (
        np.stack(np.meshgrid(np.arange(-15, 140, 15), np.arange(-15, 110, 15)), -1)
        + random.integers(-6, 7, (9, 11, 2)) / 2
    )
    cells = [
        [knots[r, c], knots[r, c + 1], knots[r + 1, c + 1], knots[r + 1, c]]
        for r, c in np.ndindex(8, 10)
    ]
    zones = [(str(n), f"POLYGON ({ring(cell)})") for n, cell in enumerate(cells)] + [
        ("over", box(10, 20, 70, 60)),
        ("over", box(50, 20, 80, 60)),
    ]
    rows, _ = measured(
        tmp_path, INPUT=path, ZONES=save_layer(tmp_path / "z.gpkg", zones), ZONE_FIELD="class"
    )
    totals = make_map(tmp_path, "combine", INPUT=[path], OUTPUT=tmp_path / "same.tif").totals
    for code, name in enumerate(("lacuna", "moss"), 1):
        assert rows["over", name]["pixels"] == (codes[20:60, 10:80] == code).sum()
        for figure in ("pixels", "patches"):
            assert sum(rows[str(n), name][figure] for n in range(80)) == totals[name][figure]


def test_zones_of_another_wall_and_a_map_of_patches_are_refused(tmp_path, class_map, sample):
    with pytest.raises(QgsProcessingException, match="No zone overlaps"):
        measured(
            tmp_path,
            INPUT=class_map,
            ZONES=save_layer(tmp_path / "z.gpkg", [("", box(900, 0, 950, 50))]),
        )
    headless.run(
        "recognize", INPUT=sample.photo, TRAINING=sample.training, OUTPUT=tmp_path / "patches.tif"
    )
    with pytest.raises(QgsProcessingException, match="cannot be measured or priced"):
        measured(tmp_path, INPUT=tmp_path / "patches.tif")
