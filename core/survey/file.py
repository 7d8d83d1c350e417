"""The survey file: its layers, and the record in it of what the plugin itself last wrote there.

The layers are the truth. The record lets a hand edit be told from what was found: a feature whose
checksum is not in it was drawn or changed, and a checksum without its feature was deleted. It also
keeps what was found as runs, so that measuring need not rasterize every patch again, and triggers
note which patches anyone touches, so that it need not even read the others.
"""

from __future__ import annotations

import json
import os
import sqlite3
import threading
import zlib
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from ..base.errors import UnreadableFile
from ..base.grid import Grid
from ..base.messages import tr
from ..base.windows import Window
from ..legend.crack_widths import LINE_COLUMNS
from ..legend.legend import Legend
from ..regions.run_bytes import decode_runs, encode_runs
from ..regions.runs import Runs
from ..settings.record import Record
from .geopackage import GeoPackage, Row

FORMAT = 1

DECAY = "decay"
CRACKS = "cracks"
SURVEYED = "surveyed"
ZONES = "zones"
CORRECTIONS = "corrections"
ABOUT = "about"
LAYERS: dict[str, tuple[str, dict[str, type]]] = {
    DECAY: (
        "MULTIPOLYGON",
        {"class": str, "severity": int, "note": str, "origin": str, "area_m2": float},
    ),
    CRACKS: ("LINESTRING", {**LINE_COLUMNS, "severity": int, "note": str, "origin": str}),
    SURVEYED: ("MULTIPOLYGON", {}),
    ZONES: ("MULTIPOLYGON", {"name": str}),
    CORRECTIONS: ("GEOMETRY", {"class": str, "action": str, "role": str, "source": str}),
}
# The spot check's points. Their layer is there from the start, because QGIS cannot load one that is
# added to a file that it has open.
SPOTS = "spots"
SPOT_COLUMNS: dict[str, type] = {"number": int, "answer": str, "also": str}
EXAMPLES = "examples"
EXAMPLE_COLUMNS: dict[str, type] = {"class": str, "role": str}  # as in any training layer
REPOINTING = "repointing"
REPOINTING_LAYER: tuple[str, dict[str, type]] = ("LINESTRING", {"length_m": float, "note": str})
FOUND_STONES = "decaymap_stones"
# The values of the field `origin`. They are ids.
FOUND = "found"
DRAWN = "drawn"
EDITED = "edited"

WRITTEN = "decaymap_written"
SPARED = "spared"  # in that record, in place of a layer: see `write_spared`
RECORD_TABLES = """
CREATE TABLE decaymap_written (
    layer TEXT NOT NULL, checksum INTEGER, code INTEGER, fid INTEGER, content BLOB NOT NULL);
CREATE INDEX decaymap_written_checksums ON decaymap_written (layer, checksum);
CREATE TABLE decaymap_runs (
    top INTEGER NOT NULL, bottom INTEGER NOT NULL, code INTEGER NOT NULL, runs BLOB NOT NULL);
CREATE INDEX decaymap_runs_rows ON decaymap_runs (bottom, top);
CREATE INDEX decaymap_written_fids ON decaymap_written (fid);
CREATE TABLE decaymap_touched (fid INTEGER NOT NULL);
CREATE TRIGGER decaymap_touched_insert AFTER INSERT ON decay
    BEGIN INSERT INTO decaymap_touched VALUES (NEW.fid); END;
CREATE TRIGGER decaymap_touched_update AFTER UPDATE ON decay
    BEGIN INSERT INTO decaymap_touched VALUES (OLD.fid), (NEW.fid); END;
CREATE TRIGGER decaymap_touched_delete AFTER DELETE ON decay
    BEGIN INSERT INTO decaymap_touched VALUES (OLD.fid); END;
"""
TOUCH_TRIGGERS = 3
IS_TOUCHED = "fid IN (SELECT fid FROM decaymap_touched)"


@dataclass(frozen=True)
class About:
    """What a survey's table `about` says. `photo` is relative to the file's folder, if possible."""

    grid: Grid
    legend: Legend
    record: Record
    photo: str = ""
    elevation: str = ""


