"""Label the areas that ink encloses and the areas that it fills. Lines are shared out between their two sides."""

import cv2
import numpy as np

from ..arrays import Integers, Mask
from ..raster.ink import square


def ink_cells(ink: Mask, line_thickness: int, min_area: float, barrier: Mask | None = None) -> tuple[Integers, Mask]:
    """A label from 1 up for every pixel, and for each label whether it is solid ink. A barrier's pixels get 0."""
    filled = (ink if barrier is None else ink | barrier).view(np.uint8)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(1 - filled, connectivity=4)
    # Gaps too small to be areas count as ink, which makes fine hatching solid.
    if (specks := stats[:, cv2.CC_STAT_AREA] < min_area)[1:].any():
        filled = filled | specks.view(np.uint8).take(labels)
    if barrier is not None:
        filled = filled & ~barrier
    solid = cv2.morphologyEx(filled, cv2.MORPH_OPEN, square(line_thickness + 2))
    solid_count, solids = cv2.connectedComponents(solid, connectivity=4)
    inked = np.flatnonzero(filled.view(bool))
    owner = solids.ravel()[inked]
    owner[(np.bincount(owner) < min_area)[owner]] = 0
    # Paper reaches into the lines first, so that solid ink does not grow whiskers along them.
    labels.ravel()[inked] = 0
    lines = grow(labels, inked[owner == 0], line_thickness // 2 + 2)
    labels.ravel()[inked[owner > 0]] = owner[owner > 0] + count - 1
    grow(labels, lines, max(labels.shape))
    return labels, np.arange(count + solid_count - 1) >= count


def grow(labels: Integers, unclaimed: Integers, steps: int) -> Integers:
    """Spread positive labels, in place, over these flat indices. Returns the ones that were not reached."""
    flat, columns = labels.ravel(), labels.shape[1]
    for _ in range(steps):
        column = unclaimed % columns
        beside = np.maximum(flat[unclaimed - (column > 0)], flat[unclaimed + (column < columns - 1)])
        above = flat[np.where(unclaimed >= columns, unclaimed - columns, unclaimed)]
        below = flat[np.where(unclaimed < flat.size - columns, unclaimed + columns, unclaimed)]
        nearest = np.maximum(beside, np.maximum(above, below))
        reached = nearest > 0
        if not reached.any():
            break
        flat[unclaimed[reached]] = nearest[reached]
        unclaimed = unclaimed[~reached]
    return unclaimed
