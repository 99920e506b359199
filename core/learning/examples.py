"""Labelled pictures for the hint network, and the varied crops that it learns from."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio import features
from rasterio.transform import Affine
from shapely import Geometry

from ..base.classes import CLASSES
from ..geometry.arrays import Geometries, Image
from ..hints.hints import MAPS, OUTLINE_REACH_M
from ..hints.network import LARGEST_ZOOM, WORKING_SCALE
from ..sources.tone import dark_on_light, grey, resized, rgb, stretched

USUAL_OCTAVES = (-0.7, 0.45)  # how far from the working scale the classes are learnt
PROBE_OCTAVES = (-3.8, 1.8)  # and the scale, which has to be found from anywhere
PROBE_SHARE = 0.14
FREEHAND_SHARE = 0.04
ANYWHERE_SHARE = 0.12  # of crops, so that titles, legends and the middles of halls are seen too
COARSE_SHARE, COARSE_SCALES = 0.22, (7.0, 26.0)  # crops that are shrunk to so many px/m first, as thumbnails are
SMALLEST_HOLE_M2 = 1.5  # a column has no outline of its own, because most labelled sets leave it out


def bits(classes: Iterable[str]) -> int:
    """A set of classes as one number, so that a pixel can say "any of these"."""
    return sum(1 << CLASSES.index(name) for name in set(classes))


ANYTHING = bits(CLASSES)
# Above the classes, a label has two bits for each map: whether it is known here, and whether it is set.
KNOWN = {name: 1 << len(CLASSES) + 2 * index for index, name in enumerate(MAPS)}
SET = {name: 2 * bit for name, bit in KNOWN.items()}


@dataclass(frozen=True)
class Example:
    picture: Image
    labels: NDArray[np.uint16]  # `bits` of the classes that each pixel could be, with `KNOWN` and `SET`
    pixels_per_metre: float
    working_scale: float  # px/m, at which the network would be shown the original
    scale_is_known: bool = True


@dataclass(frozen=True)
class Crop:
    picture: Image
    labels: NDArray[np.uint16]
    octaves: float  # NaN where the scale is not known
    weight: float


def labelled_example(
    full: Image,
    shapes: Iterable[tuple[Geometry, int]],
    pixels_per_metre: float,
    scale_is_known: bool = True,
    rooms: Geometries | None = None,
    lettering: Geometries | None = None,
) -> Example:
    """`shapes` pairs polygons (x = column, y = -row) with their `bits`; later ones lie on top."""
    working_scale = min(WORKING_SCALE, LARGEST_ZOOM * pixels_per_metre)
    # Fine enough for the largest ordinary crop, and small enough to keep a set in memory.
    scale = float(np.clip(pixels_per_metre, working_scale, WORKING_SCALE * 2 ** USUAL_OCTAVES[1]))
    picture = stretched(dark_on_light(resized(full, scale / pixels_per_metre)))
    pixels = Affine.scale(full.shape[1] / picture.shape[1], -full.shape[0] / picture.shape[0])

    def painted(pairs: Iterable[tuple[Geometry, int]], fill: int = 0) -> NDArray[np.uint16]:
        solid = [(shape, value) for shape, value in pairs if not shape.is_empty]
        blank = np.full(picture.shape[:2], fill, np.uint16)
        return features.rasterize(solid, out=blank, transform=pixels) if solid else blank

    labels = painted(shapes, ANYTHING)
    if rooms is not None:
        rings, owners = shapely.get_rings(shapely.get_parts(rooms), return_index=True)
        is_shell = np.diff(owners, prepend=-1) > 0
        rings = rings[is_shell | (shapely.area(shapely.polygons(rings)) > SMALLEST_HOLE_M2 * pixels_per_metre**2)]
        bands = shapely.buffer(rings, OUTLINE_REACH_M * WORKING_SCALE / working_scale * pixels_per_metre, quad_segs=2)
        open_ground = (labels & bits(["wall", "door", "window"]) == 0) * np.uint16(KNOWN["outline"])
        labels |= open_ground | painted((band, KNOWN["outline"] | SET["outline"]) for band in bands)
    if lettering is not None:
        labels |= KNOWN["lettering"] | painted((box, SET["lettering"]) for box in lettering)
    return Example(picture, labels, scale, working_scale, scale_is_known)


def random_crop(example: Example, rng: np.random.Generator, size: int) -> Crop:
    """A square of the example, turned, mirrored, rescaled and worn."""
    usual = np.log2(example.working_scale / WORKING_SCALE)
    probe = example.scale_is_known and rng.random() < PROBE_SHARE
    octaves = rng.uniform(*PROBE_OCTAVES) if probe else usual + rng.triangular(USUAL_OCTAVES[0], 0, USUAL_OCTAVES[1])
    zoom = WORKING_SCALE * 2**octaves / example.pixels_per_metre
    centre = _near_structure(example, rng) + rng.normal(0, 32, 2) / zoom
    linear = _random_turn(rng) * zoom
    reach = np.abs(np.linalg.inv(linear)).sum(1) * size / 2 + 8
    corner = np.clip(centre - reach, 0, np.array(example.labels.shape[::-1]) - 2).astype(int)
    end = np.maximum((centre + reach).astype(int), corner + 2)
    window = np.s_[corner[1] : end[1], corner[0] : end[0]]
    source = example.picture[window]
    coarse = example.pixels_per_metre > WORKING_SCALE and rng.random() < COARSE_SHARE
    kept = np.exp(rng.uniform(*np.log(COARSE_SCALES))) / example.pixels_per_metre if coarse else 1.0
    small = resized(_with_heavier_lines(source, rng), min(zoom, kept))

    offset = size / 2 - linear @ (centre - corner)
    shrunk = np.divide(source.shape[1::-1], small.shape[1::-1])
    method = cv2.INTER_CUBIC if coarse else cv2.INTER_LINEAR
    picture = _warp(stretched(small) if coarse and rng.random() < 0.7 else small, linear * shrunk, offset, size, method)
    # Past a sheet with outside in its corner there is more outside. Blank paper would otherwise be seen only as floor.
    beyond = int(example.labels[0, 0]) if not example.labels[0, 0] & bits(["room", "wall"]) else ANYTHING
    labels = _warp(example.labels[window], linear, offset, size, cv2.INTER_NEAREST, beyond)
    if rng.random() < FREEHAND_SHARE:
        picture, labels = _freehand(picture, labels, rng)
    # Far from its usual size a drawing still tells its scale, but hardly its classes.
    weight = float(np.interp(abs(octaves - usual), [0.8, 1.0, 2.0], [1, 0.4, 0]))
    return Crop(_recoloured(rgb(picture), rng), labels, octaves if example.scale_is_known else np.nan, weight)


def _near_structure(example: Example, rng: np.random.Generator) -> np.ndarray:
    """A point (x, y) on a wall, an opening or a room's edge: most of a sheet teaches nothing."""
    points = rng.integers(0, example.labels.shape, (600, 2))
    labels = example.labels[points[:, 0], points[:, 1]]
    telling = (labels & bits(["room", "outside", "porch", "object", "void"]) == 0) | (labels & SET["outline"] > 0)
    if rng.random() < ANYWHERE_SHARE:
        telling = labels != ANYTHING
    return points[telling.argmax(), ::-1].astype(float)


