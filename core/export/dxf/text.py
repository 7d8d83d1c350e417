"""Text that every reader decodes alike.

From AutoCAD 2007 on a DXF is UTF-8, but GDAL still reads it by its code page. So we write the
version before, in a code page that holds the drawing's texts, which all readers honour.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

# By Python's name, in the order of preference. GDAL takes ANSI_1252 for ISO 8859-1, which lacks
# such as œ, ’ and €. ANSI_1254 has these, and all other letters of our five languages.
CODE_PAGES = {
    "latin-1": "ANSI_1252",
    **{f"cp{number}": f"ANSI_{number}" for number in (1254, 1250, 1257, 1251, 1253, 1255, 1256)},
}
FORBIDDEN_IN_LAYER_NAMES = re.compile(r'[<>/\\":;?*|,=`^%\x00-\x1f\x7f-\x9f]')
LONGEST_TEXT = 200  # bytes. AutoCAD allows 255, which leaves room to tell equal names apart
# What would begin a code within a text: "%%d" is a degree sign, "\P" a new line and "^I" a tab.
LIKE_A_CODE = re.compile(r"%(?=%)|\\(?=[A-Za-z~{}\\])|\^")


def choose_encoding(texts: Iterable[str]) -> str:
    """The first of `CODE_PAGES` that holds as many of the texts' letters as any.

    >>> choose_encoding(["croûte"]), choose_encoding(["œil"]), choose_encoding(["ρωγμή"])
    ('latin-1', 'cp1254', 'cp1253')
    """
    letters = "".join(set(unicodedata.normalize("NFC", " ".join(texts))))
    return max(CODE_PAGES, key=lambda encoding: len(letters.encode(encoding, "ignore")))


def storable(text: str, encoding: str) -> str:
    """The text with CAD's own escape for each letter that the code page lacks, cut to fit.

    >>> print(storable("é 苔", "latin-1"))
    é \\U+82D4
    """
    stored = ""
    for letter in text:
        if not letter.encode(encoding, "ignore"):
            letter = f"\\U+{ord(letter):04X}" if ord(letter) <= 0xFFFF else "_"
        if len(stored) + len(letter) > LONGEST_TEXT:
            break
        stored += letter
    return stored


def layer_name(text: str, encoding: str) -> str:
    """A name that AutoCAD accepts."""
    allowed = FORBIDDEN_IN_LAYER_NAMES.sub("_", unicodedata.normalize("NFC", text))
    return storable(allowed, encoding).strip() or "_"


def plain_line(text: str, encoding: str) -> str:
    """The user's text as one line, with a space after any sign that would begin a code."""
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())
    line = LIKE_A_CODE.sub(lambda sign: f"{sign[0]} ", unicodedata.normalize("NFC", line))
    return storable(line, encoding)
