"""Move an edge that the hints put roughly onto the edge that was drawn."""

import cv2
import numpy as np

from ..geometry.arrays import Floats, Image

REACH_M = 0.07  # the hints are seldom further out
SPREAD_M = 0.04
HALF_PEN_M = 0.003  # an outline is drawn astride the true face
STEP_M = 0.005
STATIONS = 15  # across which the median hides furniture, doorways and lettering
FAINTEST_EDGE = 14  # grey levels


def sample(image: Image, points: Floats) -> Floats:
    """Bilinear values at (x, y) points, counted from the image's corner."""
    x, y = np.moveaxis(points, -1, 0) - 0.5
    rows, columns = image.shape
    x, y = np.clip(x, 0, columns - 1.001), np.clip(y, 0, rows - 1.001)
    left, top = x.astype(np.intp), y.astype(np.intp)
    across, down, at, flat = (
        (x - left).astype(np.float32),
        (y - top).astype(np.float32),
        top * columns + left,
        image.ravel(),
    )
    upper = flat[at] * (1 - across) + flat[at + 1] * across
    lower = flat[at + columns] * (1 - across) + flat[at + columns + 1] * across
    return upper + (lower - upper) * down


def ink_offsets(shades: Image, scale: Floats, starts: Floats, ends: Floats, inwards: Floats, deepest: Floats) -> Floats:
    """How far, in metres along `inwards`, each edge must move to where the floor ends and the wall begins.

    Points are in metres, of which `shades` has `scale` pixels along x and y. No edge goes in past `deepest`.
    """
    blur = max(1.2 / scale[0], 2 * STEP_M)
    gap = round(blur / STEP_M)
    offsets = np.arange(-round(REACH_M / STEP_M) - gap, round(REACH_M / STEP_M) + gap + 1) * STEP_M
    stations = starts[:, None] + np.linspace(0.1, 0.9, STATIONS)[:, None] * (ends - starts)[:, None]
    values = sample(shades, (stations[:, :, None] + offsets[:, None] * inwards[:, None, None]) * scale)
    # The floor is the lightest thing on its side, unless the wall is lighter still.
    profile = np.sort(values, axis=1)[:, STATIONS // 4 : STATIONS // 2 + 1].mean(1)
    floor = profile[:, : len(offsets) // 3].max(1, keepdims=True)
    contrast = np.abs(profile - floor)
    rise = contrast[:, 2 * gap :] - contrast[:, : -2 * gap]
    rise = cv2.blur(rise, (2 * (gap // 2) + 1, 1))
    candidates = offsets[gap:-gap]
    peak = np.zeros(rise.shape, bool)
    peak[:, 1:-1] = (rise[:, 1:-1] >= rise[:, :-2]) & (rise[:, 1:-1] >= rise[:, 2:])
    usable = peak & (rise > FAINTEST_EDGE) & (candidates <= deepest[:, None])
    score = usable * rise * np.exp(-0.5 * (candidates / SPREAD_M) ** 2)
    best = candidates[score.argmax(1)]
    # The edge of a sharp step is a plateau of equal rises, whose middle is the answer.
    weights = np.maximum(rise - 0.8 * np.take_along_axis(rise, score.argmax(1)[:, None], 1), 0)
    weights *= np.abs(candidates - best[:, None]) <= 1.5 * blur
    return np.where(
        usable.any(1), (weights * candidates).sum(1) / np.maximum(weights.sum(1), 1e-6) + HALF_PEN_M, np.nan
    )
