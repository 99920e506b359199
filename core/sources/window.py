"""Work on a part of a plan."""

from dataclasses import replace

import numpy as np
import shapely
from rasterio import features
from rasterio.transform import Affine

from ..base.errors import FloorgraphError
from .reading import FEWEST_PIXELS_ACROSS, Plan


def part_of(plan: Plan, area: shapely.Geometry | None) -> Plan:
    """The pixels around an area, in their old place, with the rest of them blank."""
    if area is None:
        return plan
    plan = _cropped(plan, area)
    inside = features.geometry_mask([area], plan.picture.shape[:2], plan.transform, all_touched=True, invert=True)
    if inside.all():
        return plan
    picture = plan.picture.copy()
    picture[~inside] = np.percentile(picture[::5, ::5].reshape(-1, *picture.shape[2:]), 85, axis=0)
    return replace(plan, picture=picture)


def _cropped(plan: Plan, area: shapely.Geometry) -> Plan:
    columns, rows = np.round(~plan.transform @ tuple(shapely.get_coordinates(area & plan.outline).T), 3)
    if not len(rows) or min(np.ptp(columns), np.ptp(rows)) < FEWEST_PIXELS_ACROSS:
        raise FloorgraphError("The area to work within misses the plan. Check that it has the plan's coordinates.")
    (left, right), (top, bottom) = ((max(int(axis.min()), 0), int(np.ceil(axis.max()))) for axis in (columns, rows))
    picture = np.ascontiguousarray(plan.picture[top:bottom, left:right])
    return replace(plan, picture=picture, transform=plan.transform @ Affine.translation(left, top))
