"""The bill's spreadsheet and the price list to fill in, read from their XML."""

import re
import shutil
import subprocess
import zipfile
from decimal import Decimal
from xml.etree import ElementTree

import pytest
from surveys import painted

from decaymap.core import api
from decaymap.core.base.errors import DecayMapError
from decaymap.core.base.languages import CONVENTIONS, Language
from decaymap.core.export.spreadsheets.price_list import HEADINGS, UNITS
from decaymap.core.measure.headings import read_heading
from decaymap.core.measure.units import parse_unit, price_words

ODD = '=HYPERLINK("x") <b>&_x0041_'
# 0.5 m² at 2.01 is 1.005, which a float rounds down.
PRICES = f"class;treatment;price;unit\ncrust;{ODD};2.01;m2\ncrust;Sampling;7;each\n"


@pytest.fixture
def walls(tmp_path):
    (tmp_path / "prices.csv").write_text(PRICES, encoding="utf-8")
    north = painted(tmp_path / "north.tif", "crust", (0, 0, 500, 250))
    return [north, painted(tmp_path / "+south.tif", "crust", (0, 0, 50, 50), (60, 0, 70, 50))]


def cells(path, sheet=1):
    """By address, each cell's formula and its value: a text, or a Decimal."""
    with zipfile.ZipFile(path) as archive:
        trees = {name: ElementTree.fromstring(archive.read(name)) for name in archive.namelist()}
    found = {}
    for cell in trees[f"xl/worksheets/sheet{sheet}.xml"].findall(".//{*}c"):
        number = cell.findtext("{*}v") if cell.get("t") in (None, "n") else None
        value = Decimal(number) if number else cell.findtext(".//{*}t")
        found[cell.get("r")] = (cell.findtext("{*}f"), value)
    return found


def amounts(path, sheet=1):
    in_column = [cell for address, cell in cells(path, sheet).items() if address[0] == "I"]
    return [value for formula, value in in_column if formula]


def test_money_is_formulas_with_their_results_and_text_stays_text(tmp_path, walls):
    path = tmp_path / "bill.xlsx"
    api.bill(walls, tmp_path / "prices.csv", spreadsheet=path, title=ODD + "\x01")
    expected = ["1.01", "7", "8.01", "0.02", "14", "14.02", "22.03"]
    assert amounts(path) == list(map(Decimal, expected))
    assert amounts(path, 2) == list(map(Decimal, ["1.03", "21", "22.03"]))
    sheet = cells(path)
    assert sheet["C5"] == (None, ODD.replace("_x", "_x005F_x"))
    assert sheet["H5"] == sheet["H10"] == ("'Unit prices'!$H$4", Decimal("2.01"))
    assert sheet["I5"][0] == "ROUND(F5*H5,2)"


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_follows_a_changed_rate(tmp_path, walls):
    api.bill(walls, tmp_path / "prices.csv", spreadsheet=tmp_path / "bill.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "bill.xlsx") as original,
        zipfile.ZipFile(tmp_path / "changed.xlsx", "w") as changed,
    ):
        for name in original.namelist():
            content = original.read(name).decode().replace('"><v>7.0</v>', '"><v>9</v>')
            changed.writestr(name, re.sub("</f><v>[^<]*</v>", "</f>", content))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out"]
    subprocess.run([*command, "changed.xlsx"], cwd=tmp_path, check=True, capture_output=True)
    expected = ["1.01", "9", "10.01", "0.02", "18", "18.02", "28.03"]
    assert amounts(tmp_path / "out" / "changed.xlsx") == list(map(Decimal, expected))
    assert amounts(tmp_path / "out" / "changed.xlsx", 2)[-1] == Decimal("28.03")


@pytest.mark.parametrize("language", CONVENTIONS)
def test_a_price_list_that_is_filled_in_prices_the_bill(tmp_path, walls, language):
    path = tmp_path / "list.csv"
    assert api.bill(walls, price_list=path, currency="CHF", language=language).total is None
    separator = "," if language is Language.ENGLISH else ";"
    blank = path.read_text(encoding="utf-8")
    path.write_text(blank.replace(f"m²{separator}", f"m²{separator}100"), encoding="utf-8")
    bill = api.bill(walls, path)
    assert (bill.total, bill.currency) == (Decimal("51.20"), "CHF")

    code = CONVENTIONS[language].code
    kinds = [read_heading(text).kind.value for text in HEADINGS[code].split(";")]
    assert kinds == HEADINGS["en"].lower().split(";")
    units = [parse_unit(price_words(text)).id for text in UNITS[code].split(";")]
    assert units == ["m2", "m", "patch", "stone"]


def test_what_someone_has_worked_on_is_not_overwritten(tmp_path, walls):
    path = tmp_path / "bill.xlsx"
    api.bill(walls, spreadsheet=path)
    api.bill(walls, spreadsheet=path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = b""  # as any program leaves it that saves the workbook
    with pytest.raises(DecayMapError, match="has been worked on"):
        api.bill(walls, spreadsheet=path)
    with pytest.raises(DecayMapError, match="has been worked on"):
        api.bill(walls, price_list=tmp_path / "prices.csv")
    assert (tmp_path / "prices.csv").read_text(encoding="utf-8") == PRICES
