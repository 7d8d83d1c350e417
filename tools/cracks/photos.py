"""The photographs that the network learns from, and random crops of them."""

from __future__ import annotations

import csv
import io
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from drawing import SIDE, happens, log_uniform, rotation
from numpy.random import Generator
from PIL import Image, ImageFilter
from scipy import ndimage

HELD_OUT_EVERY = 8  # of the carvings and paintings, every eighth is kept for validation
WOODY = ("bark", "wood", "Rock")  # growth photos with these in their names have real fissures


@dataclass
class Photo:
    """A photo, its mask of cracks, and the places (x, y) where the network last saw false ones.

    `source` is the name of its file, which a reduced copy shares.
    """

    image: Image.Image
    mask: Image.Image
    source: str
    false_alarms: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))


def photo_paths(data: Path, name: str) -> list[Path]:
    """The photos of one set of the data folder, sorted by name."""
    return sorted((data / name / "images").iterdir())


def load_photos(data: Path) -> dict[str, list[Photo]]:
    """The training photos by kind. Only "masonry" and "hairline" show cracks."""
    with (data / "walls-train" / "labels.csv").open() as labels:
        sound_walls = {row["file"] for row in csv.DictReader(labels) if row["cracks"] == "no"}
    walls = [path for path in photo_paths(data, "walls-train") if path.name in sound_walls]
    growth = photo_paths(data, "growth-train")
    growth = [path for path in growth if not any(word in path.name for word in WOODY)]
    carvings = _not_held_out(photo_paths(data, "carvings-train"))
    hairlines = _labelled(data, "cracks-hairline-train")
    for photo in hairlines:  # their masks mark lines of one pixel, and not widths
        photo.mask = Image.fromarray(ndimage.binary_dilation(photo.mask).astype(np.uint8) * 255)
    return {
        "masonry": _labelled(data, "cracks-masonry-train"),
        "hairline": hairlines,
        "wall": _sound(walls + photo_paths(data, "stones-train")),
        "growth": _sound(growth),
        "carving": _sound(carvings + photo_paths(data, "facades-train")),
        "painting": _sound(_not_held_out(photo_paths(data, "paintings-train"))),
    }


def crop(
    random: Generator, photo: Photo, zoom: float, centre: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """An image and its mask, SIDE x SIDE, cut at random or near a centre, turned and stretched."""
    size = SIDE / zoom * np.exp(random.normal(0, 0.1, 2))
    angle = random.normal(0, 0.04) if happens(random, 0.7) else random.uniform(0, np.pi)
    whole = np.array(photo.image.size)
    inset = np.minimum(size, whole) / 2
    if centre is None:
        centre = random.uniform(inset, whole - inset)
    else:
        centre = np.clip(centre + size * random.uniform(-0.3, 0.3, 2), inset, whole - inset)
    reach = int(np.hypot(*size) / 2) + 2
    low = centre.astype(int) - reach
    high = centre.astype(int) + reach
    box = (*np.maximum(low, 0), *np.minimum(high, whole))
    padding = [*np.column_stack([np.maximum(-low, 0), np.maximum(high - whole, 0)])[::-1], (0, 0)]
    axes = rotation(-angle) * size / SIDE
    warp = np.column_stack([axes, reach - axes.sum(1) * SIDE / 2]).ravel().tolist()

    def cut(picture: Image.Image, resampling: Image.Resampling) -> np.ndarray:
        part = np.asarray(picture.crop(box))
        padded = Image.fromarray(np.pad(part, padding[: part.ndim], "reflect"))
        turned = padded.transform((SIDE, SIDE), Image.Transform.AFFINE, warp, resampling)
        return np.asarray(turned, np.float32) / 255

    image = cut(photo.image, Image.Resampling.BICUBIC)
    if photo.mask.crop(box).getbbox() is None:
        return image, np.zeros((SIDE, SIDE), bool)
    return image, cut(photo.mask, Image.Resampling.BILINEAR) > 0.5


def rephotograph(random: Generator, image: np.ndarray) -> np.ndarray:
    """The image as bytes, from another camera on another day: light, focus, noise and JPEG."""
    image = image.astype(np.float32)
    grey = (image @ np.full(3, 1 / 3, np.float32))[..., None]
    saturation = 0 if happens(random, 0.08) else random.uniform(0.4, 1.3)
    image = np.clip(grey + (image - grey) * saturation, 0, 1) ** log_uniform(random, 0.7, 1.45)
    exposure = min(log_uniform(random, 0.6, 1.45), 0.85 / (image.mean() + 0.01))
    image = image * (exposure * np.exp(random.normal(0, 0.05, 3))).astype(np.float32)
    if happens(random, 0.2):
        image = image + (image.mean() - image) * random.uniform(0.1, 0.5)
    grain = random.standard_normal((SIDE, SIDE, 1), np.float32) * log_uniform(random, 0.001, 0.025)
    picture = Image.fromarray((np.clip(image + grain, 0, 1) * 255).astype(np.uint8))
    if happens(random, 0.15):
        picture = picture.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 1.1)))
    elif happens(random, 0.35):
        radius = log_uniform(random, 1, 12)
        picture = picture.filter(ImageFilter.UnsharpMask(radius, int(random.integers(40, 130)), 0))
    if happens(random, 0.5):
        packed = io.BytesIO()
        picture.save(packed, "JPEG", quality=int(random.integers(40, 96)))
        picture = Image.open(packed)
    return np.asarray(picture)


def _not_held_out(paths: list[Path]) -> list[Path]:
    return [path for index, path in enumerate(paths) if index % HELD_OUT_EVERY]


def _labelled(data: Path, name: str) -> list[Photo]:
    photos = []
    for path in photo_paths(data, name):
        mask = Image.open(data / name / "masks" / f"{path.stem}.png").convert("L")
        photos.append(Photo(Image.open(path).convert("RGB"), mask, path.name))
    return photos


def _sound(paths: list[Path]) -> list[Photo]:
    """Photos without cracks; large ones at half size too."""
    images = [(Image.open(path).convert("RGB"), path.name) for path in paths]
    images += [(image.reduce(2), name) for image, name in images if min(image.size) >= 900]
    return [Photo(image, Image.new("L", image.size), name) for image, name in images]
