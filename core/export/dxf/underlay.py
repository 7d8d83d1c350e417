"""The records by which a drawing shows a picture that lies in a file of its own."""

from __future__ import annotations

import numpy as np

from .content import Underlay
from .tags import (
    FLAGS,
    HANDLE,
    IMAGE,
    IMAGE_DEFINITION,
    IMAGE_DICTIONARY,
    IMAGE_REACTOR,
    KIND,
    OWNER,
    ROOT_DICTIONARY,
    SUBCLASS,
    X,
    Y,
    dictionary_tags,
    entity_tags,
    tags,
)

FADE_PERCENT = 30  # towards the background, so that hatches stand out
NEUTRAL = 50  # of brightness and contrast
SHOWN = 3  # and also when the view is turned


def image_entity(underlay: Underlay, layer_name: str) -> str:
    """The picture in its place, given by its bottom left corner and a pixel's two sides."""
    rows, columns = underlay.grid.shape
    corner = underlay.grid.to_map(np.array([0, rows]))
    transform = underlay.grid.transform
    return entity_tags("IMAGE", "AcDbRasterImage", IMAGE, layer_name) + tags(
        (90, 0),  # version
        *zip((X, Y, 30), (*corner.tolist(), 0)),
        *zip((11, 21, 31), (transform.a, transform.d, 0)),
        *zip((12, 22, 32), (-transform.b, -transform.e, 0)),
        (13, columns),
        (23, rows),
        (340, IMAGE_DEFINITION),
        (FLAGS, SHOWN),
        (280, 0),  # not clipped
        (281, NEUTRAL),
        (282, NEUTRAL),
        (283, FADE_PERCENT),
        (360, IMAGE_REACTOR),
        (71, 1),  # its frame is a rectangle, between two corners
        (91, 2),
        (14, -0.5),
        (24, -0.5),
        (14, columns - 0.5),
        (24, rows - 0.5),
    )


def image_objects(underlay: Underlay, file_name: str) -> str:
    """The dictionary of pictures, this one's file, and the reactor that ties it to its entity."""
    rows, columns = underlay.grid.shape
    pictures = {"photo": IMAGE_DEFINITION}
    return dictionary_tags("DICTIONARY", IMAGE_DICTIONARY, ROOT_DICTIONARY, pictures) + tags(
        (KIND, "IMAGEDEF"),
        (HANDLE, IMAGE_DEFINITION),
        (102, "{ACAD_REACTORS"),
        (OWNER, IMAGE_DICTIONARY),
        (OWNER, IMAGE_REACTOR),
        (102, "}"),
        (OWNER, IMAGE_DICTIONARY),
        (SUBCLASS, "AcDbRasterImageDef"),
        (90, 0),  # version
        (1, file_name),
        (X, columns),
        (Y, rows),
        (11, 1),  # a pixel's width and height, which the entity overrides
        (21, 1),
        (280, 1),  # loaded
        (281, 0),  # no unit
        (KIND, "IMAGEDEF_REACTOR"),
        (HANDLE, IMAGE_REACTOR),
        (OWNER, IMAGE),
        (SUBCLASS, "AcDbRasterImageDefReactor"),
        (90, 2),  # version
        (OWNER, IMAGE),
    )
