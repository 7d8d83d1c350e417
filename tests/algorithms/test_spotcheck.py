"""The spot check in the toolbox, answered by typing into its layer."""

import headless
import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProject,
    QgsVectorLayer,
)
from surveys import PIXEL_M, editing, painted
from walls import Log

from decaymap.core import api

CRUST = (50, 40, 150, 100)


@pytest.fixture
def survey(tmp_path):
    headless.start()
    api.survey([painted(tmp_path / "crust.tif", "crust", CRUST)], tmp_path / "wall.gpkg")
    yield tmp_path / "wall.gpkg"
    QgsProject.instance().clear()


def run_as_dialog(survey, **parameters):
    """Returns the results and the project's one layer of spots."""
    import processing
    from processing.gui.Postprocessing import handleAlgorithmResults

    algorithm = QgsApplication.processingRegistry().createAlgorithmById("decaymap:spotcheck")
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    results = processing.run(
        algorithm,
        {"INPUT": str(survey), **parameters},
        onFinish=lambda *_: handleAlgorithmResults(algorithm, context, Log()),
        feedback=Log(),
        context=context,
    )
    (spots,) = QgsProject.instance().mapLayersByName("Spots")
    return results, spots


def type_true_answers(survey, spots):
    (crust,) = QgsVectorLayer(f"{survey}|layername=decay").getFeatures()
    spots.startEditing()
    for spot in spots.getFeatures():
        answer = "Crust" if crust.geometry().contains(spot.geometry()) else "sound"
        spots.changeAttributeValue(spot.id(), spots.fields().indexOf("answer"), answer)


def test_typed_answers_count_saved_or_not(survey):
    results, spots = run_as_dialog(survey, SPOTS=40)
    assert (results["STATE"], results["UNANSWERED"], spots.featureCount()) == ("unfinished", 40, 40)
    type_true_answers(survey, spots)
    with pytest.raises(QgsProcessingException, match="unsaved edits"):
        headless.run("spotcheck", INPUT=survey, REDRAW=True)
    results = headless.run("spotcheck", INPUT=spots, OUTPUT="TEMPORARY_OUTPUT")
    crust = next(results["OUTPUT"].getFeatures())
    assert (results["STATE"], crust["class"]) == ("done", "crust")
    assert crust["area_m2"] == pytest.approx(6000 * PIXEL_M**2)
    assert crust["low_m2"] < crust["area_m2"] < crust["high_m2"]

    assert spots.commitChanges()
    assert api.spot_check(survey).check.decayed.high_m2 == pytest.approx(crust["high_m2"])
    results, spots = run_as_dialog(survey, SPOTS=70, REDRAW=True)
    assert (results["UNANSWERED"], len(list(spots.getFeatures()))) == (30, 70)


def test_the_layer_opens_with_its_list_of_answers_in_any_project(survey):
    headless.run("spotcheck", INPUT=survey)
    spots = QgsVectorLayer(f"{survey}|layername=spots")
    setup = spots.editorWidgetSetup(spots.fields().indexOf("answer"))
    offered = [label for entry in setup.config()["map"] for label in entry]
    assert offered[1:] == ["crust", "sound", "other decay", "not wall", "cannot tell"]
    assert spots.labelsEnabled()


def test_a_stale_check_warns_and_gives_no_figure(survey, tmp_path):
    _, spots = run_as_dialog(survey, SPOTS=30)
    type_true_answers(survey, spots)
    assert spots.commitChanges()
    with editing(survey) as editor:
        editor.draw_patch("crust", 300, 200, 320, 220)
    log = Log()
    results = headless.run("spotcheck", log, INPUT=survey, OUTPUT=tmp_path / "check.csv")
    assert results["STATE"] == "stale"
    assert any("is stale" in warning for warning in log.warnings)
    assert (tmp_path / "check.csv").read_text().splitlines()[1].rstrip(",") == "stale"
