"""How much of each polygon lies on each of another set."""

from typing import NamedTuple

import numpy as np
import shapely

from .arrays import Floats, Geometries, Integers, Names

SAME_SHAPE = 0.9  # intersection over union


class Overlaps(NamedTuple):
    first: Integers
    second: Integers
    area: Floats


def overlaps(these: Geometries, those: Geometries) -> Overlaps:
    first, second = shapely.STRtree(those).query(these, "intersects")
    areas = shapely.area(shapely.intersection(these[first], those[second]))
    return Overlaps(first[areas > 0], second[areas > 0], areas[areas > 0])


def majority(polygons: Geometries, found: Overlaps, names: Names) -> Names:
    """For each polygon the name that covers most of it, where named shapes cover at least half."""
    kinds, kind = np.unique(names.astype(str), return_inverse=True)
    covered = np.zeros((len(polygons), max(len(kinds), 1)))
    np.add.at(covered, (found.first, kind[found.second]), found.area)
    winners = np.array([*kinds.tolist(), None], object)[covered.argmax(1)]
    winners[covered.sum(1) < 0.5 * shapely.area(polygons)] = None
    return winners


def best_pairs(found: Overlaps, likeness: Floats, least: float) -> tuple[Integers, Integers]:
    """One to one, the most alike first."""
    pairs: dict[int, int] = {}
    taken = set()
    for index in np.argsort(-likeness, kind="stable")[: np.count_nonzero(likeness >= least)]:
        if found.first[index] not in pairs and found.second[index] not in taken:
            pairs[found.first[index]] = found.second[index]
            taken.add(found.second[index])
    return np.array([*pairs], int), np.array([*pairs.values()], int)


def over_union(found: Overlaps, these: Geometries, those: Geometries) -> Floats:
    return found.area / (shapely.area(these)[found.first] + shapely.area(those)[found.second] - found.area)
