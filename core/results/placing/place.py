"""Move every layer of a result."""

from dataclasses import dataclass

import numpy as np
import shapely
from rasterio.transform import Affine

from ...base.errors import FloorgraphError
from ...geometry.arrays import Geometries
from ...geometry.ground import local_frame, moved, to_metres
from ...geometry.layers import Layer, filled
from ...geometry.plans import polygonal
from ...rooms import scale as scales
from ..carrying import restamped
from .fitting import Fit, fit_outline, fit_points

METRIC_POWERS = {"area_m2": 2, "width_m": 1, "thickness_m": 1, "length_m": 1}
WORST_POINTS_SHARE = 0.1  # of the points' spread; a worse misfit is a wrong point, not a rough one


@dataclass(frozen=True)
class Placement:
    transform: Affine  # from the result's coordinates
    crs: str | None
    metres: float  # in one unit of the result's coordinates
    source: str  # of that scale
    misfit: float = 0.0  # metres


def known_scale(result: dict[str, Layer]) -> scales.Scale:
    """Metres per unit of the coordinates, as the rooms' areas tell it."""
    rooms = result["rooms"]
    ratios = rooms.numbers("area_m2") / shapely.area(rooms.geometry)
    known = np.isfinite(ratios)
    return (
        scales.Scale(float(np.median(ratios[known]) ** 0.5), rooms.text("scale_source")[known][0])
        if known.any()
        else scales.UNKNOWN
    )


def by_scale(result: dict[str, Layer], units_per_metre: float | None) -> Placement:
    scale = scales.Scale(1 / units_per_metre, scales.USER) if units_per_metre else known_scale(result)
    if scale.source is None:
        raise FloorgraphError("The result has no scale. Give one, or control points, a footprint or another storey.")
    frame = local_frame(result["rooms"].geometry, result["rooms"].crs)[0]
    return Placement(Affine.scale(scale.metres / abs(frame.determinant) ** 0.5) @ frame, None, *scale)  # type: ignore[arg-type]


def by_points(result: dict[str, Layer], on_plan: np.ndarray, on_map: np.ndarray, crs: str | None) -> Placement:
    here, there = (
        local_frame(result["rooms"].geometry, result["rooms"].crs)[0],
        to_metres(crs, *on_map.mean(0)) or Affine.identity(),
    )
    source, target = (
        np.array(frame @ tuple(points.T)).T @ np.array([1, 1j]) for frame, points in ((here, on_plan), (there, on_map))
    )
    if not shapely.box(*shapely.total_bounds(result["regions"].geometry)).envelope.intersects(
        shapely.multipoints(on_plan)
    ):
        raise FloorgraphError("The control points are not on the plan. As in QGIS, sourceY is minus the pixel's row.")
    fit = fit_points(source, target)
    if fit.misfit > WORST_POINTS_SHARE * target.std():
        raise FloorgraphError(
            f"The control points disagree by {fit.misfit:.2f} m. Look for a wrong one, swapped x and y, "
            "or a mirrored plan."
        )
    return _placement(fit, here, there, crs, scales.CONTROL_POINTS)


def by_footprint(result: dict[str, Layer], footprint: Layer) -> Placement:
    shapes = shapely.get_parts(shapely.union_all(polygonal(footprint.geometry)))
    if len(shapes) != 1:
        raise FloorgraphError(f"FOOTPRINT has {len(shapes)} separate buildings. Select the one that this plan shows.")
    there = local_frame(shapes, footprint.crs)[0]
    return _fitted(
        result,
        shapely.Polygon(moved(shapes, there)[0].exterior),
        there,
        footprint.crs,
        scales.FOOTPRINT,
        "the footprint",
    )


def by_storey(result: dict[str, Layer], storey: dict[str, Layer]) -> Placement:
    rooms, scale = storey["rooms"], known_scale(storey)
    if scale.source is None:
        raise FloorgraphError("The other storey has no scale. Place it first.")
    frame = local_frame(rooms.geometry, rooms.crs)[0]
    there = Affine.scale(scale.metres / abs(frame.determinant) ** 0.5) @ frame
    source = scales.ESTIMATE if scale.source == scales.ESTIMATE else scales.FOOTPRINT
    return _fitted(result, _outlines(storey, there)[0], there, rooms.crs, source, "the other storey")


