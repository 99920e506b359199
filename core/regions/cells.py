"""Label the areas that ink encloses and the areas that it fills. Lines are shared out between their two sides."""

import cv2
import numpy as np

from ..geometry.arrays import Integers, Mask
from ..sheet.components import components
from ..sheet.ink import square


def ink_cells(ink: Mask, line_thickness: int, min_area: float, barrier: Mask | None = None) -> tuple[Integers, Mask]:
    """A label from 1 up for every pixel, and for each label whether it is solid ink. A barrier's pixels get 0."""
    paper = components(~(ink if barrier is None else ink | barrier), diagonal=False)
    roomy = paper.areas >= min_area
    labels = paper.painted((np.cumsum(roomy) * roomy).astype(np.int32))
    # Gaps too small to be areas count as ink, which makes fine hatching solid.
    filled = ink if roomy.all() else ink | paper.painted(~roomy)
    filled = filled if barrier is None else filled & ~barrier
    opened = cv2.morphologyEx(filled.view(np.uint8), cv2.MORPH_OPEN, square(line_thickness + 2))
    solids = components(opened.view(bool), diagonal=False)
    large = solids.areas >= min_area
    solid = solids.painted(large)
    # Paper reaches into the lines first, so that solid ink does not grow whiskers along them.
    lines = grow(labels, np.flatnonzero(filled > solid), line_thickness // 2 + 2)
    kept = large[solids.labels]
    labels[solid] = np.repeat(
        (roomy.sum() + np.cumsum(large))[solids.labels[kept]], (solids.ends - solids.starts)[kept]
    )
    grow(labels, lines, max(labels.shape))
    return labels, np.arange(1 + roomy.sum() + large.sum()) > roomy.sum()


def grow(labels: Integers, unclaimed: Integers, steps: int) -> Integers:
    """Spread positive labels, in place, over these flat indices. Returns the ones that were not reached."""
    flat, columns = labels.ravel(), labels.shape[1]
    unclaimed = unclaimed.astype(np.int32 if flat.size + columns < 2**31 else np.int64)  # half the memory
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
