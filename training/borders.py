"""What the labels say about the borders between room cells."""

import numpy as np
import shapely

from floorgraph.core.geometry.arrays import Floats, Geometries
from floorgraph.core.geometry.coverage import holder_of
from floorgraph.core.geometry.overlap import overlaps
from floorgraph.core.graph.cells import CellGraph
from floorgraph.core.learning.examples import bits

from .sets import LabelledPlan

MOSTLY, HARDLY = 0.6, 0.25  # shares of a cell that lies in one true room, and of one that lies in none


def true_separation(cells: CellGraph, polygons: Geometries, plan: LabelledPlan) -> tuple[Floats, Floats]:
    """For each border 1 if it parts rooms and 0 if not, and a weight that is 0 where the labels do not tell."""
    count, inside = len(cells.ids), np.flatnonzero(cells.cell_of >= 0)
    first, second, _ = cells.borders
    if plan.rooms is None or not len(first):
        return np.zeros(len(first)), np.zeros(len(first))
    cell, areas = cells.cell_of[inside], shapely.area(polygons[inside])
    found = overlaps(polygons[inside], plan.rooms)
    covered = np.zeros((count, len(plan.rooms)))
    np.add.at(covered, (cell[found.first], found.second), found.area)
    shares = covered / np.bincount(cell, areas, count)[:, None]
    room = np.where(shares.sum(1) < HARDLY, -1, shares.argmax(1))
    clear = (room < 0) | (shares.max(1) > MOSTLY)
    surely_outside = np.r_[plan.allowed & bits(["outside", "room"]) == bits(["outside"]), False][
        holder_of(plan.shapes, shapely.point_on_surface(polygons[inside]))
    ]
    outdoors = np.bincount(cell, areas * surely_outside, count) > MOSTLY * np.bincount(cell, areas, count)
    told = (np.maximum(room[first], room[second]) >= 0) + 0.2 * (outdoors[first] & outdoors[second])
    # A mistake costs a room where the smaller side is of some size, and next to nothing where it is a scrap.
    weights = np.clip(np.minimum(cells.areas[first], cells.areas[second]) ** 0.5, 0.3, 3)
    return (room[first] != room[second]).astype(float), weights * told * np.where(clear[first] & clear[second], 1, 0.2)
