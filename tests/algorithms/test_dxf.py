"""The DXF, read back by ezdxf, GDAL and, where it is installed, LibreDWG."""

import json
import shutil
import subprocess

import ezdxf
import headless
import numpy as np
import pytest
from osgeo import ogr
from qgis.core import QgsCoordinateReferenceSystem, QgsVectorLayer
from rasterio.transform import Affine
from rasters import GRID, SHAPE, rectangle, save_map, save_raster, wall
from scipy import ndimage
from surveys import editing, feature, line, painted

from decaymap.core import api

NAMES = ("sound", "croûte noire", "œil d’écaillage")
CRACK = (50, 99, 450, 102)  # 0.8 m long


def blotches():
    noise = np.random.default_rng(0).normal(size=(3, *SHAPE))
    noise = ndimage.gaussian_filter(noise, (0, 5, 5)) + 0.01 * noise
    return 1 + noise.argmax(0)


@pytest.fixture(scope="module")
def drawing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dxf")
    codes = blotches()
    codes[200:260, 380:450] = 0
    zones = [
        feature(rectangle(0, 0, 250, 300), name="Größe"),
        feature(rectangle(250, 0, 500, 300), name="%%d\nEOF"),
    ]
    survey = folder / "wall.gpkg"
    maps = [save_map(folder / "map.tif", codes, NAMES)]
    photo = save_raster(folder / "photo.tif", wall())
    api.survey(maps, survey, photo=photo, zones=zones, zone_field="name", elevation="Façade")
    with editing(survey) as editor:
        editor.draw("cracks", line((10, 10), (310, 10)))
    headless.run("dxf", INPUT=survey, LANGUAGE=4, OUTPUT=folder / "façade.dxf")
    return folder / "façade.dxf", codes


def hatches(path):
    """By layer, the hatches as GDAL reads them."""
    dataset = ogr.Open(str(path))
    found = {}
    for entity in dataset.GetLayer(0):
        if "Hatch" in entity["SubClasses"]:
            found.setdefault(entity["Layer"], []).append(entity.GetGeometryRef().Clone())
    return found


def vertex_count(path):
    return sum(map(len, ezdxf.readfile(path).modelspace().query("LWPOLYLINE")))


def test_gdal_reads_accented_layers_and_valid_hatches_with_the_measured_areas(drawing):
    path, codes = drawing
    found = hatches(path)
    for code, name in enumerate(NAMES[1:], 2):
        area_m2 = sum(each.GetArea() for each in found[name])
        assert area_m2 == pytest.approx((codes == code).sum() * GRID.a**2, rel=1e-4)
        assert all(each.IsValid() for each in found[name])


def test_stones_labels_boundary_legend_and_photo(drawing):
    path, codes = drawing
    document = ezdxf.readfile(path)
    audit = document.audit()
    assert (audit.errors, audit.fixes) == ([], [])
    space = document.modelspace()
    assert len(space.query('LWPOLYLINE[layer=="stones"]')) == 2
    labels = {
        text.dxf.text: text.dxf.align_point.x for text in space.query('TEXT[layer=="labels"]')
    }
    assert labels == {"Größe": 0.25, "% %d EOF": 0.75}
    rings = [each.get_points("xy") for each in space.query('LWPOLYLINE[layer=="survey boundary"]')]
    assert np.array([np.ptp(ring, axis=0) for ring in rings]).ravel() == pytest.approx(
        [1, 0.6, 0.14, 0.12], abs=0.004
    )
    legend = [text.dxf.text for text in space.query('TEXT[layer=="legend"]')]
    area = f"{(codes == 2).sum() * GRID.a**2:.4f}".replace(".", ",")
    assert legend[0] == "Façade"
    assert f"schwarze Kruste: {area} m²" in legend

    (image,) = space.query("IMAGE")
    assert space[0] is image
    assert path.with_name(image.image_def.dxf.filename).read_bytes().startswith(b"\xff\xd8")
    top_right = image.dxf.insert + image.dxf.u_pixel * 500 + image.dxf.v_pixel * 300
    assert [*image.dxf.insert, *top_right] == pytest.approx([0, 0, 0, 1, 0.6, 0])


@pytest.mark.skipif(not shutil.which("dxf2dwg"), reason="needs LibreDWG")
def test_libredwg_converts_it(drawing, tmp_path):
    command = ["dxf2dwg", "-o", tmp_path / "wall.dwg", drawing[0]]
    assert b"READ ERROR" not in subprocess.run(command, check=True, capture_output=True).stderr
    assert (tmp_path / "wall.dwg").read_bytes().startswith(b"AC10")


