"""Each language's numbers, dates and class names, and that no stored thing depends on them."""

import sqlite3
import threading
from contextlib import closing
from datetime import date

import pytest
import translations
from rasters import example_shapes, rectangle, save_raster, wall
from surveys import feature

from decaymap.core import api
from decaymap.core.base import messages
from decaymap.core.base.catalogues import parse_catalogue
from decaymap.core.base.languages import (
    CONVENTIONS,
    Language,
    format_date,
    format_number,
    in_language,
    use_language,
)
from decaymap.core.base.messages import tr, tr_plural
from decaymap.core.legend.vocabulary import (
    VOCABULARY_IDS,
    is_translation,
    names_by_label,
    term_id,
    translate_name,
    vocabulary_terms,
)
from decaymap.core.maps.classmap import ClassMap


@pytest.fixture(autouse=True)
def _english_afterwards():
    yield
    use_language("en")


@pytest.mark.parametrize(
    ("locale", "number", "share", "day"),
    [
        ("en_GB", "1,234,567.89", "12.5%", "2026-05-03"),
        ("it", "1.234.567,89", "12,5%", "03/05/2026"),
        ("fr_CA", "1\u00a0234\u00a0567,89", "12,5\u00a0%", "03/05/2026"),
        ("de-AT", "1.234.567,89", "12,5\u00a0%", "03.05.2026"),
        ("es", "1.234.567,89", "12,5\u00a0%", "03/05/2026"),
        ("ja", "1,234,567.89", "12.5%", "2026-05-03"),
        ("", "1,234,567.89", "12.5%", "2026-05-03"),
    ],
)
def test_numbers_and_dates(locale, number, share, day):
    use_language(locale)
    assert format_number(1234567.891, 2) == number
    assert format_number(12.5, 1, "%") == share
    assert format_date(date(2026, 5, 3)) == day
    filled = tr("{a:,.2f} {b:.1%} {name}", a=1234567.891, b=0.125, name="1.5,{x}.tif")
    assert filled == f"{number} {share} 1.5,{{x}}.tif"


def test_only_french_takes_nought_as_singular():
    for language in CONVENTIONS:
        with in_language(language):
            forms = [tr_plural("{count} x", "{count} xs", count) for count in (0, 1, 2)]
        assert forms == ["0 x" if language is Language.FRENCH else "0 xs", "1 x", "2 xs"]


def test_documents_on_two_threads_disturb_neither_each_other_nor_the_interface():
    both_inside = threading.Barrier(3)
    written = {}

    def word(language):
        with in_language(language):
            both_inside.wait(30)
            written[language.name] = format_number(1234.5, 1)
            both_inside.wait(30)

    use_language("it")
    threads = [
        threading.Thread(target=word, args=[language])
        for language in (Language.ENGLISH, Language.FRENCH)
    ]
    for thread in threads:
        thread.start()
    word(Language.INTERFACE)
    for thread in threads:
        thread.join()
    assert written == {"ENGLISH": "1,234.5", "FRENCH": "1\u00a0234,5", "INTERFACE": "1.234,5"}


def test_a_users_own_language_is_kept_unless_the_document_has_another():
    names = ["crosta nera", "Black crust", "ivy", "crust 2"]
    use_language("fr")
    assert [translate_name(name) for name in names] == [names[0], "Croûte noire", *names[2:]]
    assert [translate_name(name) for name in ("erosion", "Fissures")] == ["érosion", "Fissures"]
    with in_language(Language.ENGLISH):
        assert [translate_name(name) for name in names] == ["black crust", *names[1:]]
    assert names_by_label(["moss", "crack", "fissure"]) == {
        "mousse": "moss",
        "crack": "crack",
        "fissure": "fissure",
    }


