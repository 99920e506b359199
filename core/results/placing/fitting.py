"""Similarity transforms, which keep right angles right. Points are complex numbers, and the map is z → a·z + b."""

from typing import NamedTuple

import numpy as np
import shapely
from rasterio.transform import Affine
from scipy.spatial import KDTree

from ...base.errors import FloorgraphError

SAMPLES, TURNS, REFINED, ROUNDS = 240, 180, 6, 40
DISTINCT = np.radians(15)
AMBIGUOUS = 1.6  # a second fit whose misfit is within this factor of the best could as well be the right one
FINEST_SHARE = 0.004  # of a building's size: a difference in misfit smaller than this tells nothing
WORST_SHARE = 0.06


class Fit(NamedTuple):
    a: complex
    b: complex
    misfit: float  # root mean square, in the target's units

    @property
    def transform(self) -> Affine:
        return Affine(self.a.real, -self.a.imag, self.b.real, self.a.imag, self.a.real, self.b.imag)

    def resized(self, factor: float, about: complex) -> "Fit":
        """The point `about` of the source lands where it did."""
        return self._replace(a=self.a * factor, b=self.b + self.a * (1 - factor) * about)


def fit_points(source: np.ndarray, target: np.ndarray) -> Fit:
    """By least squares."""
    here, there = source - source.mean(), target - target.mean()
    a = complex(there @ here.conj() / (here @ here.conj()))
    return Fit(a, complex(target.mean() - a * source.mean()), float(np.sqrt(np.mean(np.abs(a * here - there) ** 2))))


def fit_outline(outlines: list[shapely.Polygon], target: shapely.Polygon, what: str) -> Fit:
    """The best fit of any of the plan's outlines, as with and without its balconies. `what` names the target."""
    size = target.area**0.5
    fits = sorted((fit for outline in outlines for fit in _fits(outline, target)), key=lambda fit: fit.misfit)
    best = fits[0]
    if best.misfit > WORST_SHARE * size:
        raise FloorgraphError(
            f"The plan's outline does not have the shape of {what}. Check that it is the right one, "
            "or use control points."
        )
    for other in fits:
        turn = abs(np.angle(other.a / best.a))
        if turn > DISTINCT and other.misfit < max(AMBIGUOUS * best.misfit, best.misfit + FINEST_SHARE * size):
            raise FloorgraphError(
                f"The plan fits {what} about as well when turned by {np.degrees(turn):.0f}°, because it is symmetric. "
                "Place it with control points instead."
            )
    return best


def outline_misfit(fit: Fit, outline: shapely.Polygon, target: shapely.Polygon) -> float:
    points = fit.a * _along(outline, SAMPLES) + fit.b
    return float(np.sqrt(np.mean(np.abs(_nearest_on(target, points) - points) ** 2)))


def _along(polygon: shapely.Polygon, count: int) -> np.ndarray:
    points = shapely.line_interpolate_point(polygon.exterior, np.arange(count) / count, normalized=True)
    return shapely.get_coordinates(points) @ np.array([1, 1j])


def _nearest_on(polygon: shapely.Polygon, points: np.ndarray) -> np.ndarray:
    lines = shapely.shortest_line(polygon.exterior, shapely.points(points.real, points.imag))
    return shapely.get_coordinates(lines)[::2] @ np.array([1, 1j])


def _fits(outline: shapely.Polygon, target: shapely.Polygon) -> list[Fit]:
    """Try every turn with the areas and centroids matched, and refine the turns that beat their neighbours."""
    here, there = _along(outline, SAMPLES), _along(target, SAMPLES)
    middle, aim = (complex(*polygon.centroid.coords[0]) for polygon in (outline, target))
    turns = (target.area / outline.area) ** 0.5 * np.exp(2j * np.pi * np.arange(TURNS) / TURNS)
    dense, placed = _along(target, 8 * SAMPLES), turns[:, None] * (here - middle) + aim
    costs = (KDTree(np.c_[dense.real, dense.imag]).query(np.stack([placed.real, placed.imag], -1))[0] ** 2).mean(1)
    dips = np.flatnonzero((costs <= np.roll(costs, 1)) & (costs <= np.roll(costs, -1)))
    fits = []
    for a in turns[dips[np.argsort(costs[dips])[:REFINED]]]:
        fit = Fit(a, aim - a * middle, np.inf)
        for _ in range(ROUNDS):
            # Both ways, or the plan would shrink into one corner. The worst tenth are steps and porches.
            source = np.r_[here, _nearest_on(outline, (there - fit.b) / fit.a)]
            aims = np.r_[_nearest_on(target, fit.a * here + fit.b), there]
            misses = np.abs(fit.a * source + fit.b - aims)
            close = misses <= np.quantile(misses, 0.9)
            fit = fit_points(source[close], aims[close])._replace(misfit=float(np.sqrt(np.mean(misses**2))))
        fits.append(fit)
    return fits
