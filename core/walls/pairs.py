"""Pairs of parallel lines, at several angles (section II.A, wall-segment candidates)."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..geometry.arrays import Floats, Image, Integers, Mask
from ..geometry.coverage import groups_of
from .drawing import Drawing

ANGLE_STEP, SHORTEST_LINE = 15, 10  # the paper's: degrees, pixels
THICKEST_SHARE = 0.05  # of the drawing's size
LEAST_ASPECT = 1.8
NO_LINE = 10**6


class Segments(NamedTuple):
    corners: Floats  # (segment, 4, 2)
    thickness: Floats  # over both lines
    length: Floats
    pattern: Floats  # the share of the space between its lines that is ink
    pen: Floats  # the thickness of its thinner line; that of the whole, where it is one black run
    clearance: Floats  # to the nearest line on either side

    @property
    def middles(self) -> np.ndarray:
        return self.corners.mean(1) @ np.array([1, 1j])

    @property
    def directions(self) -> np.ndarray:
        return (self.corners[:, 3] - self.corners[:, 0]) @ np.array([1, 1j]) / self.length

    def rows(self, chosen: Mask | Integers) -> "Segments":
        return Segments(*(part[chosen] for part in self))

    def mask(self, shape: tuple[int, ...]) -> Image:
        mask = np.zeros(shape, np.uint8)
        for corners in np.rint((self.corners - 0.5) * 4).astype(np.int32):
            cv2.fillConvexPoly(mask, corners, 1, cv2.LINE_8, 2)
        return mask


def joined(parts: list[Segments]) -> Segments:
    return Segments(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))


def find_pairs(drawing: Drawing, skew: float, black: bool, slanted: bool = True) -> Segments:
    """With `black`, the two lines are the edges of one run of solid ink."""
    turns = range(0, 90, ANGLE_STEP) if slanted else [0]
    return joined([part for turn in turns for part in _pairs_at(drawing, skew + turn, black, turn == 0)])


def skew_of(ink: Image) -> float:
    """The degrees by which the commonest direction of long lines is off the axes."""
    contours = [one for one in cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0] if len(one) > 3]
    outlines = [cv2.approxPolyDP(contour, 1.5, True)[:, 0] @ np.array([1, 1j]) for contour in contours]
    sides = np.concatenate([[0j], *(outline - np.roll(outline, 1) for outline in outlines)])
    degrees, weights = (np.angle(sides, deg=True) + 45) % 90, np.abs(sides) ** 2
    peak = gaussian_filter1d(np.bincount((degrees * 4).astype(int) % 360, weights, 360), 2, mode="wrap").argmax() / 4
    near = np.abs(degrees - peak) < 1
    skew = float(np.average(degrees[near], weights=weights[near] + 1e-9) - 45) if near.any() else 0.0
    return skew if abs(skew) > 0.15 else 0.0


def _pairs_at(drawing: Drawing, degrees: float, black: bool, along_axes: bool) -> list[Segments]:
    """In the drawing turned by `degrees`, those that run down it and those that run across."""
    ink, turn = (
        drawing.darkness * drawing.solid if black else drawing.darkness,
        cv2.getRotationMatrix2D((0, 0), degrees, 1),
    )
    if degrees:
        corners = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * ink.shape[::-1] @ turn[:, :2].T
        turn[:, 2] = -corners.min(0)
        ink = cv2.warpAffine(ink, turn, tuple(np.ptp(corners, axis=0).astype(int) + 1), flags=cv2.INTER_NEAREST)
    # A slanted line must be longer than hatching is, which would otherwise pass for thousands of walls.
    shortest = max(SHORTEST_LINE, 3 * drawing.pen, drawing.size * (0.008 if along_axes else 0.03))
    back, found = cv2.invertAffineTransform(turn), []
    for order, image in ((1, ink), (-1, cv2.transpose(ink))):
        segments = _upright_pairs(image, int(shortest) | 1, THICKEST_SHARE * drawing.size, black)
        found.append(
            segments._replace(corners=(segments.corners[..., ::order] - 0.5) @ back[:, :2].T + back[:, 2] + 0.5)
        )
    return found


def _upright_pairs(darkness: Image, shortest: int, thickest: float, black: bool) -> Segments:
    ink = cv2.threshold(darkness, 0, 1, cv2.THRESH_BINARY)[1]
    lines = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((shortest, 1), np.uint8))
    width = lines.shape[1] + 1
    edges = np.flatnonzero(np.diff(cv2.copyMakeBorder(lines, 0, 0, 1, 1, cv2.BORDER_CONSTANT).view(bool), axis=1))
    starts, ends = edges[::2], edges[1::2]
    strokes = (
        np.add.reduceat(np.r_[darkness[lines.view(bool)], 0], np.cumsum(np.r_[0, ends - starts]), dtype=int)[:-1] / 255
    )
    gaps = np.where(starts[1:] // width == starts[:-1] // width, starts[1:] - ends[:-1], NO_LINE)
    around = np.minimum(np.r_[NO_LINE, gaps, NO_LINE], thickest)
    if black:  # the two lines are the edges of one black run
        kept, pens, clear = np.ones(len(starts), bool), strokes, np.minimum(around[:-1], around[1:])[: len(starts)]
    else:
        alike = np.abs(np.diff(gaps)) <= 1 + 0.1 * gaps[1:]
        ladder = (
            np.r_[False, alike] & np.r_[alike, False] if len(gaps) else np.zeros(0, bool)
        )  # stairs, tiles and boards
        clear = np.minimum(around[:-2], around[2:])
        pens = np.minimum(strokes[:-1], strokes[1:])
        starts, ends, kept = starts[:-1], ends[1:], (gaps < NO_LINE) & ~ladder
    kept &= ends - starts <= thickest
    starts, ends, pens, clear = starts[kept], ends[kept], pens[kept], clear[kept]
    below = np.minimum(np.searchsorted(starts, starts + width - 1), max(len(starts) - 1, 0))
    follows = np.flatnonzero((np.abs(starts[below] - starts - width) <= 1) & (np.abs(ends[below] - ends - width) <= 1))
    group = groups_of(len(starts), follows, below[follows])
    length = np.bincount(group).astype(float)
    left, thickness, middle, pen, clearance = (
        np.bincount(group, v) / length for v in (starts % width, ends - starts, starts // width, pens, clear)
    )
    long = length >= np.maximum(LEAST_ASPECT * thickness, shortest)
    left, thickness, length, top = left[long], thickness[long], length[long], (middle - (length - 1) / 2)[long]
    boxes = np.c_[left, left + thickness, top, top + length]
    # A pattern crosses the middle of the wall, which the ragged edges of its two lines do not reach.
    middles = np.rint(
        np.c_[left + 0.35 * thickness, np.maximum(left + 0.65 * thickness, left + 0.35 * thickness + 1), boxes[:, 2:]]
    )
    pattern = [_pattern(ink[c:d, a:b], lines[c:d, a:b]) for a, b, c, d in middles.astype(int)]
    return Segments(
        boxes[:, [0, 2, 1, 2, 1, 3, 0, 3]].reshape(-1, 4, 2),
        thickness,
        length,
        np.array(pattern),
        pen[long],
        clearance[long],
    )


def _pattern(ink: Image, lines: Image) -> float:
    """The share of ink in the barest third of a segment's middle. Lettering or one more line is no pattern."""
    return float(min(third.mean() for third in np.array_split(ink > lines, 3)))
