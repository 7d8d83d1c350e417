"""The syntax of DXF: a file is a list of tags, each a group code and a value on two lines.

The codes named here mean the same everywhere. What the others mean depends on the kind of record,
and is noted where they are written.
"""

from __future__ import annotations

from collections.abc import Mapping

KIND = 0  # begins a record
NAME = 2
HANDLE = 5  # a record's id, in hexadecimal
LAYER = 8
VARIABLE = 9
X = 10
Y = 20
Z = 30
FLAGS = 70
SUBCLASS = 100
OWNER = 330  # a handle

# The handles of the records that others point to. All other records are numbered as they come.
NO_OWNER = "0"
TABLES = {  # as AutoCAD numbers them, which LibreDWG relies on
    "BLOCK_RECORD": "1",
    "LAYER": "2",
    "STYLE": "3",
    "LTYPE": "5",
    "VIEW": "6",
    "UCS": "7",
    "VPORT": "8",
    "APPID": "9",
    "DIMSTYLE": "A",
}
MODEL_SPACE = "1F"
PAPER_SPACE = "1B"
ROOT_DICTIONARY = "C"
GROUP_DICTIONARY = "D"
PLOT_STYLE_DICTIONARY = "E"
PLOT_STYLE = "F"
IMAGE = "10"
IMAGE_DICTIONARY = "11"
IMAGE_DEFINITION = "12"
IMAGE_REACTOR = "13"
FIRST_FREE_HANDLE = 0x20
# The header must name a handle above all that are used, before their number is known.
HANDLE_LIMIT = "FFFFFFFF"


def tags(*pairs: tuple[int, object]) -> str:
    """The text of pairs of group code and value.

    >>> tags((KIND, "SECTION"), (NAME, "HEADER")).splitlines()
    ['0', 'SECTION', '2', 'HEADER']
    """
    return "".join([f"{code}\n{value}\n" for code, value in pairs])


def entity_tags(
    kind: str, subclass: str, handle: str, layer: str, owner: str = MODEL_SPACE, pen: str = ""
) -> str:
    """The text with which every entity, which is anything that is drawn, begins.

    Without the tags of a `pen`, it looks as its layer says.
    """
    head = tags((KIND, kind), (HANDLE, handle), (OWNER, owner), (SUBCLASS, "AcDbEntity"))
    return head + tags((LAYER, layer)) + pen + tags((SUBCLASS, subclass))


def dictionary_tags(kind: str, handle: str, owner: str, entries: Mapping[str, str]) -> str:
    """A dictionary object. `entries` has a handle for each key."""
    head = tags(
        (KIND, kind),
        (HANDLE, handle),
        (OWNER, owner),
        (SUBCLASS, "AcDbDictionary"),
        (281, 1),  # when drawings are merged, existing entries stay
    )
    return head + "".join(tags((3, key), (350, target)) for key, target in entries.items())
