"""Running each tool of the toolbox once, on the sample façade."""

from pathlib import Path

import headless


def run_every_tool(folder):
    """Returns the ids of the tools that ran."""
    from qgis.core import QgsApplication

    folder = Path(folder)
    ran = set()

    def run(tool, **parameters):
        """Whatever output the tool insists on goes to a temporary file."""
        algorithm = QgsApplication.processingRegistry().algorithmById(f"decaymap:{tool}")
        for output in algorithm.destinationParameterDefinitions():
            if not output.flags() & output.Flag.FlagOptional:
                parameters.setdefault(output.name(), "TEMPORARY_OUTPUT")
        headless.run(tool, **parameters)
        ran.add(tool)

    photo = folder / "sample.tif"
    truth = folder / "truth.tif"
    training = folder / "training.gpkg"
    model = folder / "colour.decaymodel"
    polygons = folder / "decay.gpkg"
    run("requirements")
    run("sample", OUTPUT=photo, TRAINING=training, TRUTH=truth)
    run("classify", INPUT=photo, TRAINING=training, METHOD=4, MODEL=model, POLYGONS=polygons)
    for tool in ("recognize", "classifytexture", "classifydeep", "maplacunae", "surveyfacade"):
        run(tool, INPUT=photo, TRAINING=training)
    for tool in ("traininglayer", "dehaze", "detectcracks", "detectmoss", "segment"):
        run(tool, INPUT=photo)
    run("findstones", INPUT=photo)
    run("scale", INPUT=photo, PIXEL_SIZE=2)
    run("align", INPUT=photo, REFERENCE=photo)
    run("applymodel", INPUT=photo, MODEL=model)
    for tool in ("quantities", "report", "plate"):
        run(tool, INPUT=truth)
    run("accuracy", INPUT=truth, REFERENCE_MAP=truth)
    run("compare", INPUT=truth, LATER=truth)
    run("survey", INPUT=[truth], OUTPUT=folder / "survey.gpkg")
    run("spotcheck", INPUT=folder / "survey.gpkg")
    run("bill", INPUT=[truth])
    run("combine", INPUT=[truth])
    run("dxf", INPUT=polygons)
    return ran
