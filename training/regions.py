"""Regions of the training plans, with the classes that their labels allow."""

import numpy as np
import shapely

from floorgraph.core.base.classes import CLASSES
from floorgraph.core.base.fields import HINTS
from floorgraph.core.geometry.arrays import Floats, Geometries, Mask, Names
from floorgraph.core.geometry.layers import Layer
from floorgraph.core.geometry.overlap import overlaps
from floorgraph.core.hints.hints import STRUCTURE
from floorgraph.core.learning.examples import bits

from .sets import LabelledPlan

TIE = 0.2
LABEL_SLACK_M = 0.06


def allowed_shares(polygons: Geometries, plan: LabelledPlan) -> Floats:
    """(polygon, class): the share of its labelled area on which that class is allowed."""
    shapes, allowed = shapely.make_valid(plan.shapes), plan.allowed
    found = overlaps(polygons, shapes)
    areas = np.zeros((len(polygons), len(CLASSES)))
    np.add.at(areas, found.first, found.area[:, None] * (allowed[found.second, None] >> np.arange(len(CLASSES)) & 1))
    if plan.loose_doorways:  # so whatever lies along a doorway for the most part is one
        doorways = shapely.buffer(shapes[allowed == bits(["door"])], 0.07 * plan.pixels_per_metre, join_style="mitre")
        near = overlaps(polygons, doorways)
        along = np.bincount(near.first, near.area, len(polygons)) > 0.7 * shapely.area(polygons)
        along &= areas[:, CLASSES.index("wall")] < 0.5 * shapely.area(polygons)
        areas[along] = shapely.area(polygons[along])[:, None] * (np.array(CLASSES) == "door")
    return areas / np.maximum(np.bincount(found.first, found.area, len(polygons)), 1e-9)[:, None]


def best_classes(shares: Floats) -> Mask:
    """The majority class, with any that the labels cannot tell from it."""
    return shares >= shares.max(1, keepdims=True) - TIE


def nearly_as_hinted(regions: Layer, plan: LabelledPlan) -> Mask:
    """(region, class): hinted structure that its label misses only narrowly. Taught as floor, it would open rooms."""
    hinted = np.column_stack([regions[name] for name in HINTS]).argmax(1)
    nearly = np.zeros((len(regions), len(CLASSES)), bool)
    for name in STRUCTURE:
        labels = shapely.buffer(plan.shapes[plan.allowed == bits([name])], LABEL_SLACK_M * plan.pixels_per_metre, 1)
        rows = np.flatnonzero(hinted == CLASSES.index(name))
        covered = shapely.area(shapely.intersection(regions.geometry[rows], shapely.union_all(labels)))
        nearly[rows, CLASSES.index(name)] = covered > 0.75 * shapely.area(regions.geometry[rows])
    return nearly


def true_classes(regions: Layer, plan: LabelledPlan) -> Names:
    """The hints choose only where the labels leave a choice."""
    hints = np.column_stack([regions[name] for name in HINTS])
    return np.array(CLASSES, object)[(best_classes(allowed_shares(regions.geometry, plan)) + 0.5 * hints).argmax(1)]
