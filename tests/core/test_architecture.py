"""The rules of docs/architecture.md, checked on the source itself."""

import ast
import string

import pytest
from checkout import ROOT

# Each may import only from those after it.
ORDER = [
    "gui",
    "algorithms",
    "installation",
    "qgis_io",
    "core/api",
    "core/workflows",
    "core/export",
    "core/measure",
    "core/survey",
    "core/sample",
    "core/assist",
    "core/detect",
    "core/classify",
    "core/prepare",
    "core/features",
    "core/maps",
    "core/legend",
    "core/raster",
    "core/regions",
    "core/settings",
    "core/base",
]
SOURCES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_bytes())
    for top in ("gui", "algorithms", "installation", "qgis_io", "core")
    for path in sorted((ROOT / top).rglob("*.py"))
    if path != ROOT / "core" / "__init__.py"
}


def rank(path):
    (folder,) = [folder for folder in ORDER if f"{path}/".startswith(f"{folder}/")]
    return ORDER.index(folder)


def nodes(kind):
    return [
        (path, node)
        for path, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, kind)
    ]


def called_name(node):
    if not isinstance(node, ast.Call):
        return None
    return getattr(node.func, "id", None) or getattr(node.func, "attr", None)


def test_a_folder_imports_only_from_those_after_it():
    upward = []
    for path, node in nodes(ast.ImportFrom):
        if node.level:
            start = path.split("/")[: -node.level]
            target = "/".join([*start, *(node.module or node.names[0].name).split(".")])
            if rank(target) < rank(path):
                upward.append((path, target))
    assert upward == []


def test_the_architecture_page_lists_the_folders_in_that_order():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = [line.split("`")[1].rstrip("/") for line in page.splitlines() if line.startswith("| `")]
    assert [row for row in rows if row in ORDER] == ORDER


def test_core_never_imports_qgis():
    imported = [(path, node.module) for path, node in nodes(ast.ImportFrom) if not node.level]
    imported += [(path, alias.name) for path, node in nodes(ast.Import) for alias in node.names]
    packages = {module.partition(".")[0] for path, module in imported if path.startswith("core")}
    assert not packages & {"qgis", "osgeo", "processing", "multiprocessing"}


def test_no_sentence_reaches_the_user_untranslated():
    speaking = {"info", "warn", "UnusableInput", "UnreadableFile", "UnwritableFile", "Cancelled"}
    untranslated = [
        (path, node.lineno)
        for path, node in nodes(ast.Call)
        if called_name(node) in speaking and node.args and has_words(node.args[0])
    ]
    assert untranslated == []


def has_words(node):
    if isinstance(node, ast.JoinedStr):
        return any(map(has_words, node.values))
    return isinstance(node, ast.Constant) and any(map(str.isalpha, str(node.value)))


def test_every_text_to_translate_is_a_literal_with_all_its_placeholders_filled():
    for path, node in nodes(ast.Call):
        if called_name(node) != "tr":
            continue
        text = node.args[0]
        assert not isinstance(text, (ast.JoinedStr, ast.BinOp)), (path, node.lineno)
        given = {keyword.arg for keyword in node.keywords}
        if isinstance(text, ast.Constant) and None not in given:
            fields = {field for _, field, _, _ in string.Formatter().parse(text.value) if field}
            assert fields == given, (path, node.lineno)


@pytest.mark.parametrize("top", ["gui", "algorithms", "installation", "qgis_io", "core"])
def test_public_functions_and_classes_have_a_docstring(top):
    bare = [
        (path, node.name)
        for path, tree in SOURCES.items()
        for node in tree.body
        if path.startswith(top)
        and isinstance(node, (ast.FunctionDef, ast.ClassDef))
        and not node.name.startswith("_")
        and not ast.get_docstring(node)
        and "Algorithm" not in map(ast.unparse, getattr(node, "bases", ()))  # it has its help
    ]
    assert bare == []