class SurveyFile(GeoPackage):
    """An open survey, or an empty file that is to become one."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._lock = threading.Lock()

    def create(self, crs: str) -> None:
        """Give an empty file the survey's tables."""
        self.initialise(crs)
        for table, (geometry, columns) in LAYERS.items():
            self.add_table(table, columns, geometry)
        self.add_table(SPOTS, SPOT_COLUMNS, "POINT")
        self.add_table(EXAMPLES, EXAMPLE_COLUMNS, "MULTIPOLYGON")
        geometry, columns = REPOINTING_LAYER
        self.add_table(REPOINTING, columns, geometry)
        self.add_table(ABOUT, {"key": str, "value": str})
        self.database.executescript(RECORD_TABLES)

    def read_about(self) -> About:
        """Raises for a survey of a later format."""
        stored = dict(self.database.execute("SELECT key, value FROM about"))
        if int(stored["format"]) > FORMAT:
            raise UnreadableFile(
                tr(
                    "“{name}” was made by a newer Decay Map: update the plugin.",
                    name=self.path.name,
                )
            )
        record = Record(**json.loads(stored["record"]))
        record.facts()  # settings of the wrong shape fail here, and not in the middle of a report
        return About(
            Grid.from_json(json.loads(stored["grid"])),
            Legend.from_json(stored["legend"]),
            record,
            stored.get("photo") or "",
            stored.get("elevation") or "",
        )

    def write_about(self, about: About) -> None:
        """Rows that the user has added to the table stay."""
        stored = {
            "format": str(FORMAT),
            "elevation": about.elevation,
            "photo": about.photo,
            "grid": json.dumps(about.grid.to_json()),
            "legend": about.legend.to_json(),
            "record": json.dumps(asdict(about.record)),
        }
        self.database.executemany("DELETE FROM about WHERE key = ?", [(key,) for key in stored])
        self.database.executemany("INSERT INTO about (key, value) VALUES (?, ?)", stored.items())

    def read_value(self, key: str) -> str:
        """One row of the table `about`; empty if there is none."""
        row = self.database.execute("SELECT value FROM about WHERE key = ?", (key,)).fetchone()
        return (row and row[0]) or ""

    def write_value(self, key: str, value: str) -> None:
        """Set one row of the table `about`."""
        if self.read_value(key) != value:
            self.database.execute("DELETE FROM about WHERE key = ?", (key,))
            self.database.execute("INSERT INTO about (key, value) VALUES (?, ?)", (key, value))

    def is_mapped(self) -> bool:
        """False for a survey that has been started, but holds no map yet."""
        return bool(self.written_checksums(SURVEYED))

    def found_codes(self) -> frozenset[int]:
        """Those of the classes that were anywhere on the wall when the survey was written."""
        query = "SELECT DISTINCT code FROM decaymap_runs"
        return frozenset(code for (code,) in self.database.execute(query))

    def written_checksums(self, layer: str) -> Sequence[int]:
        """Those of the features that the plugin wrote into a layer, sorted, at 8 bytes each."""
        query = (
            "SELECT DISTINCT checksum FROM decaymap_written "
            "WHERE layer = ? AND checksum NOT NULL ORDER BY checksum"
        )
        return array("q", (checksum for (checksum,) in self.database.execute(query, (layer,))))

    def written_content(self, layer: str, checksum: int | None) -> list[tuple[int, bytes]]:
        """The class code and the content that are recorded with a checksum, or with none."""
        query = "SELECT code, content FROM decaymap_written WHERE layer = ? AND checksum IS ?"
        return self.database.execute(query, (layer, checksum)).fetchall()

    def corrected_patches(self, code: int) -> list[bytes]:
        """The recorded runs of each patch of a class that was written from a correction."""
        query = (
            "SELECT content FROM decaymap_written JOIN decay USING (fid) "
            "WHERE origin = ? AND code = ?"
        )
        return [content for (content,) in self.database.execute(query, (DRAWN, code))]

    def record_written(self, layer: str, entries: Iterable[tuple[int | None, int, bytes]]) -> None:
        """Note features as the plugin's own, each by its checksum, class code and content."""
        self.database.executemany(
            "INSERT INTO decaymap_written (layer, checksum, code, content) VALUES (?, ?, ?, ?)",
            ((layer, *entry) for entry in entries),
        )

    def record_patches(self, entries: Sequence[tuple[int, int, bytes]]) -> None:
        """The same for the patches that were inserted last, in their order."""
        (last_fid,) = self.database.execute("SELECT max(fid) FROM decay").fetchone()
        first_fid = last_fid - len(entries) + 1
        self.database.executemany(
            "INSERT INTO decaymap_written (layer, fid, checksum, code, content) "
            "VALUES ('decay', ?, ?, ?, ?)",
            ((fid, *entry) for fid, entry in enumerate(entries, first_fid)),
        )

    def reset_touched(self) -> None:
        """Count only those patches as touched that the plugin has not written."""
        self.database.execute("DELETE FROM decaymap_touched")
        self.database.execute(
            "INSERT INTO decaymap_touched SELECT fid FROM decay "
            "EXCEPT SELECT fid FROM decaymap_written"
        )

    def knows_touched(self) -> bool:
        """False once a program has replaced the layer `decay`, and with it the triggers."""
        query = (
            "SELECT count(*) FROM sqlite_master "
            "WHERE type = 'trigger' AND tbl_name = 'decay' AND name LIKE 'decaymap_touched%'"
        )
        return self.database.execute(query).fetchone()[0] == TOUCH_TRIGGERS

    def touched_patches(self) -> tuple[Iterator[Row], Sequence[int]]:
        """The patches that may have changed as they are now, and their sorted checksums before."""
        query = f"SELECT checksum FROM decaymap_written WHERE {IS_TOUCHED}"  # nosec B608
        written = {checksum for (checksum,) in self.database.execute(query)}
        return self.rows(DECAY, IS_TOUCHED), sorted(written)

    def delete_all_but(self, layer: str, fids: Iterable[int]) -> None:
        """Remove a layer's features, except those with these ids."""
        listed = ", ".join(map(str, fids))
        self.database.execute(f"DELETE FROM {layer} WHERE fid NOT IN ({listed})")  # nosec B608

    def forget_written(self, layer: str) -> None:
        """Empty the record of a layer that is about to be written anew."""
        self.database.execute("DELETE FROM decaymap_written WHERE layer = ?", (layer,))
        if layer == DECAY:
            self.database.execute("DELETE FROM decaymap_runs")

    def write_runs(self, window: Window, runs_by_code: Mapping[int, Runs]) -> None:
        """Keep the runs of each class in a window of whole rows."""
        self.database.executemany(
            "INSERT INTO decaymap_runs VALUES (?, ?, ?, ?)",
            [
                (window.top, window.bottom, code, encode_runs(runs))
                for code, runs in runs_by_code.items()
            ],
        )

    def read_runs(self, window: Window) -> dict[int, Runs]:
        """The kept runs of each class in any window of whole rows, on any thread."""
        query = "SELECT code, runs FROM decaymap_runs WHERE bottom > ? AND top < ? ORDER BY bottom"
        with self._lock:
            stored = self.database.execute(query, (window.top, window.bottom)).fetchall()
        parts: dict[int, list[bytes]] = {}
        for code, content in stored:
            parts.setdefault(code, []).append(content)
        by_code = {code: decode_runs(each, window.right + 1) for code, each in parts.items()}
        return {code: runs.within_rows(window) for code, runs in by_code.items()}


