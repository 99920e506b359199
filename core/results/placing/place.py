"""Move every layer of a result, or of one drawing on its sheet."""

from dataclasses import replace

import numpy as np
import shapely

from ...base.errors import FloorgraphError
from ...base.schema import ASSEMBLED, EDGES, REGIONS, ROOMS, SHEET, WALLS
from ...geometry.arrays import Geometries, Mask
from ...geometry.layers import Layer
from ...geometry.plans import polygonal
from ..edits import is_edited, marked
from ..result import Result
from .placement import Placement


def one_drawing(result: Result, drawing: int) -> Result:
    """The rest of the sheet counts as deleted from its regions, so that digitizing again does not bring it back."""
    shapes = np.r_[result[ROOMS].geometry, result[WALLS].geometry]
    numbers = np.r_[result[ROOMS].numbers("drawing"), result[WALLS].numbers("drawing")]
    if drawing not in numbers:
        raise FloorgraphError(
            f"The result has no drawing {drawing}. The rooms' `drawing` field goes up to {np.nanmax(numbers):.0f}."
        )
    tree = shapely.STRtree(shapes)

    def wanted(features: Geometries) -> Mask:
        mine = np.ones(len(features), bool)
        which, nearest = tree.query_nearest(shapely.point_on_surface(features), all_matches=False)
        mine[which] = numbers[nearest] == drawing
        return mine

    kept = {name: layer.rows(wanted(layer.geometry)) for name, layer in result.layers.items() if name != SHEET}
    regions = result[REGIONS]
    mine = wanted(regions.geometry) | (regions.classes() == "outside")
    kept[REGIONS], ids = regions.rows(mine), regions.numbers("region_id")[mine]
    if EDGES in result:
        edges = result[EDGES]
        ends = [edges.numbers(end) for end in ("source", "target")]
        kept[EDGES] = edges.rows(np.where(np.isnan(ends).any(0), wanted(edges.geometry), np.isin(ends, ids).all(0)))
    gaps = np.r_[regions.geometry[~mine], result.deleted[REGIONS].geometry if REGIONS in result.deleted else []]
    gaps = shapely.get_parts(shapely.union_all(polygonal(gaps)))
    return Result(
        {name: kept.get(name, layer) for name, layer in result.layers.items()},
        replace(result.record, drawing=result.record.drawing or drawing),
        {**result.deleted, REGIONS: Layer(gaps, crs=result.crs)},
        result.user_tables and replace(result.user_tables, wanted=wanted),
    )


def placed(result: Result, placement: Placement, level: int | None) -> Result:
    layers = {name: _measured(name, result, placement) for name in ASSEMBLED if name in result}
    if level is not None:
        rooms = layers[ROOMS].having({"level": np.full(len(layers[ROOMS]), level)})
        layers[ROOMS] = marked(rooms, "level", np.zeros(len(rooms), bool))
    result = result.with_layers(layers).with_record(scale=placement.scale, placed=True)
    return result.transformed(placement.transform, placement.crs)


def _measured(name: str, result: Result, placement: Placement) -> Layer:
    """At the placement's scale, but for what the user has typed."""
    layer, (metres, source), schema = result[name], placement.scale, ASSEMBLED[name]
    values = {"scale_source": np.full(len(layer), source, object)} if "scale_source" in schema.fields else {}
    for field, power in schema.measures.items():
        lengths = layer.numbers(field) * metres / result.record.scale.metres
        values[field] = (shapely.area(layer.geometry) * metres**2 if power == 2 else lengths).round(4)
    own = (field for field in values if field in layer)
    return layer.having({field: np.where(is_edited(layer, field), layer[field], values[field]) for field in own})
