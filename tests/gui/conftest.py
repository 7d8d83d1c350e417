"""Fixtures for the panel: a window with a real map canvas, and a small wall of known decay."""

import shutil
import sys

import pytest
from desk import Desk
from painted_wall import paint_first_examples, save_wall
from qgis.core import QgsApplication

from decaymap.gui.lanes import LOG_TAB


def faultless_desk():
    """An exception in a slot or on a lane would otherwise only be logged."""
    faults = []

    def note(message, tab, _level):
        if tab == LOG_TAB:
            faults.append(message)

    desk = Desk()
    QgsApplication.messageLog().messageReceived.connect(note)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "excepthook", lambda *error: faults.append(error))
        yield desk
        desk.close()
    QgsApplication.messageLog().messageReceived.disconnect(note)
    assert faults == []


desk = pytest.fixture(faultless_desk, name="desk")


@pytest.fixture
def photo(tmp_path):
    return save_wall(tmp_path / "wall.tif")


@pytest.fixture(scope="session")
def mapped_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mapped")
    for desk in faultless_desk():
        desk.open(save_wall(folder / "wall.tif"), cracks=False, moss=False, network=False)
        paint_first_examples(desk)
        desk.press(desk.page.map_button)
        desk.settle()
    return folder


@pytest.fixture
def mapped(mapped_folder, desk, tmp_path):
    """The desk on the page Correct, with a fresh copy of the wall and its lacunae mapped."""
    shutil.copytree(mapped_folder, tmp_path, dirs_exist_ok=True)
    desk.open(tmp_path / "wall.tif")
    return desk
