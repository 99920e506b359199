"""Divide the spaces along the ink into floor, furniture, swings and stairs."""

import cv2
import numpy as np

from ..arrays import Integers, Mask
from ..classes import CLASSES
from ..hints.hints import STRUCTURE
from ..raster.ink import binarize, square
from .cells import grow, ink_cells
from .sheet import Sheet

KINDS = [index for index, name in enumerate(CLASSES) if name not in STRUCTURE]
LINE_THICKNESS_M = 0.06
SMALLEST_CELL_M2 = 0.012
SURE = 0.8  # cells of one kind with hints this sure are one region, so that tiles and hatching do not multiply
SMALLEST_DOUBT_M2 = 0.06
SMALLEST_PIECE_M2 = 0.3  # of furniture or of solid ink that stays a region of its own, however sure the hints are
NARROWEST_LEAK_M = 0.25
WALL_MARGIN = 4  # pixels beside the structure whose ink is the wall's own


def floor_labels(sheet: Sheet, structure: Mask, line_thickness: float | None) -> Integers:
    """Labels on the fine grid that run on a little way under the structure, and are 0 beyond that."""
    scale = sheet.scale_of(structure)[0]
    shades = cv2.resize(sheet.shades, sheet.fine_size, interpolation=cv2.INTER_AREA)
    near_wall = cv2.dilate(structure.view(np.uint8), square(2 * WALL_MARGIN)) > 0
    thickness = max(1, round((line_thickness or LINE_THICKNESS_M) * scale))
    cells, solid = ink_cells(binarize(shades, 5), thickness, SMALLEST_CELL_M2 * scale**2, barrier=near_wall)

    coarse = cells[::2, ::2].ravel()
    counts = np.maximum(np.bincount(coarse, minlength=len(solid)), 1)
    means = (
        np.array([np.bincount(coarse, sheet.hints.probabilities[kind].ravel(), len(solid)) for kind in KINDS])
        / counts
        / 255
    )
    kind, areas = means.argmax(0), counts * 4 / scale**2
    separate = (means.max(0) < SURE) & (areas > SMALLEST_DOUBT_M2)
    separate |= (solid | (kind == KINDS.index(CLASSES.index("object")))) & (areas > SMALLEST_PIECE_M2)
    names = np.where(separate, len(KINDS) + 1 + np.arange(len(solid)), kind + 1).astype(np.int32)
    names[0] = 0
    labels = names[cells]
    _cut_leaks(sheet, labels, kind.astype(np.uint8)[cells[::2, ::2]], near_wall)
    margin = cv2.dilate((~near_wall).view(np.uint8), square(2 * WALL_MARGIN + 12)) > 0
    grow(labels, np.flatnonzero(near_wall & margin), 2 * WALL_MARGIN + 12)
    return labels


def _cut_leaks(sheet: Sheet, labels: Integers, cell_kinds: np.ndarray, near_wall: Mask) -> None:
    """Where the hints see a broad patch of another kind within a cell, its ink has a gap: follow the hints there."""
    scale = sheet.scale_of(cell_kinds)[0]
    for number, kind in enumerate(KINDS):
        differing = (sheet.hints.probabilities[kind] > 127) & (cell_kinds != number) & ~near_wall[::2, ::2]
        broad = cv2.erode(differing.view(np.uint8), square(NARROWEST_LEAK_M * scale))
        if cv2.countNonZero(broad):
            patch = cv2.dilate(broad, square(2.5 * NARROWEST_LEAK_M * scale))
            hinted = sheet.fine(sheet.hints.probabilities[kind] * patch) > 127
            labels[hinted & ~near_wall] = number + 1
