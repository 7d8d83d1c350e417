"""Report, plate and DXF, each read back by an independent tool."""

import html

import ezdxf
import headless
import numpy as np
import pytest
from qgis.core import QgsProcessingException
from rasterio.transform import Affine
from walls import by_class, make_map, read, records, save_layer, save_map, save_raster, wall

ODD = '<i>[% 6 * 7 %]</i>/"salt"'


@pytest.fixture
def class_map(tmp_path):
    """1.0 x 0.6 m, with a lacuna of 0.4 x 0.2 m around a hole of 0.1 x 0.1 m."""
    codes = np.full((300, 500), 4)
    codes[50:150, 50:250], codes[75:125, 100:150], codes[200:250, 300:400] = 1, 4, 2
    return save_map(tmp_path / "classes.tif", codes, ["lacuna", ODD, "moss", "sound"])


def test_the_report_holds_the_figures_and_needs_no_other_file(tmp_path, class_map):
    (tmp_path / "rates.csv").write_text(
        f"class\tprice\tcategory\nlacuna\t100\t5\nmoss\t0\t0\n{ODD}\t0\t0\n"
    )
    headless.run(
        "quantities", INPUT=class_map, RATES=tmp_path / "rates.csv", OUTPUT=tmp_path / "q.csv"
    )
    lines = save_layer(
        tmp_path / "lines.gpkg", [("3,5", "LINESTRING (0.1 0.1, 0.4 0.5)")], fields=("mean_mm",)
    )
    inputs = {
        "PHOTO": save_raster(tmp_path / "p.tif", wall()),
        "QUANTITIES": tmp_path / "q.csv",
        "LINES": lines,
    }
    headless.run(
        "report", INPUT=class_map, TITLE="<script>x</script>", OUTPUT=tmp_path / "r.html", **inputs
    )
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert not any(text in page for text in ("<script", "<i>", "http", str(tmp_path)))
    for text in (
        ">0.0700<",
        ">11.67<",
        ">15.0%<",
        ">1 to 5 mm<",
        ">0.50\u00a0m<",
        ">7.00<",
        ">0.58<",
        html.escape(ODD),
    ):
        assert text in page


def test_the_report_refuses_the_quantities_of_another_map(tmp_path, class_map):
    earlier = read(class_map)[0]
    earlier[50:60, 50:60] = 4
    headless.run(
        "quantities",
        INPUT=save_map(tmp_path / "o.tif", earlier, ["lacuna", ODD, "moss", "sound"]),
        OUTPUT=tmp_path / "q.gpkg",
    )
    with pytest.raises(QgsProcessingException, match="not measured on"):
        headless.run(
            "report", INPUT=class_map, QUANTITIES=tmp_path / "q.gpkg", OUTPUT=tmp_path / "r.html"
        )


def test_the_dxf_has_layers_closed_outlines_hatches_with_holes_and_units(tmp_path, class_map):
    make_map(tmp_path, "combine", INPUT=[class_map])
    lines = save_layer(
        tmp_path / "lines.gpkg", [("", "MULTILINESTRING Z ((0.1 0.1 5, 0.4 0.5 5))")]
    )
    headless.run(
        "dxf", INPUT=tmp_path / "decay.gpkg", LINES=lines, SCALE=10, OUTPUT=tmp_path / "d.dxf"
    )
    drawing = ezdxf.readfile(tmp_path / "d.dxf")
    audit, space = drawing.audit(), drawing.modelspace()
    assert (audit.errors, audit.fixes, drawing.units) == ([], [], ezdxf.units.M)
    assert {entity.dxf.layer for entity in space} == {
        "lacuna",
        "_i_[_ 6 _ 7 _]__i___salt_",
        "crack lines",
    }
    assert tuple(drawing.layers.get("lacuna").rgb) == (230, 35, 155)
    (hatch,), outlines = (
        space.query('HATCH[layer=="lacuna"]'),
        space.query('LWPOLYLINE[layer=="lacuna"]'),
    )
    assert (hatch.dxf.solid_fill, len(hatch.paths), [outline.closed for outline in outlines]) == (
        0,
        2,
        [True, True],
    )
    assert [(line.angle, round(line.offset.magnitude, 6)) for line in hatch.pattern.lines] == [
        (45, 0.024),
        (135, 0.024),
    ]
    assert [
        np.ptp(outline.get_points("xy"), axis=0).prod() for outline in outlines
    ] == pytest.approx([0.08, 0.01])


def test_the_dxf_takes_its_unit_from_the_areas_where_there_is_no_crs(tmp_path):
    make_map(
        tmp_path,
        "combine",
        INPUT=[save_map(tmp_path / "m.tif", [[1]], ["moss"], Affine.scale(2, -2), None)],
        UNITS=3,
    )
    headless.run("dxf", INPUT=tmp_path / "decay.gpkg", OUTPUT=tmp_path / "d.dxf")
    assert ezdxf.readfile(tmp_path / "d.dxf").units == ezdxf.units.MM


def test_the_survey_model_through_qgis_process(tmp_path, sample, command_line):
    outputs = {
        "detectcracks:Crack lines": "lines.gpkg",
        "combine:Class map": "map.tif",
        "combine:Statistics": "totals.gpkg",
        "quantities:Quantities": "quantities.xlsx",
        "report:Report": "report.html",
    }
    inputs = {
        "INPUT": sample.photo,
        "TRAINING": sample.training,
        "EXCLUDE": sample.exclude,
        "ZONES": sample.zones,
        "ZONE_FIELD": "name",
    }
    command_line.run(
        "surveyfacade",
        CLASS_FIELD="class",
        **inputs,
        **{name: tmp_path / file for name, file in outputs.items()},
    )
    truth, totals = np.bincount(read(sample.truth).ravel()), by_class(tmp_path / "totals.gpkg")
    assert [
        totals[name]["pixels"] for name in ("crack", "lacuna", "moss", "sound")
    ] == pytest.approx(truth[1:], rel=0.05)
    metres = sum(row["crack_m"] or 0 for row in records(tmp_path / "quantities.xlsx"))
    assert metres == pytest.approx(sum(line["length_m"] for line in records(sample.lines)), rel=0.1)
    assert "panel" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("detected_px", "length_m"), [("200", 0.2), ("100", 0.4)])
def test_the_dxf_leaves_out_an_erased_crack_but_keeps_one_lengthened_by_hand(
    tmp_path, detected_px, length_m
):
    class_map = save_map(
        tmp_path / "m.tif", np.repeat([[1, 2]], 100, 1).repeat(9, 0), ["crack", "sound"]
    )
    make_map(tmp_path, "combine", INPUT=[class_map])
    lines = save_layer(
        tmp_path / "l.gpkg",
        [(detected_px, "LINESTRING (" + ", ".join(f"{n / 250} 0.59" for n in range(101)) + ")")],
        fields=("length_px",),
    )
    headless.run("dxf", INPUT=tmp_path / "decay.gpkg", LINES=lines, OUTPUT=tmp_path / "d.dxf")
    (line,) = (
        ezdxf.readfile(tmp_path / "d.dxf").modelspace().query('LWPOLYLINE[layer=="crack lines"]')
    )
    assert np.ptp(line.get_points("x")) == pytest.approx(length_m, abs=0.03)
