"""The trade's terms, each with an id, a role, a look, and its names in five languages.

The terms are in vocabularies.csv. The words that qualify them ("not", "damaged", "red", "dark")
are in qualifiers.csv.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from ..base.languages import conventions, is_language_chosen
from .roles import Role
from .words import LANGUAGES, Glossary, name_key, read_table, split_words

DASH_MM = 1.0
GAP_MM = 0.8

# The columns of vocabularies.csv that are vocabularies, each with the language of its names.
VOCABULARY_LANGUAGES = {"icomos": "en", "uni": "it", "murals": "en"}
VOCABULARY_IDS = tuple(VOCABULARY_LANGUAGES)

# The ids of the rows of qualifiers.csv.
NEGATION = "negation"
HEDGE = "hedge"  # "partly sound" is not sound, and neither is "partly decayed"
DAMAGE = "damage"
SURFACE = "surface"  # colours and finishes: sound, unless another word says more
NEUTRAL = "neutral"
LINK = "link"

# UNI 11182 and the list for wall paintings have no moss: there it is biological colonization.
MOSS_TERMS = {"moss", "biological_colonization"}


@dataclass(frozen=True)
class Hatch:
    """Parallel lines at each angle (degrees anticlockwise from the horizontal), as on paper."""

    angles: tuple[int, ...]
    spacing_mm: float
    dashed: bool = False

    @classmethod
    def parse(cls, text: str) -> Hatch:
        """From a spelling such as "45+135 2.4 dashed"."""
        angles, spacing_mm, *dashed = text.split()
        return cls(tuple(map(int, angles.split("+"))), float(spacing_mm), bool(dashed))


@dataclass(frozen=True)
class Term:
    """One row of vocabularies.csv. The id is a literal that is never shown."""

    id: str
    role: Role
    colour: str
    hatch: Hatch

    @property
    def decay(self) -> bool:
        """Whether its role is decay."""
        return self.role is Role.DECAY


@cache
def _rows() -> list[dict[str, str]]:
    return read_table("vocabularies.csv")


@cache
def _glossary() -> Glossary:
    return Glossary([*_rows(), *read_table("qualifiers.csv")])


@cache
def terms_by_id() -> dict[str, Term]:
    """Every term."""
    return {
        row["id"]: Term(row["id"], Role(row["role"]), row["colour"], Hatch.parse(row["hatch"]))
        for row in _rows()
    }


def vocabulary_terms(vocabulary_id: str) -> list[str]:
    """The names that one of `VOCABULARY_IDS` offers."""
    return [row[vocabulary_id] for row in _rows() if row[vocabulary_id]]


@lru_cache(maxsize=1024)
def phrase_ids(name: str) -> tuple[str | None, ...]:
    """The ids of the terms and qualifiers in a name, with None for each word that is unknown.

    >>> phrase_ids("intonaco rosso non sano")
    ('plaster', 'surface', 'negation', 'sound')
    """
    return tuple(found for found in _glossary().find_all(split_words(name)) if found != LINK)


def find_term(name: str) -> Term | None:
    """The term that the whole name stands for, if any.

    "Risse" and "crack / fessura" are the term crack. "Wide crack", "crack 2" and "crack B" are not:
    they are classes that the user has set apart.
    """
    ids = set(phrase_ids(name))
    if len(ids) != 1:
        return None
    words = split_words(name)
    if any(word.isdigit() for word in words) or len(words[-1]) == 1:
        return None
    return terms_by_id().get(ids.pop() or "")


def term_id(name: str) -> str | None:
    """The id of the term that the whole name stands for, if any."""
    term = find_term(name)
    return term.id if term else None


def usual_term_id(name: str) -> str | None:
    """The id of the term whose usual name this is in any language. A synonym has none."""
    return _usual_names().find(split_words(name))


def translate_name(name: str) -> str:
    """A class's name in the language that is spoken, if it is the usual name of a term.

    Any other name stays as the user wrote it, and so does a synonym: "ivy" says more than the
    term plant. Unless a document has a language of its own, only English names are translated,
    for it is in English that the vocabularies store theirs.

    >>> from ..base.languages import Language, in_language
    >>> with in_language(Language.GERMAN):
    ...     [translate_name(name) for name in ("crosta nera", "cracks", "ivy", "crust 2")]
    ['schwarze Kruste', 'Riss', 'ivy', 'crust 2']
    """
    code = conventions().code
    sources = LANGUAGES if is_language_chosen() else ("en",)
    words = split_words(name)
    found = _usual_names().find(words, sources)
    if found is None:
        return name
    row = next(row for row in _rows() if row["id"] == found)
    is_in_language = _glossary().find(words, [code]) == found
    if is_in_language and name != _usual_name(row, "en"):  # "erosion" is "érosion" in French
        return name
    translated = _usual_name(row, code)
    return translated[0].upper() + translated[1:] if name[0].isupper() else translated


def is_translation(label: str, name: str) -> bool:
    """Whether `translate_name` could have made this label of that name, in any language."""
    found = usual_term_id(name)
    rows = [row for row in _rows() if row["id"] == found]
    usual = [_usual_name(row, language) for row in rows for language in LANGUAGES]
    return name_key(label) in map(name_key, usual)


def names_by_label(names: Sequence[str]) -> dict[str, str]:
    """For a list to choose from: each name under its translation, unless another has that too."""
    labels = [translate_name(name) for name in names]
    return {label if labels.count(label) == 1 else name: name for label, name in zip(labels, names)}


def _usual_name(row: dict[str, str], language: str) -> str:
    return row[language].partition(";")[0]


@cache
def _usual_names() -> Glossary:
    """Of each term, its first name in each language, and those that the vocabularies offer."""
    rows = []
    for row in _rows():
        names = {language: _usual_name(row, language) for language in LANGUAGES}
        for vocabulary_id, language in VOCABULARY_LANGUAGES.items():
            if row[vocabulary_id]:
                names[language] += ";" + row[vocabulary_id]
        rows.append({"id": row["id"], **names})
    return Glossary(rows)


def closest_names(name: str, candidates: Sequence[str], broadly: bool = True) -> list[str]:
    """The candidates that mean what `name` means. More than one leaves the choice open.

    The same spelling goes first, then the same words, then the same term in any language.
    Last, and only `broadly`, moss and biological colonization stand in for each other.

    >>> closest_names("moss", ["crosta", "muschi", "colonizzazione biologica"])
    ['muschi']
    >>> closest_names("moss", ["crosta", "colonizzazione biologica"])
    ['colonizzazione biologica']
    """
    for key in (name_key, split_words, term_id):
        wanted = key(name)
        alike = [candidate for candidate in candidates if wanted and key(candidate) == wanted]
        if alike:
            return alike
    if broadly and term_id(name) in MOSS_TERMS:
        return [candidate for candidate in candidates if term_id(candidate) in MOSS_TERMS]
    return []
