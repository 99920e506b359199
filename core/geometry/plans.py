"""Take a layer as people leave it: several plans, missing or repeated ids, broken geometry."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely

from ..base.errors import FloorgraphError
from .arrays import Geometries, Integers
from .layers import Layer


def polygonal(shapes: Geometries) -> Geometries:
    """Valid areas, or something empty where a shape has none."""
    shapes = np.where(np.isin(shapely.get_type_id(shapes), (3, 6, 7)), shapes, shapely.Polygon())
    for index in np.flatnonzero(~shapely.is_valid(shapes) | (shapely.get_type_id(shapes) == 7)):
        parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(shapes[index], method="structure")))
        shapes[index] = shapely.union_all(parts[shapely.area(parts) > 0])
    return shapes


def each_plan(regions: Layer) -> Iterator[tuple[Integers, Layer]]:
    """For each plan, its rows that have an area, and a layer of them with valid geometry."""
    valid = replace(regions, geometry=polygonal(regions.geometry))
    solid = shapely.area(valid.geometry) > 0
    if not solid.any():
        raise FloorgraphError("The layer has no polygons.")
    for rows in regions.plans():
        if len(rows := rows[solid[rows]]):
            yield rows, valid.rows(rows)


def with_ids(layer: Layer, field: str = "region_id") -> Layer:
    """Ids that are unique within each plan. Of the pieces of a split feature, the largest keeps the id."""
    ids = layer.numbers(field)
    ids[ids != np.round(ids)] = np.nan
    areas = np.nan_to_num(shapely.area(layer.geometry))
    for rows in layer.plans():
        largest_first = rows[np.argsort(-areas[rows], kind="stable")]
        keepers = largest_first[np.unique(ids[largest_first], return_index=True)[1]]
        lacking = np.setdiff1d(rows, keepers[np.isfinite(ids[keepers])])
        ids[lacking] = np.nanmax(np.r_[0, ids[rows]]) + 1 + np.arange(len(lacking))
    return layer.having({field: ids.astype(np.int64)})


def of_plan(layer: Layer, plan: str | None) -> Layer:
    """The rows of one plan. A layer of a single plan counts whatever its name, and so do rows without one."""
    plans = layer.text("plan")
    return layer if len(set(plans) - {None}) < 2 else layer.rows((plans == plan) | ~plans.astype(bool))
