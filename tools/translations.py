"""Keep the catalogues i18n/<language>.po in step with the texts in the source.

    python3 tools/translations.py                     all four languages; this is `make messages`
    python3 tools/translations.py de                  one
    python3 tools/translations.py de answers.txt ...  one, after taking in these translations

Each catalogue is written anew, without the texts that the source no longer has. What is missing or
faulty is listed in build/messages/<language>.txt, one text a line:

    3f2a9c1 “{name}” is empty.

A file of answers looks the same, with the translation after the key. A line break within a text
is written \\n, and lines that begin with # are comments. It needs only Python.
"""

from __future__ import annotations

import argparse
import ast
import difflib
import hashlib
import json
import re
import string
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

import checkout

checkout.import_checkout()

from decaymap.core.base.catalogues import CATALOGUES, parse_catalogue  # noqa: E402
from decaymap.core.base.languages import CONVENTIONS  # noqa: E402

CODES = [each.code for each in CONVENTIONS.values() if each.code != "en"]
SHEETS = checkout.ROOT / "build" / "messages"
NOT_SHIPPED = ("tests", "tools", "build", "dist")
TEXT_COUNTS = {"tr": 1, "translatable": 1, "tr_plural": 2}  # how many first arguments are texts
KEY_LENGTH = 7  # hexadecimal digits: two of 2,000 texts share a key in under 1% of projects
MARKUP = re.compile(r"</?[a-z][^<>]*>|&[a-z]+;|\*\.\w+|;;|\n")  # tags, file patterns, paragraphs
QUOTED_LABEL = re.compile(r"“([A-Z][^”{]+)”")


@cache
def sources() -> dict[str, ast.Module]:
    """Each module that is shipped, by its path."""
    modules = {}
    for path in sorted(checkout.ROOT.rglob("*.py")):
        relative = path.relative_to(checkout.ROOT)
        if relative.parts[0] not in NOT_SHIPPED and not relative.parts[0].startswith("."):
            modules[relative.as_posix()] = ast.parse(path.read_bytes())
    return modules


