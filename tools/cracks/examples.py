"""An endless stream of training crops, from public photographs and generated walls."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import drawn_cracks
import fractures
import lookalikes
import numpy as np
from drawing import SIDE, happens, log_uniform, plaster
from photos import crop, load_photos, rephotograph
from PIL import Image
from scipy import ndimage

Example = tuple[np.ndarray, np.ndarray]  # an image and its mask of cracks


class Kind(NamedTuple):
    """How crops of one kind are made."""

    share: float  # of all crops
    zooms: tuple[float, float]  # the least and the most that a photo is enlarged
    crack_chance: float  # that a crack is added
    widths_px: tuple[float, float]  # the range of an added crack's width


KINDS = {
    "masonry": Kind(0.21, (0.55, 1.8), 0.05, (1, 6)),
    "hairline": Kind(0.07, (0.9, 2.0), 0.2, (1, 34)),
    "wall": Kind(0.1, (0.7, 2.4), 0.5, (1, 16)),
    "growth": Kind(0.02, (0.7, 1.6), 0.3, (2, 14)),
    "carving": Kind(0.14, (0.7, 2.2), 0.4, (1.5, 13)),
    "painting": Kind(0.1, (0.8, 2.6), 0.35, (1.5, 13)),
    "rough masonry": Kind(0.07, (0.8, 1.5), 0.7, (0.9, 10)),
    "lookalike": Kind(0.06, (0.8, 1.5), 0.4, (1, 16)),
    "plain": Kind(0.06, (0.8, 1.5), 0.9, (0.9, 12)),
    "coarse": Kind(0.06, (0.8, 1.5), 0.85, (5, 45)),
    "weathered stone": Kind(0.11, (0.8, 1.5), 0.72, (1.1, 9)),
}
DARKEST_WALL = 0.14  # of white; no one can see a crack in black paint or deep shadow
FALSE_ALARM_CHANCE = 0.6  # that a crop of a sound photo is cut where the network was wrong


class Examples:
    """Draws crops from the photos in a data folder. A seed always gives the same crops."""

    def __init__(self, data: Path, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.photos = load_photos(data)
        self.donors = [photo for photo in self.photos["masonry"] if _wanders(photo.mask)]

    def draw(self) -> Example:
        """A new crop: SIDE x SIDE x RGB as bytes, and its mask."""
        shares = [kind.share for kind in KINDS.values()]
        return self.draw_of_kind(str(self.random.choice(list(KINDS), p=shares)))

    def draw_of_kind(self, name: str) -> Example:
        """A new crop of one of the `KINDS`."""
        random = self.random
        image, mask = self._background(name)
        if happens(random, KINDS[name].crack_chance) and np.median(image[::8, ::8]) > DARKEST_WALL:
            image, crack = self._add_crack(name, image)
            mask = mask | crack
        if name != "masonry" and happens(random, 0.1):
            image, mask = self._come_closer(image, mask)
        return rephotograph(random, image), mask

    def _background(self, name: str) -> Example:
        random = self.random
        if name in self.photos:
            image, mask = self._crop(name)
        elif name != "plain" and happens(random, 0.3):
            image, mask = self._crop("hairline")
        else:
            image = plaster(random)
            mask = np.zeros((SIDE, SIDE), bool)
        if mask.any() or name == "masonry":
            return image, mask
        if name == "coarse":
            image = lookalikes.add_aggregate(random, image)
        elif name == "weathered stone":
            image = lookalikes.add_weathering(random, image)
            if happens(random, 0.55):
                image = random.choice(lookalikes.STONEWORK)(random, image)
        elif name == "rough masonry":
            image = lookalikes.add_rough_masonry(random, image)
        elif name == "lookalike" or (name == "wall" and happens(random, 0.15)):
            add = lookalikes.LOOKALIKES[random.integers(len(lookalikes.LOOKALIKES))]
            image = add(random, image)
        elif name == "painting":
            if happens(random, 0.25):
                image = lookalikes.add_brushwork(random, image)
            if happens(random, 0.45):
                image = lookalikes.add_flaking(random, image)
        return image, mask

    def _crop(self, name: str) -> Example:
        random = self.random
        photos = self.photos[name]
        zoom = log_uniform(random, *KINDS[name].zooms)
        weights = np.sqrt([len(photo.false_alarms) for photo in photos])
        if weights.any() and happens(random, FALSE_ALARM_CHANCE):
            photo = photos[random.choice(len(photos), p=weights / weights.sum())]
            return crop(random, photo, zoom**0.6, random.choice(photo.false_alarms))
        return crop(random, photos[random.integers(len(photos))], zoom)

    def _add_crack(self, name: str, image: np.ndarray) -> Example:
        random = self.random
        if name == "plain" and happens(random, 0.5):
            return drawn_cracks.add_clean_crack(random, image)
        if happens(random, {"plain": 0.25, "hairline": 0.15, "painting": 0.05}.get(name, 0)):
            return drawn_cracks.add_crack_network(random, image)
        if happens(random, {"weathered stone": 0.85, "coarse": 0.2}.get(name, 0.55)):
            finest, widest = KINDS[name].widths_px
            widths_px = (0.7 * finest, 0.6 * widest)  # they swell and are chipped beyond this
            cracked, mask = fractures.add_fractures(random, image, widths_px)
        elif name != "coarse" and happens(random, 0.4):
            cracked, mask = self._transplant_crack(image)
        else:
            cracked, mask = drawn_cracks.add_crack(random, image, KINDS[name].widths_px)
        return cracked, mask & (ndimage.uniform_filter(image[..., 1], 7) > DARKEST_WALL)

    def _transplant_crack(self, image: np.ndarray) -> Example:
        """Copy a real crack onto the image: its shape alone, or its shading too.

        Otherwise the network could learn that on carvings and paintings only drawn lines count.
        """
        random = self.random
        donor = self.donors[random.integers(len(self.donors))]
        source, mask = crop(random, donor, log_uniform(random, 0.5, 1.2))
        if not 0 < mask.mean() < 0.08:
            return drawn_cracks.add_crack(random, image, (1, 8))
        grey = source.mean(2)
        wall = ndimage.uniform_filter(grey * ~mask, 25) + 1e-3
        wall = wall / (ndimage.uniform_filter(np.float32(1) * ~mask, 25) + 1e-3)
        shading = np.minimum(grey / wall, 1.1)
        if happens(random, 0.4) or shading[mask].mean() > 0.65:
            return drawn_cracks.open_up(random, image, mask.astype(np.float32), 4), mask
        near = np.minimum(2 * ndimage.gaussian_filter(mask.astype(np.float32), 1), 1)
        return image * (1 + (shading - 1) * near)[..., None], mask

    def _come_closer(self, image: np.ndarray, mask: np.ndarray) -> Example:
        """An enlarged and therefore soft part, as from a camera held too close."""
        random = self.random
        side = SIDE / random.uniform(1.3, 2.8)
        spots = np.argwhere(mask) if mask.any() else np.full((1, 2), SIDE / 2)
        corner = random.choice(spots) - side * random.uniform(0.2, 0.8, 2)
        top, left = np.clip(corner, 0, SIDE - side)
        box = (left, top, min(left + side, SIDE), min(top + side, SIDE))
        planes = []
        for plane in (*image.transpose(2, 0, 1), mask):
            picture = Image.fromarray(plane.astype(np.float32))
            planes.append(picture.resize((SIDE, SIDE), Image.Resampling.BICUBIC, box))
        zoomed = ndimage.gaussian_filter(np.dstack(planes), (*random.uniform(0.4, 1.8, 2), 0))
        return zoomed[..., :3], zoomed[..., 3] > 0.45


def _wanders(mask: Image.Image) -> bool:
    """Whether a crack goes its own way. One that follows joints is a mere bar on another wall."""
    down, across = np.abs(np.gradient(ndimage.gaussian_filter(np.asarray(mask, float), 2)))
    steepness = np.hypot(down, across)
    is_ruled = np.minimum(down, across) < 0.25 * steepness
    return bool(steepness[is_ruled].sum() < 0.55 * steepness.sum())
