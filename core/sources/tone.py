"""Resizing pictures, and bringing any drawing to dark lines on white paper."""

import cv2
import numpy as np

from ..geometry.arrays import Image

LEAST_CONTRAST = 48  # grey levels; stretching less than this over the whole range would only amplify noise
DARK_PAPER = 100
PLAIN_SHARE = 0.12


def grey(image: Image) -> Image:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def rgb(image: Image) -> Image:
    return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)


def resized(image: Image, factor: float) -> Image:
    """Resize so that the result spans exactly the same sheet, averaging when it shrinks."""
    size = tuple(max(1, round(side * factor)) for side in image.shape[1::-1])
    # OpenCV halves several times faster than it averages over any other ratio.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        half = (image.shape[1] // 2, image.shape[0] // 2)
        image = cv2.resize(image, half, interpolation=cv2.INTER_LINEAR_EXACT)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)


def levels(image: Image, *shares: float) -> list[int]:
    """The grey levels below which these shares of the pixels lie."""
    some_rows = np.ascontiguousarray(image[:: 1 + 2 * (len(image) > 1000)])
    below = np.cumsum(cv2.calcHist([grey(some_rows)], [0], None, [256], [0, 256]).ravel(), dtype=np.float64)
    return np.searchsorted(below, np.multiply(shares, below[-1])).tolist()


def is_a_drawing(image: Image) -> bool:
    """A drawing has plain paper somewhere, however it is lit: patches that differ far less than its lines do."""
    step = max(1, max(image.shape) // 600)
    shades = grey(np.ascontiguousarray(image[::step, ::step]))
    ranges = cv2.morphologyEx(cv2.blur(shades, (3, 3)), cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    plain, strongest = levels(ranges, 0.15, 0.9995)
    return plain <= PLAIN_SHARE * strongest


def dark_on_light(image: Image) -> Image:
    """Invert a drawing whose paper is dark."""
    darkest, paper, lightest = levels(image, 0.002, 0.5, 0.998)
    return 255 - image if paper < DARK_PAPER and lightest - paper > paper - darkest else image


def stretched(image: Image) -> Image:
    """Make the paper white and the darkest lines black."""
    ink, paper = levels(image, 0.002, 0.85)
    gain = 255 / max(paper - ink, LEAST_CONTRAST)
    return cv2.LUT(image, np.clip(255 + (np.arange(256) - paper) * gain, 0, 255).astype(np.uint8))
