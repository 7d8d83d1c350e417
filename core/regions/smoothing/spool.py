"""Arrays put aside in a temporary file, so that memory does not grow with the map."""

from __future__ import annotations

import os
from typing import IO, NamedTuple

import numpy as np


class Ticket(NamedTuple):
    """Where an array lies in a spool."""

    offset: int
    length: int
    dtype: np.dtype


class Spool:
    """Keeps flat arrays in an open binary file. It is for one thread."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def put(self, array: np.ndarray) -> Ticket:
        """Write an array, and return what `get` needs to find it."""
        offset = self._file.seek(0, os.SEEK_END)
        self._file.write(np.ascontiguousarray(array).data)
        return Ticket(offset, len(array), array.dtype)

    def get(self, ticket: Ticket) -> np.ndarray:
        """The array again, for reading only."""
        self._file.seek(ticket.offset)
        return np.frombuffer(self._file.read(ticket.length * ticket.dtype.itemsize), ticket.dtype)