def _fitted(
    result: dict[str, Layer], target: shapely.Polygon, there: Affine, crs: str | None, source: str, what: str
) -> Placement:
    here = local_frame(result["rooms"].geometry, result["rooms"].crs)[0]
    return _placement(fit_outline(_outlines(result, here), target, what), here, there, crs, source)


def _placement(fit: Fit, here: Affine, there: Affine, crs: str | None, source: str) -> Placement:
    return Placement(~there @ fit.transform @ here, crs, abs(fit.a) * abs(here.determinant) ** 0.5, source, fit.misfit)


def _outlines(result: dict[str, Layer], frame: Affine) -> list[shapely.Polygon]:
    """Of the largest drawing: without its porches, and with them."""
    rooms = result["rooms"]
    solid = np.r_[result["walls"].geometry, result["openings"].geometry]
    choices = [rooms.geometry[rooms.classes() != "porch"]] + [rooms.geometry] * ("porch" in rooms.classes())
    return [_outline(moved(polygonal(np.r_[solid, spaces]), frame)) for spaces in choices]


def _outline(shapes: Geometries) -> shapely.Polygon:
    hair = 1e-3 * shapely.area(shapes).sum() ** 0.5
    whole = max(
        shapely.get_parts(shapely.union_all(shapely.buffer(shapes, hair, join_style="mitre"))),
        key=lambda part: part.area,
    )
    return max(
        shapely.get_parts(shapely.Polygon(whole.exterior).buffer(-hair, join_style="mitre")), key=lambda part: part.area
    )


def one_drawing(result: dict[str, Layer], drawing: int) -> dict[str, Layer]:
    """The features of one of a sheet's drawings."""
    numbered = [result[name] for name in ("rooms", "walls")]
    shapes, numbers = (
        np.concatenate([layer.geometry for layer in numbered]),
        np.concatenate([layer.numbers("drawing") for layer in numbered]),
    )
    if drawing not in numbers:
        raise FloorgraphError(
            f"The result has no drawing {drawing}. The rooms' `drawing` field goes up to {np.nanmax(numbers):.0f}."
        )
    tree, kept = shapely.STRtree(shapes), {}
    for name, layer in result.items():
        mine = np.ones(len(layer), bool)
        which, nearest = tree.query_nearest(shapely.point_on_surface(layer.geometry), all_matches=False)
        mine[which] = numbers[nearest] == drawing
        if name == "regions":
            mine |= layer.classes() == "outside"
        kept[name] = layer if name == "sheet" else layer.rows(mine)
    if "edges" in kept:
        ids = kept["regions"].numbers("region_id")
        kept["edges"] = kept["edges"].rows(
            np.isin(kept["edges"]["source"], ids) & np.isin(kept["edges"]["target"], ids)
        )
    return kept


def placed(result: dict[str, Layer], placement: Placement, level: int | None) -> dict[str, Layer]:
    factor = placement.metres / known_scale(result).metres
    rooms = result["rooms"]
    graph_unit = abs(local_frame(rooms.geometry, rooms.crs)[0].determinant) ** 0.5
    new_unit = (
        abs(
            (
                local_frame(moved(rooms.geometry, placement.transform), placement.crs)[0] @ placement.transform
            ).determinant
        )
        ** 0.5
    )
    layers = {}
    for name, layer in result.items():
        columns = {
            field: (layer.numbers(field) * factor**power).round(4)
            for field, power in METRIC_POWERS.items()
            if field in layer
        }
        if "area_m2" in layer and not np.isfinite(factor):
            columns["area_m2"] = shapely.area(layer.geometry) * placement.metres**2
        if "scale_source" in layer:
            columns["scale_source"] = filled(len(layer), placement.source)
        if name == "edges":
            columns |= {field: layer.numbers(field) * new_unit / graph_unit for field in ("distance", "shared_length")}
        if name == "rooms" and level is not None:
            columns["level"] = np.full(len(layer), level)
        layers[name] = restamped(
            layer, Layer(moved(layer.geometry, placement.transform), layer.columns | columns, placement.crs)
        )
    return layers
