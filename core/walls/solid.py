"""Past the paper: snap the probability to the areas that the ink fills or encloses, which gives solid walls."""

import cv2
import numpy as np

from ..geometry.arrays import Image
from ..sheet.ink import square
from .drawing import Drawing
from .structure import Notation

LIKELY_SOLID, LIKELY_PATTERN, LIKELY_CELL = 0.6, 0.4, 0.45
HEAVY_SHARE = 0.75  # of the weight of the lines that step 1 found
SEEDED_SHARE = 0.2  # of a piece of wall, which step 1 must have found
SMALLEST_SHARE = 0.025  # of the drawing's size; a shorter wall that stands alone is furniture


def snapped(
    drawing: Drawing, notation: Notation, probability: Image, segments: Image, thinnest: float, thickest: float
) -> Image:
    """A mask of 0 and 1."""
    ink, evidence = drawing.ink, np.maximum(probability, 255 * segments)
    if notation is Notation.BLACK:
        likely = drawing.solid & (evidence > 255 * LIKELY_SOLID)
        # Where black furniture touches the walls, the piece is mostly not wall, and only its likely part counts.
        walls = _joined_to(drawing.solid, likely) | likely
        return cv2.morphologyEx(walls, cv2.MORPH_CLOSE, square(3))
    count, cells = cv2.connectedComponents(1 - ink, connectivity=4)
    areas = np.bincount(cells[::2, ::2].ravel(), minlength=count)
    means = np.bincount(cells[::2, ::2].ravel(), evidence[::2, ::2].ravel(), count) / np.maximum(areas, 1) / 255
    broad = np.zeros(count, bool)
    broad[cells[cv2.erode(1 - ink, square(1.6 * thickest)).view(bool)]] = True
    if notation is Notation.HOLLOW:  # the panes of a window are slimmer than any wall
        roomy = np.zeros(count, bool)
        roomy[cells[cv2.erode(1 - ink, square(max(1, 0.5 * (thinnest - 2 * drawing.pen)))).view(bool)]] = True
        broad |= ~roomy
    inside = (means > LIKELY_CELL) & ~broad
    inside[0] = False
    hollow = inside.view(np.uint8).take(cells)
    walls = hollow | segments | (ink & cv2.dilate(hollow, square(2 * drawing.pen + 4 * (notation is Notation.HOLLOW))))
    if notation is Notation.PATTERNED:
        walls |= ink & (evidence > 255 * LIKELY_PATTERN)
    walls = cv2.morphologyEx(walls, cv2.MORPH_CLOSE, square(max(3, 0.3 * thickest)))
    if notation is Notation.PATTERNED:
        walls &= _between_heavy_lines(drawing, segments, thickest)
    walls = cv2.morphologyEx(walls, cv2.MORPH_OPEN, square(drawing.pen + 2))
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(walls)
    long = stats[:, 2:4].max(1) > SMALLEST_SHARE * drawing.size
    long &= np.bincount(pieces[segments.view(bool)], minlength=len(long)) > SEEDED_SHARE * stats[:, cv2.CC_STAT_AREA]
    long[0] = False
    return long.view(np.uint8).take(pieces)


def _between_heavy_lines(drawing: Drawing, segments: Image, thickest: float) -> Image:
    """A bath's rim or a sink's ribs look like a pattern, but are drawn in a lighter pen than a wall's faces."""
    weight = cv2.blur(drawing.darkness, (drawing.pen + 2 | 1,) * 2)
    heavy = weight > HEAVY_SHARE * np.quantile(weight[(segments & drawing.ink).view(bool)], 0.75)
    between = cv2.morphologyEx(heavy.view(np.uint8), cv2.MORPH_CLOSE, square(1.7 * thickest))
    return cv2.dilate(between, square(drawing.pen + 1))


def _joined_to(mask: Image, seeds: Image) -> Image:
    count, pieces = cv2.connectedComponents(mask)
    inked = np.flatnonzero(mask.view(bool))
    labels = pieces.ravel()[inked]
    kept = np.bincount(labels, seeds.ravel()[inked], count) > 0.25 * np.bincount(labels, minlength=count)
    return kept.view(np.uint8).take(pieces)
