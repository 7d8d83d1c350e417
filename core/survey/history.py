"""Edits to a survey that are saved as they happen, and can be undone.

Temporary triggers copy each row before it changes. So any function that edits the file makes a step
that can be undone, without having to say what it did.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.errors import UnusableInput
from ..base.messages import tr
from .file import SurveyFile
from .geopackage import quoted
from .working_copy import writing_survey

Edit = Callable[[SurveyFile], None]
"""Changes the rows of an open survey, and does not commit."""

StoredRows = Mapping[tuple[str, int], Mapping[str, Any]]
"""By table and feature id, the stored value of each column."""

MOST_STEPS = 200  # far more than anyone undoes, and their outlines still fit in memory

# Only a row's first change counts: its copy is then the row as it was before the edit.
WATCHING = (
    "CREATE TEMP TABLE changed_{table} (fid INTEGER PRIMARY KEY)",
    "CREATE TEMP TABLE before_{table} AS SELECT * FROM [{table}] WHERE 0",
    "CREATE TEMP TRIGGER inserted_{table} AFTER INSERT ON [{table}] BEGIN "
    "INSERT OR IGNORE INTO changed_{table} VALUES (NEW.fid); END",
    "CREATE TEMP TRIGGER updated_{table} BEFORE UPDATE ON [{table}] BEGIN {copy}; END",
    "CREATE TEMP TRIGGER deleted_{table} BEFORE DELETE ON [{table}] BEGIN {copy}; END",
)
COPY_ROW = (
    "INSERT INTO before_{table} SELECT * FROM [{table}] "
    "WHERE fid = OLD.fid AND OLD.fid NOT IN changed_{table}; "
    "INSERT OR IGNORE INTO changed_{table} VALUES (OLD.fid)"
)


@dataclass(frozen=True)
class Step:
    """The rows that one edit changed, as they were `before` and `after`. `label` names it."""

    label: str
    before: StoredRows
    after: StoredRows
    subject: object = None

    @property
    def tables(self) -> set[str]:
        """Those that it changed."""
        return {table for table, _ in (*self.before, *self.after)}

    def reversed(self) -> Step:
        """The step that undoes this one."""
        return Step(self.label, self.after, self.before, self.subject)


class History:
    """The steps made in one survey. Use it from one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def edit(self, label: str, edit: Edit, subject: object = None) -> Step | None:
        """Make and save an edit, wholly or not at all. None if it changed nothing.

        It takes the place of the last step if that has the same `subject`, as when another click
        improves an outline.
        """
        is_amending = subject is not None and bool(self.done) and self.done[-1].subject is subject
        with editing(self._path) as file:
            if is_amending:
                _replay(self.done[-1].reversed(), file)
            step = Step(label, *_record(edit, file), subject)
        replaced = self.done.pop() if is_amending else None
        if step.before == step.after:
            return replaced.reversed() if replaced else None
        self.done = [*self.done, step][-MOST_STEPS:]
        self.undone = []
        return step

    def undo(self) -> Step | None:
        """Take back the last step, if there is one."""
        return self._move(self.done, self.undone)

    def redo(self) -> Step | None:
        """Make the step that was last undone again, if there is one."""
        return self._move(self.undone, self.done)

    def forget(self) -> None:
        """For when the survey has been written anew, so that no step fits it any more."""
        self.done = []
        self.undone = []

    def _move(self, source: list[Step], target: list[Step]) -> Step | None:
        if not source:
            return None
        step = source[-1].reversed()
        try:
            with editing(self._path) as file:
                _replay(step, file)
        except UnusableInput:
            self.forget()
            raise
        source.pop()
        target.append(step)
        return step


@contextmanager
def editing(path: Path) -> Iterator[SurveyFile]:
    """An open survey, whose changes are saved in one transaction if the block ends well."""
    if not path.is_file():  # SQLite would make an empty one
        raise UnusableInput(tr("The survey “{name}” has been moved or deleted.", name=path.name))
    with writing_survey(path), closing(SurveyFile(path)) as file:
        file.database.execute("BEGIN IMMEDIATE")
        yield file
        file.database.commit()


def _record(edit: Edit, file: SurveyFile) -> tuple[StoredRows, StoredRows]:
    """Make the edit. Returns the rows that it changed, as they were before and after."""
    tables = _watched_tables(file)
    for table in tables:
        for statement in WATCHING:
            file.database.execute(statement.format(table=table, copy=COPY_ROW.format(table=table)))
    edit(file)
    before: dict[tuple[str, int], Mapping[str, Any]] = {}
    after: dict[tuple[str, int], Mapping[str, Any]] = {}
    for table in _watched_tables(file):
        if table in tables:
            before.update(_stored_rows(file, table, f"before_{table}"))
            after.update(_stored_rows(file, table, f"[{table}] WHERE fid IN changed_{table}"))
        else:  # the edit has made it
            after.update(_stored_rows(file, table, table))
    return before, after


def _replay(step: Step, file: SurveyFile) -> None:
    """Turn the rows from what they were before the step into what they were after it."""
    for table, fid in {*step.before, *step.after}:
        now = _stored_rows(file, table, f"{table} WHERE fid = {fid}")
        if now.get((table, fid)) != step.before.get((table, fid)):
            raise UnusableInput(
                tr("This step cannot be undone: another tool has changed the same features since.")
            )
        file.delete(table, [fid])
    for (table, _), values in step.after.items():
        names = ", ".join(map(quoted, values))
        marks = ", ".join("?" * len(values))
        query = f"INSERT INTO {table} ({names}) VALUES ({marks})"  # nosec B608
        file.database.execute(query, tuple(values.values()))


def _watched_tables(file: SurveyFile) -> list[str]:
    """All layers with plain names and a column `fid`, which the plugin's own have."""
    query = (
        "SELECT table_name FROM gpkg_contents, pragma_table_info(table_name) AS columns "
        "WHERE columns.name = 'fid' AND table_name NOT GLOB '*[^a-z_]*'"
    )
    return [table for (table,) in file.database.execute(query)]


def _stored_rows(file: SurveyFile, table: str, selection: str) -> StoredRows:
    cursor = file.database.execute(f"SELECT * FROM {selection}")  # nosec B608
    names = [column[0] for column in cursor.description]
    rows = [dict(zip(names, stored)) for stored in cursor]
    return {(table, row["fid"]): row for row in rows}
