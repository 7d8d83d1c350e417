"""Every word of a report can be translated, and no figure depends on how it is."""

import re
from html.parser import HTMLParser

import headless
import pytest
from walls import box, make_map, save_layer

from decaymap.core.base import messages
from decaymap.core.legend.legend import OWN_NAMES

# Names that come from the data, and symbols that are the same in every language.
UNTRANSLATED = {
    "lacuna",
    "moss",
    "sound",
    "crack",
    "unclassified",
    "left",
    "map",
    "wall",
    "tif",
    "m",
    "m²",
    "cm",
    "cm²",
}
PLACEHOLDER = re.compile(r"\{[^}]*\}")


class Speechless:
    """A language that has only placeholders, so that most of its texts are one and the same.

    The names of classes are spared: tables tell classes apart by them, in any language.
    """

    def get(self, message, _default):
        if message in OWN_NAMES.values():
            return message
        return "§ " + " ".join(PLACEHOLDER.findall(message))


class Texts(HTMLParser):
    """The texts that a page shows, but for the values of settings, which close it."""

    def __init__(self, path):
        super().__init__()
        self.texts = []
        page = path.read_text(encoding="utf-8")
        self.feed(page[page.index("<body>") : page.rindex("<table")])

    def handle_data(self, data):
        self.texts.append(data)

    def words(self):
        return set(re.findall(r"[^\W\d_]+", " ".join(self.texts)))

    def figures(self):
        return [text for text in self.texts if re.fullmatch(r"[-+\d.%,]+", text)]


def write_reports(folder):
    folder.mkdir()
    make_map(folder, REPORT=folder / "training.html")
    photo = folder / "wall.tif"
    class_map = folder / "map.tif"
    lines = save_layer(folder / "lines.gpkg", [("", "LINESTRING (0.1 0.1, 0.4 0.5)")])
    zones = save_layer(folder / "zones.gpkg", [("left", box(0, 0, 250, 300))])
    inputs = {"INPUT": class_map, "LINES": lines, "ZONES": zones, "ZONE_FIELD": "class"}
    quantities = headless.run("quantities", **inputs, OUTPUT=folder / "q.gpkg")["OUTPUT"]
    headless.run("report", **inputs, QUANTITIES=quantities, OUTPUT=folder / "condition.html")
    headless.run(
        "accuracy",
        INPUT=class_map,
        REFERENCE_MAP=class_map,
        OUTPUT=folder / "accuracy.csv",
        REPORT=folder / "accuracy.html",
    )
    headless.run("dehaze", INPUT=photo, OUTPUT=folder / "clear.tif", REPORT=folder / "haze.html")
    return {path.stem: Texts(path) for path in folder.glob("*.html")}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """The reports by name, in English and in `Speechless`."""
    folder = tmp_path_factory.mktemp("reports")
    english = write_reports(folder / "english")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(messages, "catalogue", lambda _code: Speechless())
        return english, write_reports(folder / "speechless")


@pytest.mark.parametrize("name", ["training", "condition", "accuracy", "haze"])
def test_a_translated_report_has_no_english_and_the_same_figures(reports, name):
    english, translated = reports
    assert len(english[name].words() - UNTRANSLATED) > 10
    assert translated[name].words() <= UNTRANSLATED
    assert translated[name].figures() == english[name].figures()
