"""Step 1: which pairs of parallel lines are walls (section II.A, confident wall segmentation)."""

from enum import Enum, auto

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..geometry.arrays import Floats, Image, Integers, Mask
from .drawing import Drawing
from .pairs import Segments, find_pairs, joined, skew_of

DIVISIONS = 3  # each way, so the paper's nine
BINS_PER_OCTAVE = 12
KEPT_SHARE, SECOND_SHARE = 0.85, 0.3  # of the best candidate's score: on its own, and with other evidence
PATTERNED_FROM, PATTERNED_SHARE = 0.08, 0.12  # the ink in a segment that is a pattern, and such segments in a plan
SAME_PEN, LIGHT_PEN, TWIN_INK, FUSED_PENS = 0.75, 0.52, 0.3, 2.2
SHORTEST_PARTITION, LONG_PARTITION, WIDEST_WINDOW = 0.012, 0.04, 0.12  # of the drawing's size


class Notation(Enum):
    BLACK = auto()
    PATTERNED = auto()
    HOLLOW = auto()


def wall_segments(drawing: Drawing) -> tuple[Segments, Notation]:
    skew = skew_of(drawing.ink)

    if drawing.has_black_walls:
        segments = find_pairs(drawing, skew, black=True)
        return segments.rows(segments.thickness > drawing.pen), Notation.BLACK
    segments = find_pairs(drawing, skew, black=False)
    # Assumption 6: where much of what runs in pairs is filled with a pattern, the rest is not wall.
    patterned = (segments.pattern > PATTERNED_FROM) & (segments.thickness > 2 * segments.pen + 3)
    weights = segments.length * np.minimum(segments.thickness, 0.01 * drawing.size)
    notation = Notation.PATTERNED if weights @ patterned > PATTERNED_SHARE * weights.sum() else Notation.HOLLOW
    if notation is Notation.PATTERNED:
        filled = _best(segments.rows(patterned), drawing, SECOND_SHARE)
        pen, usual = (_median(values, filled.length) for values in (filled.pen, filled.thickness))
        # Partitions too thin for a pattern are two of the same heavy lines, close together or fused.
        twin = (
            (segments.pen >= SAME_PEN * pen)
            & (2 * segments.pen >= TWIN_INK * segments.thickness)
            & (segments.thickness < usual)
        )
        fused = find_pairs(drawing, skew, black=True, slanted=False)
        thin = joined([segments.rows(twin), fused.rows(fused.thickness >= FUSED_PENS * pen)])
        thin = thin.rows((thin.length > SHORTEST_PARTITION * drawing.size) & (thin.thickness > drawing.pen + 1))
        return joined([filled, thin.rows(~_in_a_gap(thin, filled, drawing) & _on_axes(thin, skew))]), notation
    if not len(segments.length):
        return segments, notation
    main, others = _best(segments, drawing, KEPT_SHARE), _best(segments, drawing, 0.5)
    # Two rows of dimensions are as far apart as a wall's faces, but in a lighter pen.
    main = main.rows(main.pen >= LIGHT_PEN * np.quantile(main.pen, 0.8, weights=main.length, method="inverted_cdf"))
    # Assumption 5: partitions are thinner. Unlike the panes of a window, they have open floor on both sides.
    thinner = (others.thickness < main.thickness.min()) & (others.thickness > 2 * others.pen + 1)
    pen = _median(main.pen, main.length)
    thinner &= (
        (others.clearance > others.thickness)
        & (others.pen >= SAME_PEN * pen)
        & (others.length > LONG_PARTITION * drawing.size)
    )
    fused = find_pairs(drawing, skew, black=True, slanted=False)
    fused = fused.rows((fused.thickness >= 1.25 * FUSED_PENS * pen) & (fused.length > LONG_PARTITION * drawing.size))
    return joined([main, others.rows(thinner), fused]), notation


def _on_axes(segments: Segments, skew: float) -> Mask:
    return np.abs(np.sin(2 * (np.angle(segments.directions) - np.radians(skew)))) < 0.1


def _in_a_gap(thin: Segments, walls: Segments, drawing: Drawing) -> Mask:
    """Lines that carry on from one piece of wall to the next are a window's."""
    offsets = (thin.middles[:, None] - walls.middles) / walls.directions
    in_line = np.abs(offsets.imag) < 0.5 * walls.thickness + 0.5 * thin.thickness[:, None]
    in_line &= np.abs((thin.directions[:, None] / walls.directions).imag) < 0.1
    beyond = np.abs(offsets.real) - walls.length / 2
    near = in_line & (beyond > 0) & (beyond < WIDEST_WINDOW * drawing.size)
    ahead = ((walls.middles - thin.middles[:, None]) / thin.directions[:, None]).real > 0
    return (near & ahead).any(1) & (near & ~ahead).any(1) & ~(in_line & (beyond <= 0)).any(1)


def _median(values: Floats, weights: Floats) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _best(segments: Segments, drawing: Drawing, share: float) -> Segments:
    if not len(segments.length):
        return segments
    candidate = _candidates(segments)
    scores = _scores(segments, candidate, drawing.ink)
    return segments.rows(scores[candidate] >= share * scores.max())


def _candidates(segments: Segments) -> Integers:
    """Segments of one thickness share a number: a hump of the smoothed histogram."""
    bins = np.rint(np.log2(segments.thickness) * BINS_PER_OCTAVE).astype(int)
    smooth = gaussian_filter1d(np.bincount(bins, segments.length, bins.max() + 8), 1.5)
    dips = np.flatnonzero((smooth[1:-1] < smooth[:-2]) & (smooth[1:-1] <= smooth[2:])) + 1
    return np.unique(np.searchsorted(dips, bins), return_inverse=True)[1]


def _scores(segments: Segments, candidate: Integers, ink: Image) -> Floats:
    """Equation 4, with each of its terms scaled to a best of 1."""
    count = np.bincount(candidate)
    aspect = np.bincount(candidate, segments.length / segments.thickness) / count
    spread = cv2.resize(ink.astype(np.float32)[::2, ::2], (DIVISIONS,) * 2, interpolation=cv2.INTER_AREA).ravel()
    places = (
        segments.corners[:, :2].mean(1)[:, None]
        + np.linspace(0, 1, 5)[:, None] * (segments.corners[:, 3] - segments.corners[:, 0])[:, None]
    )
    division = np.clip(places / ink.shape[::-1] * DIVISIONS, 0, DIVISIONS - 1).astype(int) @ (1, DIVISIONS)
    shares = np.zeros((len(count), DIVISIONS**2))
    np.add.at(shares, (candidate[:, None], division), segments.length[:, None])
    likeness = 1 - np.abs(shares / shares.sum(1, keepdims=True) - spread / spread.sum()).sum(1) / 2
    # Past the paper: a candidate counts by its area too, since a sheet has many short thin pairs that are not walls.
    usual = (
        np.minimum(1, 0.025 * np.sqrt(ink.size) / segments.thickness) ** 3
    )  # thicker pairs are mostly cupboards and eaves
    explained = np.bincount(
        candidate, segments.length * np.minimum(segments.thickness, 0.02 * np.sqrt(ink.size)) * segments.pen * usual
    )
    terms = np.array([np.sqrt(count), np.sqrt(aspect), likeness, np.sqrt(explained)])
    return np.array([0.5, 0.5, 1, 2]) @ (terms / terms.max(1, keepdims=True))
