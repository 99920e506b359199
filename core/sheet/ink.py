"""Tell ink from paper, and measure the pen."""

import cv2
import numpy as np

from ..geometry.arrays import Image, Mask
from ..sources.tone import grey, resized

FAINTEST_LINE = 24  # grey levels below the paper beside it
SOLID_SHARE = 0.62  # an area darker than this share of the paper is filled with ink, not tinted


def square(size: float) -> Image:
    """An odd kernel: an even one would shift what it filters."""
    return np.ones((int(size) // 2 * 2 + 1,) * 2, np.uint8)


def binarize(picture: Image, widest_line: int = 7) -> Mask:
    """Ink is what is much darker than the paper, or is a line darker than the tint that it is drawn on."""
    shades = grey(picture)
    ridges = cv2.morphologyEx(shades, cv2.MORPH_BLACKHAT, square(widest_line + 2))
    # Most of a sheet is bare, so the median ridge is the grain of the paper.
    grain = float(np.median(ridges[::7, ::7]))
    lines = cv2.compare(ridges, max(FAINTEST_LINE, 4 * grain), cv2.CMP_GT)
    return (lines | cv2.compare(shades, _solid_below(shades), cv2.CMP_LT)) > 0


def _solid_below(shades: Image) -> Image:
    """The level of solid ink at each pixel, which follows uneven light."""
    thumbnail = resized(shades[::4, ::4], min(1.0, 256 / max(shades.shape)))
    paper = cv2.blur(cv2.morphologyEx(thumbnail, cv2.MORPH_CLOSE, square(21)), (9, 9))
    level = cv2.convertScaleAbs(np.maximum(paper, paper.max() // 2), alpha=SOLID_SHARE)
    return cv2.resize(level, shades.shape[::-1], interpolation=cv2.INTER_NEAREST)


def line_thickness(ink: Mask) -> int:
    """The thickness, in pixels, up to which ink is a line between two areas and not an area itself."""
    runs = []
    for scan in (ink[::5], ink[:, ::5].T):
        edges = np.flatnonzero(np.diff(np.pad(scan, ((0, 0), (1, 1))).ravel()))
        runs.append(edges[1::2] - edges[::2])
    counts = np.bincount(np.concatenate(runs), minlength=2)
    # On a drawing of nothing but solid walls, the commonest stroke is a wall.
    plausible = 3 + max(ink.shape) // 500
    pen = int(counts[: plausible + 1].argmax())
    return pen + max(1, pen // 2) if counts[pen] > 0.02 * counts.sum() else 1