def is_survey(path: Path) -> bool:
    """Whether a file is a survey, of any format version."""
    if not path.is_file() or path.suffix.lower() != ".gpkg":
        return False
    try:
        with closing(GeoPackage(path)) as file:
            return WRITTEN in file.tables()
    except sqlite3.DatabaseError:
        return False


@contextmanager
def reading_survey(name: str) -> Iterator[None]:
    """Turn whatever is wrong inside a survey file into a sentence."""
    try:
        yield
    except (sqlite3.Error, LookupError, TypeError, ValueError) as error:
        raise UnreadableFile(
            tr(
                "The survey “{name}” cannot be read: it is damaged, one of its layers was removed, "
                "or another program is writing to it.",
                name=name,
            )
        ) from error


def checksum(wkb: bytes, label: object = "") -> int:
    """A 63-bit number that tells a feature by its geometry, and by its class or name."""
    start = zlib.crc32(str(label).encode())
    return (zlib.crc32(wkb, start) << 31) ^ zlib.adler32(wkb)


def relative_photo(photo: Path, survey: Path) -> str:
    """How a survey names its photo, so that both can be moved together."""
    try:
        return Path(os.path.relpath(photo.resolve(), survey.resolve().parent)).as_posix()
    except ValueError:  # on Windows, the two are on different drives
        return photo.resolve().as_posix()


Unsaved = Mapping[str, Iterable[Row]]
"""By layer, all features as the user has them, where that is not yet what the file has."""