def texts_in(module: ast.Module) -> Iterator[str]:
    """The literals that it passes to `tr` and its kin, from the top down."""
    calls = [node for node in ast.walk(module) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
        count = TEXT_COUNTS.get(getattr(call.func, "id", ""), 0)
        for argument in call.args[:count]:
            if isinstance(argument, ast.Constant) and argument.value:
                yield argument.value


@cache
def extract() -> dict[str, list[str]]:
    """Every text, with the files that use it."""
    files: dict[str, list[str]] = {}
    for path, module in sources().items():
        for text in dict.fromkeys(texts_in(module)):
            files.setdefault(text, []).append(path)
    return files


@cache
def parameter_ids() -> set[str]:
    """The names in capitals that scripts know parameters by. A message may name them."""
    ids = set()
    for path, module in sources().items():
        for node in ast.walk(module):
            if path.startswith("algorithms/") and isinstance(node, ast.Constant):
                ids.update(re.findall(r"\A[A-Z_]{3,}\Z", str(node.value)))
            elif path.startswith("core/settings/") and isinstance(node, ast.AnnAssign):
                ids.add(ast.unparse(node.target).upper())
    return ids


def placeholders(text: str) -> set[str]:
    """Each as it is written, with its format."""
    found = set()
    for _, name, spec, conversion in string.Formatter().parse(text):
        if name is not None:
            suffix = (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "")
            found.add(f"{{{name}{suffix}}}")
    return found


def fault_of(english: str, catalogue: Mapping[str, str]) -> str:
    """What is wrong with a text's translation; empty if nothing is."""
    translated = catalogue.get(english)
    if translated is None:
        return "missing"
    try:
        if placeholders(translated) != placeholders(english):
            return "the placeholders must be: " + " ".join(sorted(placeholders(english)))
    except ValueError:
        return "a brace has no partner"
    if sorted(MARKUP.findall(translated)) != sorted(MARKUP.findall(english)):
        return f"the markup and the line breaks must be: {MARKUP.findall(english)}"
    for word in re.findall(r"\b[A-Z_]{3,}\b", english):
        if word in parameter_ids() and word not in translated:
            return f"{word} is an id, and must stay"
    for label in QUOTED_LABEL.findall(english):
        if catalogue.get(label, "") not in translated:
            return f"it must quote the label as that is translated: {catalogue[label]}"
    return ""


def faults(catalogue: Mapping[str, str]) -> dict[str, str]:
    """By English text, what is missing, faulty, or stale because the source no longer has it."""
    found = {english: fault_of(english, catalogue) for english in extract()}
    found.update({english: "stale" for english in catalogue if english not in extract()})
    return {english: fault for english, fault in found.items() if fault}


def key_of(english: str) -> str:
    """A short name for a text, which changes with it."""
    return hashlib.sha256(english.encode()).hexdigest()[:KEY_LENGTH]


def read_catalogue(code: str) -> dict[str, str]:
    """As it is on disk."""
    return parse_catalogue((CATALOGUES / f"{code}.po").read_text(encoding="utf-8"))


def catalogue_text(code: str, catalogue: Mapping[str, str]) -> str:
    """A catalogue with every text of the source, in gettext's format."""
    entries = [
        "# Written by a language model. No native speaker has reviewed it.\n"
        'msgid ""\nmsgstr ""\n"Project-Id-Version: decaymap\\n"\n'
        f'"Language: {code}\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
    ]
    for english, files in extract().items():
        original = json.dumps(english, ensure_ascii=False)
        translated = json.dumps(catalogue.get(english, ""), ensure_ascii=False)
        entries.append(f"#: {' '.join(files)}\nmsgid {original}\nmsgstr {translated}\n")
    return "\n".join(entries)


def sheet_text(catalogue: Mapping[str, str]) -> str:
    """The texts to translate, file by file. One that was reworded has its old translation."""
    stale = [english for english in catalogue if english not in extract()]
    lines = []
    last_file = ""
    for english, files in extract().items():
        fault = fault_of(english, catalogue)
        if not fault:
            continue
        if files[0] != last_file:
            last_file = files[0]
            lines.append(f"# {last_file}")
        if english in catalogue:
            lines += [f"# FAULT: {fault}", f"# now: {catalogue[english]}"]
        else:
            alike = difflib.get_close_matches(english, stale, 1, cutoff=0.75)
            lines += [f"# before it was reworded: {catalogue[earlier]}" for earlier in alike]
        lines.append(f"{key_of(english)} {english}")
    return "".join(line.replace("\n", "\\n") + "\n" for line in lines)


def parse_answers(text: str) -> dict[str, str]:
    """The translations in a file of answers, by their English texts."""
    english_by_key = {key_of(english): english for english in extract()}
    answers = {}
    for line in text.splitlines():
        key, _, translated = line.strip().partition(" ")
        if key in english_by_key:
            answers[english_by_key[key]] = translated.strip().replace("\\n", "\n")
        elif key and not key.startswith("#"):
            print(f"No text has this key: {line}", file=sys.stderr)
    return answers


def update(code: str, answer_files: list[Path]) -> None:
    """Rewrite one catalogue and its list of what is left to do."""
    catalogue = read_catalogue(code)
    for path in answer_files:
        catalogue.update(parse_answers(path.read_text(encoding="utf-8-sig")))
    catalogue = {english: translated for english, translated in catalogue.items() if translated}
    (CATALOGUES / f"{code}.po").write_bytes(catalogue_text(code, catalogue).encode())
    SHEETS.mkdir(parents=True, exist_ok=True)
    sheet = SHEETS / f"{code}.txt"
    sheet.write_bytes(sheet_text(catalogue).encode())

    found = list(faults(catalogue).values())
    missing = found.count("missing")
    stale = found.count("stale")
    faulty = len(found) - missing - stale
    print(
        f"{code}: {len(extract())} texts, {missing} missing, {faulty} faulty, "
        f"{stale} stale and removed. To do: {sheet.relative_to(checkout.ROOT)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("language", nargs="?", choices=CODES)
    parser.add_argument("answers", nargs="*", type=Path)
    arguments = parser.parse_args()
    for code in [arguments.language] if arguments.language else CODES:
        update(code, arguments.answers)


if __name__ == "__main__":
    main()
