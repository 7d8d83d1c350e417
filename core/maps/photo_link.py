"""Finding the photo that a map was made from, and knowing that it still is that photo."""

from __future__ import annotations

import os
import zlib
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..settings.record import PHOTO_FILE, SOURCES, Record

SAMPLED_PARTS = 32  # of the file, so that a large photo is recognised at once
PART_BYTES = 4096
SEARCHED_LEVELS = 3  # of folders above the map, and of folders in the photo's former path


class PhotoLink(NamedTuple):
    """Where a photo lay, with forward slashes, and a checksum of its size and some of its bytes.

    The user's home folder is written "~", so that a map which is handed on does not name them.
    """

    path: str
    checksum: int

    @classmethod
    def to(cls, photo: Path) -> PhotoLink | None:
        """The link to a file; None for anything else that GDAL can open."""
        checksum = _checksum(photo)
        return None if checksum is None else cls(_from_home(photo).as_posix(), checksum)

    @classmethod
    def in_record(cls, record: Record) -> PhotoLink | None:
        """The photo of a map, or else that of the first of its sources that has one."""
        stored = record.settings.get(PHOTO_FILE)
        if isinstance(stored, (list, tuple)) and [type(part) for part in stored] == [str, int]:
            return cls(*stored)
        if "photo" in record.settings:  # its sources are then models, trained on other photos
            return None
        links = [cls.in_record(Record(**source)) for source in record.settings.get(SOURCES, ())]
        return next(filter(None, links), None)

    @property
    def name(self) -> str:
        """The file's name."""
        return PurePosixPath(self.path).name

    def find(self, near: Path) -> Path | None:
        """The photo where it lay, or where it lies if it has moved together with the file `near`.

        None if it is gone, or if another photo has taken its name.
        """
        parts = PurePosixPath(self.path).parts
        places = [Path(os.path.expanduser(self.path))]
        for folder in list(near.resolve().parents)[:SEARCHED_LEVELS]:
            places += [folder.joinpath(*parts[-count:]) for count in range(1, SEARCHED_LEVELS + 1)]
        return next((place for place in places if _checksum(place) == self.checksum), None)


def _from_home(path: Path) -> Path:
    home = Path.home().resolve()
    path = path.resolve()
    return "~" / path.relative_to(home) if path.is_relative_to(home) else path


def _checksum(path: Path) -> int | None:
    try:
        size = path.stat().st_size
        checksum = zlib.crc32(str(size).encode())
        with path.open("rb") as file:
            for part in range(SAMPLED_PARTS):
                file.seek(part * size // SAMPLED_PARTS)
                checksum = zlib.crc32(file.read(PART_BYTES), checksum)
    except OSError:
        return None
    return checksum
