"""What a drawing can hold besides its polygons. Coordinates are in the drawing's units."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.grid import Grid
from ...legend.legend import MapClass
from ...legend.vocabulary import Hatch


@dataclass(frozen=True)
class Layer:
    """`colour` is "#rrggbb", or empty for the black or white that shows on any background.

    Polygons on a layer with a `hatch` are hatched. `weight` is the pen's width in hundredths of a
    millimetre, and one of AutoCAD's: 13, 18, 25, 35, 50, 70; or 0 for the default.
    """

    name: str
    colour: str = ""
    hatch: Hatch | None = None
    weight: int = 0
    dashed: bool = False


def class_layer(entry: MapClass) -> Layer:
    """The layer of a class, whose name is the same in every language."""
    return Layer(entry.name, entry.colour, entry.hatch)


class Polyline(NamedTuple):
    """n x 2 points. A closed one does not repeat its first.

    With `looks_like`, it takes the colour, the pen and, if closed, the hatch of that other layer.
    """

    layer: Layer
    points: np.ndarray
    closed: bool = False
    looks_like: Layer | None = None


class Label(NamedTuple):
    """One line of text, centred on (x, y) or beginning there. It is never taken for a code."""

    layer: Layer
    text: str
    x: float
    y: float
    height: float
    centred: bool = True


class Underlay(NamedTuple):
    """A picture beside the drawing, by its file's name, and where its pixels lie."""

    layer: Layer
    file_name: str
    grid: Grid
