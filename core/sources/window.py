"""Work on a part of a plan."""

from dataclasses import replace

import numpy as np
import shapely
from rasterio import features
from rasterio.transform import Affine

from ..base.errors import FloorgraphError
from ..geometry.arrays import Geometries
from ..results.result import of_plan
from ..results.storage import in_crs, read_layer
from .reading import FEWEST_PIXELS_ACROSS, Plan


def part_of(plan: Plan, extent: tuple[float, ...] | None, within: str | None) -> Plan:
    """`extent` is xmin, xmax, ymin, ymax, and `within` is a polygon layer."""
    if extent:
        plan = cropped(plan, shapely.box(extent[0], extent[2], extent[1], extent[3]))
    return (
        blanked_outside(plan, shapely.union_all(shapely.make_valid(shapes_over(within, "", plan)))) if within else plan
    )


def shapes_over(source: str, usual_name: str, plan: Plan) -> Geometries:
    """A layer's shapes for this plan, in its coordinates."""
    shapes = in_crs(of_plan(read_layer(source, usual_name), plan.name), plan.crs).geometry
    return shapes[~shapely.is_missing(shapes)]


def cropped(plan: Plan, area: shapely.Geometry) -> Plan:
    """The pixels around an area, in their old place."""
    columns, rows = ~plan.transform @ tuple(shapely.get_coordinates(area & plan.outline).T)
    if not len(rows) or min(np.ptp(columns), np.ptp(rows)) < FEWEST_PIXELS_ACROSS:
        raise FloorgraphError("The area to work within misses the plan. Check that it has the plan's coordinates.")
    (left, right), (top, bottom) = ((max(int(axis.min()), 0), int(np.ceil(axis.max()))) for axis in (columns, rows))
    picture = np.ascontiguousarray(plan.picture[top:bottom, left:right])
    return replace(plan, picture=picture, transform=plan.transform @ Affine.translation(left, top))


def blanked_outside(plan: Plan, area: shapely.Geometry) -> Plan:
    plan = cropped(plan, area)
    outside = features.geometry_mask([area], plan.picture.shape[:2], plan.transform)
    picture = plan.picture.copy()
    picture[outside] = np.percentile(picture[::5, ::5].reshape(-1, *picture.shape[2:]), 85, axis=0)
    return replace(plan, picture=picture)