def test_the_section_of_classes_lists_every_kind_that_is_not_built_in(drawing):
    listed = {each.dxf.name for each in ezdxf.readfile(drawing[0]).classes}
    assert {"ACDBDICTIONARYWDFLT", "ACDBPLACEHOLDER", "IMAGE", "IMAGEDEF"} <= listed
    assert b"\nCLASSES\n0\nCLASS\n" in drawing[0].read_bytes()


@pytest.mark.parametrize(
    "transform",
    [
        Affine(0.001, 0, 500_000, 0, -0.001, 5_000_000),
        Affine(0.0016, 0.0012, -3, 0.0012, -0.0016, 2),
        Affine(0.002, 0, 0, 0, -0.003, 0),
    ],
)
def test_plain_polygons_are_smoothed_on_any_grid(tmp_path, transform):
    codes = blotches()
    class_map = save_map(tmp_path / "map.tif", codes, NAMES, transform)
    polygons = tmp_path / "decay.gpkg"
    headless.run(
        "combine", INPUT=[class_map], MIN_PIXELS=0, OUTPUT=tmp_path / "c.tif", POLYGONS=polygons
    )
    headless.run("dxf", INPUT=polygons, OUTPUT=tmp_path / "smooth.dxf")
    headless.run("dxf", INPUT=polygons, SMOOTHING=0, OUTPUT=tmp_path / "steps.dxf")
    assert vertex_count(tmp_path / "smooth.dxf") < vertex_count(tmp_path / "steps.dxf") / 3
    area_m2 = sum(each.GetArea() for each in hatches(tmp_path / "smooth.dxf")[NAMES[1]])
    assert area_m2 == pytest.approx((codes == 2).sum() * abs(transform.determinant), rel=1e-3)


def test_unsaved_edits_and_a_filter_reach_the_drawing(tmp_path):
    class_map = painted(tmp_path / "map.tif", "crust", (0, 0, 50, 50), (100, 0, 200, 50))
    polygons = tmp_path / "decay.gpkg"
    headless.run("combine", INPUT=[class_map], OUTPUT=tmp_path / "c.tif", POLYGONS=polygons)
    layer = QgsVectorLayer(str(polygons))

    def drawn():
        headless.run("dxf", INPUT=layer, OUTPUT=tmp_path / "wall.dxf")
        return {name: len(found) for name, found in hatches(tmp_path / "wall.dxf").items()}

    assert drawn() == {"crust": 2}
    layer.startEditing()
    layer.changeAttributeValue(1, layer.fields().indexOf("class"), "salt")
    assert drawn() == {"crust": 1, "salt": 1}
    layer.rollBack()
    layer.setSubsetString("pixels > 3000")
    assert drawn() == {"crust": 1}


def saved(path, *features):
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    layer = QgsVectorLayer(str(path))
    layer.setCrs(QgsCoordinateReferenceSystem())
    return layer


def metres_of_cracks(path):
    lines = ezdxf.readfile(path).modelspace().query('LWPOLYLINE[layer=="crack lines"]')
    return sum(np.hypot(*np.diff(each.get_points("xy"), axis=0).T).sum() for each in lines)


@pytest.mark.parametrize("destination", ["decay.gpkg", "decay.shp", "script"])
@pytest.mark.parametrize(
    ("name", "action", "right", "metres"),
    [
        ("crust", "add", 250, 0.8),
        ("crust", "replace", 250, 0.4),
        ("sound", "", 500, 0),
        ("crack", "erase", 500, 0),
    ],
)
def test_corrections_reach_the_lines_through_plain_polygons(
    tmp_path, destination, name, action, right, metres
):
    cracks = painted(tmp_path / "cracks.tif", "crack", CRACK)
    correction = feature(rectangle(0, 50, right, 150), action=action, **{"class": name})
    crack = feature(line((50, 100.5), (450, 100.5)), length_px=400)
    output = tmp_path / "wall.dxf"
    if destination == "script":
        result = api.combine([cracks], tmp_path / "c.tif", corrections=correction, polygons=True)
        api.export_dxf(result.polygons, output, lines=crack)
    else:
        corrections = saved(tmp_path / "corrections.geojson", correction)
        outputs = {"OUTPUT": tmp_path / "c.tif", "POLYGONS": tmp_path / destination}
        headless.run("combine", INPUT=[cracks], CORRECTIONS=corrections, **outputs)
        lines = saved(tmp_path / "lines.geojson", crack)
        headless.run("dxf", INPUT=tmp_path / destination, LINES=lines, OUTPUT=output)
    assert metres_of_cracks(output) == pytest.approx(metres, abs=0.005)
