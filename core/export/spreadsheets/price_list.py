"""A price list to fill in, with a row for each class of the surveys."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...base.errors import DecayMapError, UnwritableFile
from ...base.languages import conventions
from ...base.messages import tr
from ...base.staging import writing_to
from ...base.tables import FORMULA_START
from ...legend.words import name_key
from ...measure.bands import describe_severities
from ...measure.bill import Bill
from ...measure.headings import Kind
from ...measure.rate_table import RateTable, read_csv
from .cells import HEADING, TEXT_FORMAT, TO_FILL_IN, WORDS, Cell, Look, Sheet, sheet_name
from .xlsx import is_untouched_workbook, write_workbook

# These are read again, so they do not go through `tr`: each is one that `read_heading` knows.
HEADINGS = {
    "en": "Class;Treatment;Severity;Size;Unit;Price;Currency;Category;Code",
    "it": "Classe;Intervento;Gravità;Dimensione;Unità;Prezzo;Valuta;Categoria;Codice",
    "fr": "Classe;Traitement;Gravité;Taille;Unité;Prix;Devise;Catégorie;Code",
    "de": "Klasse;Maßnahme;Schweregrad;Größe;Einheit;Preis;Währung;Kategorie;Pos.",
    "es": "Clase;Tratamiento;Gravedad;Tamaño;Unidad;Precio;Moneda;Categoría;Código",
}
UNITS = {
    "en": "m²;m;patch;stone",
    "it": "m²;m;cad;concio",
    "fr": "m²;m;pièce;pierre",
    "de": "m²;m;Stück;Stein",
    "es": "m²;m;unidad;sillar",
}
WIDTHS = (24, 40, 13, 18, 10, 12, 10, 11, 12)
UNIT_COLUMN = 4
PRICE_COLUMN = 5
SPARE_ROWS = 20  # made ready for further treatments


def write_price_list(bill: Bill, path: Path) -> None:
    """Write the bill's classes and treatments without their rates, as .xlsx or else as CSV."""
    rows = [HEADINGS[conventions().code].split(";"), *_rows(bill)]
    if path.suffix.lower() == ".xlsx":
        write_workbook([_list_sheet(rows), _help_sheet()], path)
        return
    separator = ";" if conventions().decimal_sign == "," else ","
    kept_as_text = [
        [f"'{cell}" if FORMULA_START.match(cell) else cell for cell in row] for row in rows
    ]
    with writing_to(path), path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(kept_as_text)


def require_no_work_in(path: Path) -> None:
    """Raise if the file is a workbook that someone has saved, or a list with prices in it."""
    if not path.is_file() or not path.stat().st_size or is_untouched_workbook(path):
        return
    if path.suffix.lower() == ".csv":
        with suppress(DecayMapError):
            if not _is_filled_in(RateTable.find(read_csv(path), path.name)):
                return
    raise UnwritableFile(
        tr(
            "“{name}” has been worked on, which saving there would erase: choose another file.",
            name=path.name,
        )
    )


def _is_filled_in(table: RateTable | None) -> bool:
    if table is None:
        return False
    kinds = (Kind.PRICE, Kind.CATEGORY, Kind.TREATMENT)
    return any(table.cell(row, kind) for _, row in table.body() for kind in kinds)


def _rows(bill: Bill) -> list[tuple[str, ...]]:
    own_units = dict(zip(("m2", "m", "patch", "stone"), UNITS[conventions().code].split(";")))
    rows = []
    for elevation in bill.elevations:
        for item in elevation.wall.items:
            treatment = item.treatment
            rows.append(
                (
                    item.entry.name,
                    treatment.name,
                    describe_severities(treatment.severities) if treatment.severities else "",
                    treatment.size.describe() if treatment.size else "",
                    own_units.get(treatment.unit.id, treatment.unit.id),
                    "",
                    bill.currency,
                    "",
                    treatment.code,
                )
            )
    return _each_once(rows)


def _each_once(rows: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Walls may spell a class in two ways, or measure it in two units. The first counts."""
    distinct: dict[tuple[str, ...], tuple[str, ...]] = {}
    for row in rows:
        distinct.setdefault((name_key(row[0]), *row[1:UNIT_COLUMN]), row)
    return list(distinct.values())


def _list_sheet(rows: Sequence[Sequence[str]]) -> Sheet:
    looks = [Look(TEXT_FORMAT, wraps=True)] * len(WIDTHS)
    looks[PRICE_COLUMN] = Look("#,##0.00", fill=TO_FILL_IN)
    headings, *body = rows
    body += [[""] * len(WIDTHS)] * SPARE_ROWS
    cells = [[Cell(text, HEADING) for text in headings]]
    cells += [[Cell(text, look) for text, look in zip(row, looks)] for row in body]
    units = UNITS[conventions().code].split(";")
    return Sheet(sheet_name(tr("Unit prices")), WIDTHS, cells, 1, {UNIT_COLUMN: units})


def _help_sheet() -> Sheet:
    """On a sheet of its own, since a remark beside the prices could be taken for their unit."""
    hints = [
        tr("Give every class a price, with 0 if that is meant. Add a row for each treatment."),
        tr(
            "To price by severity or size, repeat the treatment with a band in each row, such as "
            "“4-5”, “< 10 cm²” or, for cracks, “1-5 mm”. A row without a band takes the rest."
        ),
        tr("The category, from 0 to 5, is only needed for the damage indices."),
    ]
    return Sheet(
        sheet_name(tr("How to fill it in")), [110], [[Cell(hint, WORDS)] for hint in hints]
    )
