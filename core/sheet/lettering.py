"""Erase lettering, and keep the lines that it touches."""

from itertools import combinations

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..geometry.arrays import Integers, Mask
from .components import components

SMALLEST_GLYPH = 5  # pixels; smaller marks vanish with the lines anyway
LARGEST_GLYPH_SHARE = 0.05  # of the sheet
MOST_LINES_THROUGH_A_WORD = 8  # more is hatching, where lines cannot be told from letters


def without_text(ink: Mask) -> Mask:
    marks = components(ink, diagonal=True)
    (corners, sizes), areas = marks.boxes, marks.areas
    longer, shorter = sizes.max(1), sizes.min(1)
    # A column is as small as a letter, but solid and squat.
    column = (areas > 0.75 * longer * shorter) & (longer < 2 * shorter)
    could_be = (longer >= SMALLEST_GLYPH) & (longer <= max(LARGEST_GLYPH_SHARE * max(ink.shape), 24)) & ~column
    glyphs = np.flatnonzero(could_be)
    words = (
        [glyphs[word] for word in _words(corners[glyphs] + sizes[glyphs] / 2, longer[glyphs])]
        if len(glyphs) > 1
        else []
    )
    if not words:
        return ink
    cleaned = marks.painted(~np.isin(np.arange(marks.count), np.concatenate(words)))
    for members in words:
        _erase_touching(cleaned, corners[members].min(0), (corners[members] + sizes[members]).max(0))
    return cleaned


def _words(centres: np.ndarray, sizes: Integers) -> list[Integers]:
    """Groups of marks that are close together and alike in size."""
    distances, nearest = KDTree(centres).query(centres, min(4, len(centres)))
    larger, smaller = np.maximum(sizes[:, None], sizes[nearest]), np.minimum(sizes[:, None], sizes[nearest])
    first, rank = np.nonzero((distances < 1.35 * larger) & (larger < 2.2 * smaller))
    links = coo_array((np.ones(len(first)), (first, nearest[first, rank])), shape=(len(sizes),) * 2)
    groups = connected_components(links, directed=False)[1]
    words = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    return [word for word in words if len(word) > 1]


def _erase_touching(ink: Mask, low: Integers, high: Integers) -> None:
    """Around a word, keep only the straight lines that pass through. If any other comes in, keep everything."""
    size = high - low
    reach = np.where(size == size.max(), 1.3 * size.min(), 0.3 * size.min()).astype(int) + 1
    (left, top), (right, bottom) = np.maximum(low - reach, 0), high + reach
    window = ink[top:bottom, left:right]
    rim = window.copy()
    rim[1:-1, 1:-1] = False
    count, entries = cv2.connectedComponents(rim.view(np.uint8))
    if not 2 <= count <= 2 * MOST_LINES_THROUGH_A_WORD + 1:
        return
    on_rim = cv2.findNonZero(rim.view(np.uint8))[:, 0]
    points = [on_rim[entries[on_rim[:, 1], on_rim[:, 0]] == entry] for entry in range(1, count)]
    kept = np.zeros(window.shape, np.uint8)
    explained: set[int] = set()
    for pair in [*combinations(range(count - 1), 2), *((entry,) for entry in range(count - 1))]:
        ends = np.concatenate([points[entry] for entry in pair])
        band = cv2.fillConvexPoly(np.zeros_like(kept), cv2.convexHull(ends), 1)
        if max(cv2.boundingRect(ends)[2:]) > size.min() and cv2.mean(window.view(np.uint8), band)[0] > 0.85:
            kept |= band
            explained.update(pair)
    if len(explained) == count - 1:
        window &= cv2.dilate(kept, np.ones((3, 3), np.uint8)) > 0
