"""The translations: gettext's text files, i18n/<language>.po, which are read as they are.

Nothing is compiled, so a checkout, an archive and an installed package all have them.
"""

from __future__ import annotations

import json
import re
from functools import cache
from pathlib import Path

CATALOGUES = Path(__file__).parents[2] / "i18n"

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_ENTRY = re.compile(rf"^msgid ((?:{_QUOTED}\s*)+)msgstr ((?:{_QUOTED}\s*)+)", re.MULTILINE)


def parse_catalogue(text: str) -> dict[str, str]:
    r"""The translations by their English texts. Empty ones, and the header, are left out.

    >>> parse_catalogue('msgid "crack"\nmsgstr ""\n"Ri"\n"ss"\n\nmsgid "moss"\nmsgstr ""\n')
    {'crack': 'Riss'}
    """
    entries = [(_unquote(english), _unquote(own)) for english, own in _ENTRY.findall(text)]
    return {english: own for english, own in entries if english and own}


@cache
def catalogue(code: str) -> dict[str, str]:
    """The translations into a language such as "it". English needs none."""
    if code == "en":
        return {}
    return parse_catalogue((CATALOGUES / f"{code}.po").read_text(encoding="utf-8"))


def _unquote(lines: str) -> str:
    """A text may go on over several lines, each quoted as JSON would quote it."""
    return "".join(json.loads(line) for line in re.findall(_QUOTED, lines))
