"""The labelled sets as the hint network takes them, and as layouts to draw again."""

from pathlib import Path

import numpy as np
import shapely
from rasterio.transform import Affine

from floorgraph.core.geometry.ground import moved
from floorgraph.core.learning.examples import ANYTHING, Example, labelled_example
from floorgraph.core.sources.reading import read_plan
from floorgraph.core.synthetic.surveyed import Survey

from .caches import cached
from .recipe import GENERATED, REDRAWN
from .sets import LabelledPlan, label_layer, labelled_plans

MARGIN_M = 8.0  # of unlabelled sheet that is kept around the labels


def example(plan: LabelledPlan) -> Example:
    picture, reach = read_plan(plan.path).picture, MARGIN_M * plan.pixels_per_metre
    left, bottom, right, top = shapely.total_bounds(plan.shapes[plan.allowed != ANYTHING]) + reach * np.array(
        [-1, -1, 1, 1]
    )
    column, row = max(int(left), 0), max(int(-top), 0)
    shift = Affine.translation(-column, row)
    return labelled_example(
        np.ascontiguousarray(picture[row : int(-bottom), column : int(right)]),
        zip(moved(plan.shapes, shift), plan.allowed.tolist(), strict=True),
        plan.pixels_per_metre,
        plan.scale_is_known,
        None if plan.rooms is None else moved(plan.rooms, shift),
    )


def surveys(plans: Path, name: str) -> list[Survey]:
    openings, rooms, found = label_layer(plans, name, "openings"), label_layer(plans, name, "rooms"), []
    for plan in labelled_plans(plans, name):
        own = [
            openings["shape"][(openings["plan"] == plan.path.stem) & (openings["class"] == kind)]
            for kind in ("door", "window")
        ]
        indoors = shapely.make_valid(rooms["shape"][(rooms["plan"] == plan.path.stem) & (rooms["optional"] == 0)])
        if len(indoors) > 2 and not plan.held_out:
            found.append(
                Survey(*(moved(shapes, Affine.scale(1 / plan.pixels_per_metre)) for shapes in (indoors, *own)))
            )
    return found


def source_of(plans: Path, work: Path, name: str) -> list[Example] | list[Survey]:
    """What a share of the recipe draws on. Held-out plans are not among them."""
    if name == GENERATED:
        return []
    if name.startswith(REDRAWN):
        return cached(work / f"{name}.surveys", lambda: surveys(plans, name.removeprefix(REDRAWN)))
    return cached(
        work / f"{name}.examples", lambda: [example(plan) for plan in labelled_plans(plans, name) if not plan.held_out]
    )
