"""Fitting a saved model to another photo: its bands, bit depth, pixel size and light."""

from __future__ import annotations

import numpy as np

from ..base.errors import UnusableInput
from ..base.job import Job
from ..base.languages import format_number
from ..base.messages import tr, tr_plural
from ..base.windows import Window
from ..features.view import core_window
from ..maps.writing import Classifier
from ..raster.depth import FLOAT_WHITES
from ..raster.orthophoto import Orthophoto, Tile
from .light import Palette
from .model import Imagery, Model

SAME_SIZE = 1.001  # pixel sizes within this factor differ only by rounding
# In how many of the photo's pixels one of the model's may be.
LEAST_ZOOM = 1 / 3  # a coarser photo has lost the texture that the model looks for
LEAST_SAFE_ZOOM = 1 / 1.5
MOST_ZOOM = 100
COLOUR_SAMPLES = 12_000


def check_fits(model: Model, photo: Orthophoto, job: Job) -> None:
    """Refuse a photo whose bands the model would misread, and log another bit depth."""
    trained = model.imagery
    given = Imagery.of(photo)
    if trained.bands != given.bands:
        raise UnusableInput(
            tr_plural(
                "The model was trained on {count} band, but “{name}” has {given}.",
                "The model was trained on {count} bands, but “{name}” has {given}.",
                trained.bands,
                name=photo.name,
                given=given.bands,
            )
        )
    if (trained.dtype, trained.white) == (given.dtype, given.white):
        return
    depths = {"trained": _describe_depth(trained), "given": _describe_depth(given)}
    # A band of heights or temperatures keeps its unit, whatever the white of the colours is.
    has_measurements = given.bands > photo.bands.colours and "float" in trained.dtype + given.dtype
    if has_measurements or not (_has_known_white(trained) and _has_known_white(given)):
        raise UnusableInput(
            tr(
                "The model was trained on {trained}, but the bit depth of “{name}” is {given}. "
                "Export both photos alike, or train on this one.",
                name=photo.name,
                **depths,
            )
        )
    job.info(tr("Bit depth: the photo ({given}) is rescaled to the model's ({trained}).", **depths))


def zoom_for(model: Model, photo: Orthophoto, job: Job) -> float:
    """How many of the photo's pixels are as wide as one that the model learned from."""
    trained_m = model.imagery.pixel_m
    given_m = photo.grid.pixel_m
    if not model.classifier.uses_surroundings or (trained_m is None and given_m is None):
        return 1.0
    if trained_m is None or given_m is None:
        job.warn(
            tr(
                "The pixel size of one photo is unknown, so both are taken to have the same. "
                "Texture carries over only if they do."
            )
        )
        return 1.0
    zoom = trained_m / given_m
    if max(zoom, 1 / zoom) < SAME_SIZE:
        return 1.0
    sizes = {"trained": 1000 * trained_m, "given": 1000 * given_m}
    if not LEAST_ZOOM / SAME_SIZE <= zoom <= MOST_ZOOM:
        raise UnusableInput(
            tr(
                "The model learned texture at a pixel size of {trained:.3g} mm, but that of "
                "“{name}” is {given:.3g} mm, which is too different. Train on this photo.",
                name=photo.name,
                **sizes,
            )
        )
    job.info(tr("Pixel size: {given:.3g} mm in the photo, {trained:.3g} mm in the model.", **sizes))
    if zoom < LEAST_SAFE_ZOOM:
        job.warn(
            tr("The photo shows less detail than the model learned from: look closely at the map.")
        )
    return zoom


def in_trained_light(model: Model, photo: Orthophoto, job: Job) -> Orthophoto:
    """The photo with the exposure and colour cast of the one that the model was trained on."""
    if model.palette is None:
        job.info(tr("This model has no record of its light, so the photo is taken as it is."))
        return photo
    tiles = photo.samples(job.quiet())
    colours = np.hstack([tile.colours[:, tile.valid] for tile in tiles])
    gains = model.palette.gains(colours.T[_draw(colours.shape[1])] / photo.white, job)
    if gains is None:
        job.info(tr("Light: the photo is taken as it is."))
        return photo
    factors = "; ".join(format_number(gain, 2) for gain in gains)
    job.info(tr("Light: the colour bands are multiplied by {factors}.", factors=factors))
    return RelitPhoto(photo, gains)


def measure_palette(photo: Orthophoto, painter: Classifier, job: Job) -> Palette | None:
    """The colours of each class that `painter` finds on the photo's surveyed surface."""

    def classify(tile: Tile) -> np.ndarray:
        return painter(photo.read(core_window(tile), painter.margin), False)[0][tile.valid]

    tiles = photo.samples(job.quiet())
    colours = np.hstack([tile.colours[:, tile.valid] for tile in tiles])
    codes = np.concatenate(list(job.map(classify, tiles)))
    drawn = _draw(len(codes))
    return Palette.fit(colours.T[drawn] / photo.white, codes[drawn])


class RelitPhoto(Orthophoto):
    """An open photo whose colour bands are multiplied by `gains`, up to white."""

    def __init__(self, photo: Orthophoto, gains: np.ndarray) -> None:
        vars(self).update(vars(photo))
        self._gains = gains.astype(np.float32)

    def read(self, core: Window, margin: int = 0) -> Tile:
        """As `Orthophoto.read`. 8-bit photos stay so, which keeps them quick to classify."""
        tile = super().read(core, margin)
        if tile.bands.dtype == np.uint8:
            bands = tile.bands.copy()
            for band, gain in zip(bands, self._gains):
                levels = np.minimum(np.arange(256) * gain + 0.5, min(tile.white, 255))
                band[:] = levels.astype(np.uint8).take(band)
            return Tile(bands, tile.valid, tile.white, tile.core, tile.origin)
        bands = tile.scaled()
        for band, gain in zip(bands, self._gains):
            np.minimum(band * gain, np.maximum(band, 1), out=band)
        return Tile(bands, tile.valid, 1.0, tile.core, tile.origin)


def _draw(count: int) -> np.ndarray:
    """Indexes of up to `COLOUR_SAMPLES` of so many pixels, shuffled, and the same every time."""
    return np.random.default_rng(0).choice(count, min(COLOUR_SAMPLES, count), replace=False)


def _has_known_white(imagery: Imagery) -> bool:
    """Floating-point values in no usual range have only their brightest for a white."""
    return "float" not in imagery.dtype or imagery.white in FLOAT_WHITES


def _describe_depth(imagery: Imagery) -> str:
    return tr("{dtype} with white at {white:g}", dtype=imagery.dtype, white=imagery.white)
