"""A picture as a JPEG, for documents."""

from __future__ import annotations

import numpy as np
from rasterio.io import MemoryFile

from .gdal_state import open_dataset

JPEG_QUALITY = 88  # shows no blocks in print, and keeps a document small enough to mail


def jpeg_bytes(rgb: np.ndarray) -> bytes:
    """The content of a JPEG file, from RGB x rows x columns of uint8."""
    count, height, width = rgb.shape
    profile = {"driver": "JPEG", "height": height, "width": width, "count": count, "dtype": "uint8"}
    with MemoryFile() as memory:
        with open_dataset(memory.name, "w", quality=JPEG_QUALITY, **profile) as file:
            file.write(rgb)
        return bytes(memory.getbuffer())