def _random_turn(rng: np.random.Generator) -> np.ndarray:
    degrees = 90 * rng.integers(4) + rng.choice([0, rng.normal(0, 1.5), rng.uniform(0, 90)], p=[0.55, 0.17, 0.28])
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    stretch = np.exp(rng.normal(0, 0.05))
    return np.array([[cosine, -sine], [sine, cosine]]) * [stretch * rng.choice([-1, 1]), 1 / stretch]


def _warp(
    array: np.ndarray, linear: np.ndarray, offset: np.ndarray, size: int, method: int, border: object = (255, 255, 255)
) -> np.ndarray:
    between_centres = np.c_[linear, offset + linear @ [0.5, 0.5] - 0.5]
    return cv2.warpAffine(array, between_centres, (size, size), flags=method, borderValue=border)


def _freehand(picture: Image, labels: np.ndarray, rng: np.random.Generator) -> tuple[Image, np.ndarray]:
    """Lines that waver, as in a sketch or on crumpled paper."""
    wavelength = rng.uniform(15, 45)
    knots = max(2, round(len(labels) / wavelength))
    wobble = cv2.resize(rng.normal(0, wavelength / 20, (knots, knots, 2)), labels.shape, interpolation=cv2.INTER_CUBIC)
    places = (np.indices(labels.shape).T + wobble).astype(np.float32)
    return (
        cv2.remap(picture, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE),
        cv2.remap(labels, places, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE),
    )


def _with_heavier_lines(picture: Image, rng: np.random.Generator) -> Image:
    if rng.random() < 0.08 and picture.size < 3e6:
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
        noise = rng.standard_normal((*picture.shape[:2], 1), np.float32) * rng.uniform(2, 12)
        picture = np.clip(picture + noise, 0, 255).astype(np.uint8)
    if rng.random() < 0.12:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))]
        picture = cv2.imdecode(cv2.imencode(".jpg", picture, quality)[1], cv2.IMREAD_COLOR)
    return picture