@pytest.mark.parametrize("language", CONVENTIONS)
def test_every_vocabulary_stays_whole_in_translation(language):
    for vocabulary in VOCABULARY_IDS:
        names = vocabulary_terms(vocabulary)
        with in_language(language):
            labels = [translate_name(name) for name in names]
        assert list(map(term_id, labels)) == list(map(term_id, names))
        assert all(
            label == name or is_translation(label, name) for label, name in zip(labels, names)
        )


def stored_by_a_survey(folder):
    folder.mkdir()
    photo = save_raster(folder / "wall.tif", wall())
    mapped = api.classify(photo, example_shapes(), folder / "map.tif", polygons=True)
    found = api.detect_moss(photo, folder / "moss.tif", polygons=True)
    zones = [
        feature(rectangle(0, 0, 99, 99), name="A"),
        feature(rectangle(99, 0, 200, 99), name=""),
    ]
    corrections = [feature(rectangle(9, 9, 30, 30), **{"class": "crust"})]
    survey = folder / "wall.gpkg"
    maps = [folder / "map.tif", folder / "moss.tif"]
    api.survey(maps, survey, zones=zones, zone_field="name", corrections=corrections)
    (folder / "rates.csv").write_text("class,price,unit\nlacuna,1,patch\nmoss,2,m2\ncrust,3,m2\n")
    quantities = api.quantities(survey)
    tables = [mapped.statistics, mapped.polygons, found.statistics, found.polygons]
    tables += [
        quantities.by_class,
        quantities.by_zone,
        api.bill(survey, folder / "rates.csv").table(),
    ]
    with ClassMap.open(folder / "moss.tif") as class_map:
        legend = class_map.legend.to_json()
    with closing(sqlite3.connect(survey)) as database:
        dump = list(database.iterdump())
    return [table.records() for table in tables], legend, dump


def test_no_table_or_file_holds_a_word_of_the_language(tmp_path, monkeypatch):
    class Marking:
        def get(self, text, _default):
            return f"§{text}"

    english_tables, english_legend, _ = stored_by_a_survey(tmp_path / "english")
    use_language("de")
    monkeypatch.setattr(messages, "catalogue", lambda _code: Marking())
    tables, legend, dump = stored_by_a_survey(tmp_path / "german")
    assert (tables, legend) == (english_tables, english_legend)
    assert [row for row in dump if "§" in row or "Moos" in row] == []


def test_a_catalogue_gives_back_what_was_written_to_it():
    first, second, *_ = translations.extract()
    catalogue = {first: 'Zeile "eins"\nund \\ zwei\u00a0€', second: "msgid"}
    written = translations.catalogue_text("de", {**catalogue, "No longer in the source.": "Weg."})
    assert parse_catalogue(written) == catalogue


def test_a_sheet_can_be_answered_in_its_own_form():
    answers = translations.parse_answers(translations.sheet_text({}))
    assert answers == {english: english for english in translations.extract()}
    assert translations.faults({**answers, "Gone.": "Weg."}) == {"Gone.": "stale"}


@pytest.mark.parametrize(
    ("english", "translated", "fault"),
    [
        ("{name} has {area:.2f}.", "{area:.2f} hat {name}.", ""),
        ("{name} has {area:.2f}.", "{name} hat {area}.", "placeholders"),
        ("{name} is empty.", "{Name} ist leer.", "placeholders"),
        ("{name} is empty.", "{name ist leer.", "brace"),
        ("<b>Stop</b>", "<b>Halt<b>", "markup"),
        ("One.\nTwo.", "Eins. Zwei.", "markup"),
        ("PDF files (*.pdf)", "PDF-Dateien (*.PDF)", "markup"),
        ("Set UNITS.", "EINHEITEN setzen.", "is an id"),
        ("Set “Map units”.", "„Einheiten“ setzen.", "quote the label"),
        ("Set “Map units”.", "„Karteneinheiten“ setzen.", ""),
    ],
)
def test_faulty_translations_are_found(english, translated, fault):
    found = translations.fault_of(english, {english: translated, "Map units": "Karteneinheiten"})
    assert fault in found
    assert bool(found) == bool(fault)
