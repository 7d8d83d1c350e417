"""Generated patches of decay on real walls and paintings, with the outline that a person draws.

The numbers are ranges to draw from, set by eye so that the scenes look like paint loss, spalling,
stains and growth. Pictures are RGB x rows x columns from 0 to 1.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

SIDE = 96
NOISE_SIDE = 384
WALL_SETS = ("walls-train", "growth-train", "stones-train", "cracks-hairline-train")
PICTURE_SETS = ("paintings-train", "carvings-train")
PHOTO_SIDES = (640, 280, 140)  # the shorter side of each copy
FAINTEST_DECAY = 0.05  # of white: nobody would click on a patch that differs less
RUST = np.array([0.28, 0.18, 0.14], np.float32)[:, None, None]
RUST_TINT = np.array([0.1, -0.25, -0.55], np.float32)[:, None, None]
ROWS, COLUMNS = np.indices((SIDE, SIDE), np.float32)


def read_photos(data_folder: Path, sets: tuple[str, ...]) -> list[np.ndarray]:
    """Up to 50 photos of each set, in several sizes, as rows x columns x RGB of bytes."""
    photos = []
    for name in sets:
        for path in sorted((data_folder / name / "images").iterdir())[:50]:
            photo = Image.open(path).convert("RGB")
            for side in PHOTO_SIDES:
                scale = side / min(photo.size)
                if scale < 1.5:
                    size = (round(photo.width * scale), round(photo.height * scale))
                    photo = photo.resize(size, Image.Resampling.BOX)
                    photos.append(np.asarray(photo))
    return photos


def _mean_colour(picture: np.ndarray) -> np.ndarray:
    return picture.mean((1, 2), keepdims=True)


class Scenes:
    """An endless, seeded supply of scenes."""

    def __init__(self, data_folder: Path, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.walls = read_photos(data_folder, WALL_SETS)
        self.pictures = read_photos(data_folder, PICTURE_SETS)
        self.noises = {slope: self._make_noise(slope) for slope in (0.5, 1.0, 1.4, 1.8, 2.4)}

    def draw(self) -> tuple[np.ndarray, np.ndarray]:
        """A picture, and the mask of one patch in it."""
        while True:
            depth = self._draw_depth()
            patch = self._choose_patch(depth)
            if not 30 < patch.sum() < 0.85 * patch.size:
                continue
            is_spalled = self._chance(0.27)
            is_painted = not is_spalled and self._chance(0.55)
            sound = self._draw_surface(self.pictures if is_painted else self.walls)
            if self._chance(0.3):  # another material, or other decay, which is not asked for
                other = self._draw_depth(anywhere=True)
                sound = self._paint(sound, self._draw_filling(sound), other)
            if is_spalled:
                sound = sound + self.random.uniform(0, 0.8) * (_mean_colour(sound) - sound)
                filling = self._draw_spalling(sound, depth)
            else:
                filling = self._draw_filling(sound)
            picture = self._paint(sound, filling, depth)
            if np.abs(picture - sound).max(0)[patch].mean() > FAINTEST_DECAY:
                return self._photograph(picture), patch

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _between(self, low: float, high: float) -> float:
        """A number whose logarithm is evenly spread."""
        return float(low * (high / low) ** self.random.random())

    def _make_noise(self, slope: float) -> np.ndarray:
        """Noise whose amplitude falls with this power of the frequency."""
        frequency = np.hypot(np.fft.fftfreq(NOISE_SIDE)[:, None], np.fft.rfftfreq(NOISE_SIDE))
        spectrum = np.fft.rfft2(self.random.normal(size=(NOISE_SIDE, NOISE_SIDE)))
        noise = np.fft.irfft2(spectrum / np.hypot(frequency, 1 / 60) ** slope)
        return ((noise - noise.mean()) / noise.std()).astype(np.float32)

    def _crop(self, image: np.ndarray) -> np.ndarray:
        top = self.random.integers(image.shape[0] - SIDE + 1)
        left = self.random.integers(image.shape[1] - SIDE + 1)
        return np.rot90(image[top : top + SIDE, left : left + SIDE], self.random.integers(4))

    def _noise(self, *slopes: float) -> np.ndarray:
        return self._crop(self.noises[slopes[self.random.integers(len(slopes))]])

    def _axes(self, row: float, column: float, angle: float) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's distance along and across a line through a point."""
        cosine = float(np.cos(angle))
        sine = float(np.sin(angle))
        down = ROWS - float(row)
        right = COLUMNS - float(column)
        return right * cosine + down * sine, down * cosine - right * sine

    def _draw_depth(self, anywhere: bool = False) -> np.ndarray:
        """About how many pixels each pixel lies inside decay; negative outside it."""
        size = self._between(4, 50) if self._chance(0.4) else self.random.uniform(13, 34)
        row, column = SIDE / 2 + self.random.normal(0, 35 if anywhere else 10, 2)
        angle = self.random.uniform(0, 2 * np.pi)
        depth = np.full((SIDE, SIDE), -99, np.float32)
        width = size / self._between(1, 4.5)
        for _ in range(self.random.integers(1, 5)):
            along, across = self._axes(row, column, angle)
            power = 6 if self._chance(0.15) else 2  # a box or an ellipse
            radius = (np.abs(along / size) ** power + np.abs(across / width) ** power) ** (
                1 / power
            )
            depth = np.maximum(depth, (1 - radius) * width)
            row += 0.8 * size * np.sin(angle)
            column += 0.8 * size * np.cos(angle)
            angle += self.random.normal(0, 1.2)
            size *= self.random.uniform(0.6, 1.1)
            width = size / self._between(1, 5)
        raggedness = min(depth.max(), 20) * self._between(0.08, 0.5)
        depth = depth + float(raggedness) * self._noise(1.4, 1.8, 2.4)
        if self._chance(0.55):  # more patches of the same decay
            others = self._noise(1.4, 1.8, 2.4) - self.random.uniform(0.5, 1.8)
            depth = np.maximum(depth, 4 * others)
        return depth

    def _choose_patch(self, depth: np.ndarray) -> np.ndarray:
        """The deepest patch, with its islands, and often drawn generously."""
        labels, _ = ndimage.label(depth > -0.4, np.ones((3, 3)))
        patch = labels == labels.flat[depth.argmax()]
        if self._chance(0.4):
            softened = ndimage.gaussian_filter(patch.astype(np.float32), self._between(1, 3))
            patch |= softened > 0.25
        outside, count = ndimage.label(~patch)
        is_small = np.bincount(outside.ravel(), minlength=count + 1) < 0.03 * patch.sum()
        return patch | is_small[outside]

    def _draw_colour(self) -> np.ndarray:
        """Mostly the greys and earths of plaster and stone, as 3 x 1 x 1."""
        warmth = self.random.normal(0.08, 0.12) * np.array([1, 0, -1.2])
        tint = self.random.normal(0, 0.25 if self._chance(0.3) else 0.03, 3)
        colour = self.random.uniform(0.15, 0.85) * np.exp(warmth + tint)
        return colour.clip(0, 0.95).astype(np.float32)[:, None, None]

    def _draw_surface(self, photos: list[np.ndarray]) -> np.ndarray:
        """Part of a photo, often in another colour and with more or less of its texture."""
        photo = photos[self.random.integers(len(photos))]
        surface = self._crop(photo).transpose(2, 0, 1).astype(np.float32, order="C") / 255
        if self._chance(0.5):
            texture = (surface + 0.05) / (_mean_colour(surface) + 0.05)
            surface = self._draw_colour() * texture ** self._between(0.2, 1.3)
        return surface

    def _draw_filling(self, picture: np.ndarray) -> np.ndarray:
        """What shows where the surface has decayed."""
        kind = self.random.random()
        grain = 1 + self._between(0.01, 0.12) * self._noise(0.5, 1, 1.4)
        if kind < 0.35:  # plaster or ground
            return self._draw_colour() * grain
        if kind < 0.6:  # stone or growth
            return self._draw_surface(self.walls)
        if kind < 0.8:  # a stain or a veil, through which the surface shows
            share = self.random.uniform(0.25, 0.7)
            return (1 - share) * picture + share * self._draw_colour()
        # An underlayer, of nearly the colour that the surface has in the middle.
        shift = self.random.normal(0.15, 0.2) + self.random.normal(0, 0.1, (3, 1, 1))
        return _mean_colour(picture[:, 40:56, 40:56]) * np.exp(shift).astype(np.float32) * grain

    def _draw_spalling(self, picture: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """The same material, broken open: rough, blotchy, and often with a rusty bar in it."""
        shift = self.random.normal(-0.1, 0.25) + self.random.normal(0, 0.05, (3, 1, 1))
        relief = self._between(0.08, 0.35) * self._noise(0.5, 1)
        relief = relief + self._between(0.05, 0.35) * self._noise(1.4, 1.8)
        filling = _mean_colour(picture) * np.exp(shift + relief).astype(np.float32)
        if self._chance(0.45):
            return filling
        rows, columns = np.nonzero(depth > 0.5 * depth.max())
        _, axes = np.linalg.eigh(np.cov(columns, rows, bias=True))
        angle = np.arctan2(axes[1, 1], axes[0, 1]) + self.random.normal(0, 0.15)
        row, column = np.unravel_index(depth.argmax(), depth.shape) + self.random.normal(0, 1.5, 2)
        _, across = self._axes(row, column, angle)
        half_width = float(depth.max()) * self._between(0.08, 0.35)
        distance = np.abs(across + 0.6 * self._noise(1.4)) - half_width
        stain = np.exp(-np.maximum(distance, 0) / self._between(1, 6)) * self.random.random()
        filling = filling * (1 + stain * RUST_TINT)
        bar = RUST * self._between(0.4, 1.8) * np.exp(relief)
        return filling + np.clip(0.5 - distance, 0, 1) * (bar - filling)

    def _paint(self, picture: np.ndarray, filling: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """The picture with the filling where the depth is positive."""
        if self._chance(0.3):  # a second layer, or dirt
            share = np.clip(self._between(1, 6) * (self._noise(1.4, 1.8, 2.4) - 0.5), 0, 1)
            share = share * self.random.uniform(0.3, 1)
            filling = filling + share * (self._draw_filling(filling) - filling)
        seen_depth = depth
        if self._chance(0.3):  # flaking: a person draws around the flakes
            flakes = self._between(0.7, 3.5) * self._noise(0.5, 1)
            seen_depth = np.minimum(depth, self._between(1.5, 8)) + flakes - 0.5
        softness_px = self._between(1.5, 5) if self._chance(0.2) else 0.9
        cover = np.clip(0.5 + seen_depth / softness_px, 0, 1)
        picture = picture + cover * (filling - picture)
        if self._chance(0.35):  # a step, with light on one side and shadow on the other
            hollow = np.clip(depth / self._between(1, 4), 0, 1)
            slope = np.tensordot(self.random.normal(0, 0.8, 2), np.gradient(hollow), 1)
            picture = picture * np.exp(np.minimum(slope, 0.3) - 0.4 * np.abs(slope))
        return picture

    def _photograph(self, picture: np.ndarray) -> np.ndarray:
        """With uneven light, blur and noise."""
        picture = picture * np.exp(self._between(0.01, 0.16) * self._noise(2.4))
        if self._chance(0.15):  # the edge of a shadow, across decay and surface alike
            row, column = self.random.uniform(0, SIDE, 2)
            _, across = self._axes(row, column, self.random.uniform(0, 2 * np.pi))
            shade = np.clip(across / self._between(1, 10), 0, 1)
            picture = picture * (1 - self.random.uniform(0.1, 0.5) * shade)
        if self._chance(0.35):
            sigma = self._between(0.4, 1.2)
            picture = ndimage.gaussian_filter(picture, (0, sigma, sigma))
        picture = picture + self._between(0.001, 0.012) * self._noise(0.5)
        return picture.clip(0, 1).astype(np.float32)
