"""A temporary layer with very many features stays on disk, and behaves like any other."""

from pathlib import Path

import headless
import numpy as np
import pytest
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from walls import Log, save_map

from decaymap.qgis_io.crs import is_same_plane

SPECKS = 240 * 240


def with_specks(folder, rows):
    """Parameters for `combine`, on a map with single pixels of lacuna in every sixth row."""
    headless.start()
    codes = np.ones((rows, 480), np.uint8)
    codes[::6, ::2] = 2
    class_map = save_map(folder / "specks.tif", codes, ["sound", "lacuna"])
    return {"INPUT": [str(class_map)], "MIN_PIXELS": 0, "OUTPUT": str(folder / "combined.tif")}


@pytest.fixture
def parameters(tmp_path):
    return with_specks(tmp_path, rows=1440)


def files_of_polygons():
    return set(Path(QgsProcessingUtils.tempFolder()).rglob("POLYGONS.gpkg"))


def assert_has_all_specks(layer):
    assert layer.featureCount() == SPECKS
    features = list(layer.getFeatures())
    assert sorted(feature["id"] for feature in features) == list(range(1, SPECKS + 1))
    for feature in features[::1000]:
        assert feature["class"] == "lacuna"
        assert feature.geometry().area() == pytest.approx(feature["area_m2"])


def test_a_script_gets_a_layer_that_reads_from_a_file(parameters):
    layer = headless.run("combine", **parameters, POLYGONS="TEMPORARY_OUTPUT")["POLYGONS"]
    assert layer.providerType() == "ogr"
    assert layer.isTemporary()
    assert_has_all_specks(layer)


def test_it_can_be_edited(parameters):
    layer = headless.run("combine", **parameters, POLYGONS="TEMPORARY_OUTPUT")["POLYGONS"]
    assert layer.startEditing()
    assert layer.deleteFeature(next(layer.getFeatures()).id())
    assert layer.commitChanges()
    assert layer.featureCount() == SPECKS - 1


def test_the_toolbox_loads_it_named_and_styled(parameters):
    import processing

    project = QgsProject()
    context = QgsProcessingContext()
    context.setProject(project)
    destination = QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", project)
    results = processing.run(
        "decaymap:combine",
        {**parameters, "POLYGONS": destination},
        context=context,
        is_child_algorithm=True,
    )
    assert context.willLoadLayerOnCompletion(results["POLYGONS"])
    layer = context.getMapLayer(results["POLYGONS"])
    assert layer.featureCount() == SPECKS
    assert layer.renderer().categories()[0].value() == "lacuna"
    assert is_same_plane(layer.crs(), QgsRasterLayer(results["OUTPUT"]).crs())


def test_a_table_in_a_database_gets_them_all_and_no_file_stays(parameters, tmp_path):
    before = files_of_polygons()
    table = f"ogr:dbname='{tmp_path / 'site.gpkg'}' table=\"decay\" (geom)"
    headless.run("combine", **parameters, POLYGONS=table)
    assert_has_all_specks(QgsVectorLayer(f"{tmp_path / 'site.gpkg'}|layername=decay"))
    assert files_of_polygons() == before


def test_a_cancelled_run_leaves_no_file(tmp_path):
    parameters = with_specks(tmp_path, rows=20_000)
    before = files_of_polygons()
    log = Log()
    log.progressChanged.connect(lambda _: files_of_polygons() != before and log.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        headless.run("combine", log, **parameters, POLYGONS="TEMPORARY_OUTPUT")
    assert files_of_polygons() == before
