import ast

import headless
from qgis.core import QgsApplication


def algorithms():
    headless.start()
    return QgsApplication.processingRegistry().providerById("decaymap").algorithms()


def test_every_algorithm_has_an_icon_tags_and_help_for_each_parameter():
    for algorithm in algorithms():
        assert not algorithm.icon().pixmap(16).isNull()
        assert algorithm.tags()
        assert len(algorithm.shortHelpString()) > 100
        assert all(parameter.help() for parameter in algorithm.parameterDefinitions()), algorithm.id()


def test_the_plugin_unloads_and_loads_again():
    _, plugin = headless.start()
    count = len(algorithms())
    plugin.unload()
    assert QgsApplication.processingRegistry().providerById("decaymap") is None
    plugin.initGui()
    assert len(algorithms()) == count


def test_core_never_imports_qgis():
    nodes = [node for path in (headless.ROOT / "core").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    imported = {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert not {name.partition(".")[0] for name in imported} & {"qgis", "osgeo", "processing", "multiprocessing"}
