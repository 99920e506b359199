"""Labelled pictures for the hint network, and the varied crops that it learns from."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from rasterio import features
from rasterio.transform import Affine
from shapely import Geometry

from ..base.classes import CLASSES
from ..geometry.arrays import Image
from ..sources.tone import dark_on_light, grey, resized, rgb, stretched
from .network import WORKING_SCALE

CROP = 224
STORED_SCALE = 60.0  # px/m; enough for the largest ordinary crop, and small enough to keep a set in memory
USUAL_OCTAVES = (-0.6, 0.45)  # how far from the working scale the classes are learnt
PROBE_OCTAVES = (-3.0, 1.8)  # and the scale, which has to be found from anywhere
PROBE_SHARE = 0.16
FREEHAND_SHARE = 0.05
ANYWHERE_SHARE = 0.06  # of crops, so that titles and legends are seen too


def bits(classes: Iterable[str]) -> int:
    """A set of classes as one number, so that a pixel can say "any of these"."""
    return sum(1 << CLASSES.index(name) for name in set(classes))


ANYTHING = bits(CLASSES)


@dataclass(frozen=True)
class Example:
    picture: Image
    allowed: NDArray[np.uint16]  # `bits` of the classes that each pixel could be
    pixels_per_metre: float
    scale_is_known: bool = True


@dataclass(frozen=True)
class Crop:
    picture: Image
    allowed: NDArray[np.uint16]
    octaves: float  # NaN where the scale is not known
    weight: float


def labelled_example(
    full: Image, shapes: Iterable[tuple[Geometry, int]], pixels_per_metre: float, scale_is_known: bool = True
) -> Example:
    """`shapes` pairs polygons (x = column, y = -row) with their `bits`; later ones lie on top."""
    factor = min(1.0, STORED_SCALE / pixels_per_metre)
    picture = stretched(dark_on_light(resized(full, factor)))
    pixels = Affine.scale(full.shape[1] / picture.shape[1], -full.shape[0] / picture.shape[0])
    allowed = features.rasterize(shapes, picture.shape[:2], fill=ANYTHING, transform=pixels, dtype="uint16")
    return Example(picture, allowed, pixels_per_metre * factor, scale_is_known)


def random_crop(example: Example, rng: np.random.Generator) -> Crop:
    """A square of the example, turned, mirrored, rescaled and worn."""
    probe = example.scale_is_known and rng.random() < PROBE_SHARE
    octaves = rng.uniform(*PROBE_OCTAVES) if probe else rng.triangular(USUAL_OCTAVES[0], 0, USUAL_OCTAVES[1])
    zoom = WORKING_SCALE * 2**octaves / example.pixels_per_metre
    centre = _near_structure(example, rng) + rng.normal(0, CROP / 7, 2) / zoom
    reach = 0.8 * CROP / zoom
    corner = np.clip(centre - reach, 0, np.array(example.allowed.shape[::-1]) - 2).astype(int)
    end = np.maximum((centre + reach).astype(int), corner + 2)
    window = np.s_[corner[1] : end[1], corner[0] : end[0]]
    source = np.ascontiguousarray(example.picture[window])
    small = resized(_worn_lines(source, rng), min(zoom, 1.0))

    linear = _random_turn(rng) * zoom
    offset = CROP / 2 - linear @ (centre - corner)
    shrunk = np.divide(source.shape[1::-1], small.shape[1::-1])
    picture = _warp(small, linear * shrunk, offset, cv2.INTER_LINEAR, (255, 255, 255))
    allowed = _warp(np.ascontiguousarray(example.allowed[window]), linear, offset, cv2.INTER_NEAREST, ANYTHING)
    if rng.random() < FREEHAND_SHARE:
        picture, allowed = _freehand(picture, allowed, rng)
    weight = 0.25 if abs(octaves) > 0.9 else 1.0
    return Crop(_recoloured(rgb(picture), rng), allowed, octaves if example.scale_is_known else np.nan, weight)


def _near_structure(example: Example, rng: np.random.Generator) -> np.ndarray:
    """A point (x, y) on a wall or opening: most of a sheet teaches nothing."""
    points = rng.integers(0, example.allowed.shape, (400, 2))
    on_structure = example.allowed[points[:, 0], points[:, 1]] & bits(["room", "outside", "porch", "object"]) == 0
    on_structure[0] |= rng.random() < ANYWHERE_SHARE
    return points[on_structure.argmax(), ::-1].astype(float)


def _random_turn(rng: np.random.Generator) -> np.ndarray:
    degrees = 90 * rng.integers(4) + rng.choice([0, rng.normal(0, 1.5), rng.uniform(0, 90)], p=[0.55, 0.17, 0.28])
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    stretch = np.exp(rng.normal(0, 0.05))
    return np.array([[cosine, -sine], [sine, cosine]]) * [stretch * rng.choice([-1, 1]), 1 / stretch]


def _warp(array: np.ndarray, linear: np.ndarray, offset: np.ndarray, method: int, border: object) -> np.ndarray:
    between_centres = np.c_[linear, offset + linear @ [0.5, 0.5] - 0.5]
    return cv2.warpAffine(array, between_centres, (CROP, CROP), flags=method, borderValue=border)


def _freehand(picture: Image, allowed: np.ndarray, rng: np.random.Generator) -> tuple[Image, np.ndarray]:
    """Lines that waver, as in a sketch or on crumpled paper."""
    knots = rng.integers(5, 16)
    wobble = cv2.resize(rng.normal(0, 11 / knots, (knots, knots, 2)), (CROP, CROP), interpolation=cv2.INTER_CUBIC)
    places = (np.indices((CROP, CROP)).T + wobble).astype(np.float32)
    return (
        cv2.remap(picture, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE),
        cv2.remap(allowed, places, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE),
    )


def _worn_lines(picture: Image, rng: np.random.Generator) -> Image:
    """What a poor scan or a thumbnail does before the picture is brought to the working scale."""
    choice = rng.random()
    if choice < 0.1:
        small = resized(picture, rng.uniform(0.28, 0.6))
        return cv2.resize(small, picture.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    if choice < 0.15:
        return cv2.addWeighted(picture, 0.4, cv2.erode(picture, np.ones((3, 3), np.uint8)), 0.6, 0)
    return picture


def _recoloured(picture: Image, rng: np.random.Generator) -> Image:
    choice = rng.random()
    if choice < 0.2:
        picture = rgb(grey(picture))
    elif choice < 0.6:
        picture = np.ascontiguousarray(picture[..., rng.permutation(3)])
    ink, paper = np.zeros(3), np.full(3, 255.0)
    if rng.random() < 0.4:
        ink += rng.uniform(0, 90) + rng.uniform(0, 60, 3) * (rng.random() < 0.4)
    if rng.random() < 0.3:
        paper -= rng.uniform(0, 30) + rng.uniform(0, 35, 3) * (rng.random() < 0.5)
    if rng.random() < 0.04:
        ink, paper = paper, ink
    ramp = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.3))
    picture = cv2.LUT(picture, (ink + ramp * (paper - ink)).astype(np.uint8)[None])
    if rng.random() < 0.12:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 0.9))
    if rng.random() < 0.15:
        noise = rng.standard_normal((CROP, CROP, 1), np.float32) * rng.uniform(2, 12)
        picture = np.clip(picture + noise, 0, 255).astype(np.uint8)
    if rng.random() < 0.12:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))]
        picture = cv2.imdecode(cv2.imencode(".jpg", picture, quality)[1], cv2.IMREAD_COLOR)
    return picture
