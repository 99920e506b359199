"""Divide the spaces along the ink into floor, furniture, swings and stairs."""

import cv2
import numpy as np

from ..base.classes import CLASSES
from ..geometry.arrays import Integers, Mask
from ..hints.hints import STRUCTURE
from ..sheet.ink import binarize, square
from .cells import grow, ink_cells
from .sheet import Sheet
from .sums import sums_by_label

KINDS = [index for index, name in enumerate(CLASSES) if name not in STRUCTURE]
LINE_THICKNESS_M = 0.06
SMALLEST_CELL_M2 = 0.012
SURE = 0.8  # cells of one kind with hints this sure are one region, so that tiles and hatching do not multiply
SMALLEST_DOUBT_M2 = 0.06
SMALLEST_PIECE_M2 = 0.3  # of furniture or of solid ink that stays a region of its own, however sure the hints are
LARGEST_FURNITURE_M2, WHOLLY_DOUBTED = 4.0, 0.6  # such a cell is one thing that the hints cannot place, not a leak
NARROWEST_LEAK_M = 0.25
GROUNDS = [KINDS.index(CLASSES.index(name)) for name in ("room", "porch", "outside", "lift", "void")]
WALL_MARGIN = 4  # pixels beside the structure whose ink is the wall's own


def floor_labels(sheet: Sheet, structure: Mask, line_thickness: float | None) -> Integers:
    """Labels on the fine grid that run on a little way under the structure, and are 0 beyond that."""
    near_wall = cv2.dilate(structure.view(np.uint8), square(2 * WALL_MARGIN)) > 0
    labels, kinds, whole = _named_cells(sheet, near_wall, line_thickness)
    _cut_leaks(sheet, labels, kinds, near_wall, whole)
    margin = np.flatnonzero(
        cv2.dilate((~near_wall).view(np.uint8), square(2 * WALL_MARGIN + 12)).view(bool) & near_wall
    )
    grow(labels, margin, 2 * WALL_MARGIN + 12)
    return labels


def _named_cells(sheet: Sheet, near_wall: Mask, line_thickness: float | None) -> tuple[Integers, np.ndarray, Mask]:
    """Labels on the fine grid. On the hints' grid, each cell's kind and whether it is to stay whole."""
    scale = sheet.scale_of(near_wall)[0]
    ink = binarize(cv2.resize(sheet.shades, sheet.fine_size, interpolation=cv2.INTER_AREA), 5)
    thickness = max(1, round((line_thickness or LINE_THICKNESS_M) * scale))
    cells, solid = ink_cells(ink, thickness, SMALLEST_CELL_M2 * scale**2, barrier=near_wall)

    counts, sums = sums_by_label(cells[::2, ::2], len(solid), (sheet.hints.probabilities[kind] for kind in KINDS))
    means = sums / np.maximum(counts, 1) / 255
    kind, areas = means.argmax(0), counts * 4 / scale**2
    separate = (means.max(0) < SURE) & (areas > SMALLEST_DOUBT_M2)
    separate |= (solid | (kind == KINDS.index(CLASSES.index("object")))) & (areas > SMALLEST_PIECE_M2)
    names = np.where(separate, len(KINDS) + 1 + np.arange(len(solid)), kind + 1).astype(np.int32)
    names[0] = 0
    whole = separate & (areas < LARGEST_FURNITURE_M2) & (means.max(0) < WHOLLY_DOUBTED)
    return names[cells], kind.astype(np.uint8)[cells[::2, ::2]], whole[cells[::2, ::2]]


def _cut_leaks(sheet: Sheet, labels: Integers, cell_kinds: np.ndarray, near_wall: Mask, whole: Mask) -> None:
    """Where the hints see a broad patch of another kind within a cell, its ink has a gap: cut the patch out."""
    scale = sheet.scale_of(cell_kinds)[0]
    free = ~near_wall[::2, ::2]
    on_ground = cv2.LUT(cell_kinds, np.isin(np.arange(256), GROUNDS).view(np.uint8)).view(bool)
    for number, kind in enumerate(KINDS):
        hinted = (sheet.hints.probabilities[kind] > 127) & free
        # Two grounds are parted by the room cells, whose borders are straight.
        other = ~on_ground if number in GROUNDS else cell_kinds != number
        broad = cv2.erode((hinted & other & ~whole).view(np.uint8), square(NARROWEST_LEAK_M * scale))
        if not cv2.countNonZero(broad):
            continue
        patches = cv2.dilate(broad, square(2.5 * NARROWEST_LEAK_M * scale)) & hinted
        for contour in cv2.findContours(patches, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            if cv2.contourArea(contour, oriented=True) <= 0:  # not a hole
                _repaint(labels, 2 * cv2.approxPolyDP(contour, 0.05 * scale, True) + 1, number + 1, near_wall)


def _repaint(labels: Integers, corners: Integers, label: int, near_wall: Mask) -> None:
    """Only the cell that leaks is repainted: the others within the patch have outlines of their own."""
    left, top, columns, rows = cv2.boundingRect(corners)
    left, top = max(left - 4, 0), max(top - 4, 0)
    window = np.s_[top : top + rows + 8, left : left + columns + 8]
    patch = np.zeros(labels[window].shape, np.uint8)
    cv2.fillPoly(patch, [corners], 1, offset=(-left, -top))
    inside = (cv2.dilate(patch, square(5)) > 0) & ~near_wall[window]
    others = labels[window][inside & (labels[window] != label)]
    if len(others):
        labels[window][inside & (labels[window] == np.bincount(others).argmax())] = label
