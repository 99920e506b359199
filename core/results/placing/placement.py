"""Find where a result goes. A scale that is known is kept, and then the plan is only moved and turned."""

from dataclasses import dataclass

import numpy as np
import shapely
from rasterio.transform import Affine

from ...base.errors import FloorgraphError
from ...base.schema import OPENINGS, REGIONS, ROOMS, WALLS
from ...geometry.arrays import Floats, Geometries
from ...geometry.ground import moved, to_metres, unit_of
from ...geometry.layers import Layer
from ...geometry.plans import polygonal
from ...rooms import scale as scales
from ...rooms.scale import Scale
from ..result import Result
from .fitting import Fit, fit_outline, fit_points, outline_misfit

WORST_POINTS_SHARE = 0.1  # of the points' spread; a worse misfit is a wrong point, not a rough one
CONFIRMED = 0.01  # a fit whose scale is within this share of a known one only refines it
USUAL_ROOM_M2 = 12.0  # stands in for a scale where a result has none
USUAL_WITHIN = 3.0  # the factor by which a scale from that may be off


@dataclass(frozen=True)
class Placement:
    transform: Affine  # from the result's coordinates
    crs: str | None
    scale: Scale  # for one unit of the result's coordinates
    misfit: float = 0.0  # metres
    notes: tuple[str, ...] = ()


def by_scale(result: Result, known: Scale) -> Placement:
    """Into metres. A result that is on the map stays there, and is resized about its middle."""
    if known.source is None:
        raise FloorgraphError("The result has no scale. Give one, or control points, a footprint or another storey.")
    frame = result.frame
    size = known.metres / unit_of(frame)
    if result.crs and frame != Affine.identity():
        unchanged = abs(size - 1) < 1e-4  # what the map's own scale differs by across a sheet
        return Placement(Affine.identity() if unchanged else ~frame @ Affine.scale(size) @ frame, result.crs, known)
    return Placement(Affine.scale(size), None, known)


def by_points(result: Result, known: Scale, on_plan: Floats, on_map: Floats, crs: str | None) -> Placement:
    if not shapely.box(*shapely.total_bounds(result[REGIONS].geometry)).intersects(shapely.multipoints(on_plan)):
        raise FloorgraphError("The control points are not on the plan. As in QGIS, sourceY is minus the pixel's row.")
    here, mapped = result.frame, to_metres(crs, *on_map.mean(0))
    source = _complex(here, on_plan)
    there, notes = _target_frame(
        result, known, mapped, fit_points(source, _complex(Affine.identity(), on_map)), "control points"
    )
    target = _complex(there, on_map)
    fit = fit_points(source, target)
    if fit.misfit > WORST_POINTS_SHARE * target.std():
        raise FloorgraphError(
            f"The control points disagree by {fit.misfit:.2f} m. Look for a wrong one, swapped x and y, "
            "or a mirrored plan."
        )
    fitted = Scale(abs(fit.a) * unit_of(here), scales.CONTROL_POINTS)
    # Points on a map are a survey, which only the user's word outranks.
    scale = _chosen(known, fitted) if mapped is None or known.source == scales.USER else fitted
    fit = fit.resized(scale.metres / fitted.metres, source.mean())
    misfit = float(np.sqrt(np.mean(np.abs(fit.a * source + fit.b - target) ** 2)))
    return Placement(~there @ fit.transform @ here, crs, scale, misfit, (*notes, *_notes(known, fitted, scale)))


def by_footprint(result: Result, known: Scale, footprint: Layer) -> Placement:
    shapes = shapely.get_parts(shapely.union_all(polygonal(footprint.geometry)))
    if len(shapes) != 1:
        raise FloorgraphError(f"FOOTPRINT has {len(shapes)} separate buildings. Select the one that this plan shows.")
    target = np.array([shapely.Polygon(shapes[0].exterior)])
    rough = Fit((target[0].area / _outlines(result, result.frame)[0].area) ** 0.5, 0, 0)
    mapped = to_metres(footprint.crs, *target[0].centroid.coords[0])
    there, notes = _target_frame(result, known, mapped, rough, "footprint's coordinates")
    crs = footprint.crs if mapped else None
    return _fitted(result, known, moved(target, there)[0], there, crs, scales.FOOTPRINT, "the footprint", notes)


def by_storey(result: Result, known: Scale, storey: Result) -> Placement:
    scale = storey.record.scale
    if scale.source is None:
        raise FloorgraphError("The other storey has no scale. Place it first.")
    there = Affine.scale(scale.metres / unit_of(storey.frame)) @ storey.frame
    source = scales.FOOTPRINT if scale.is_measured else scales.ESTIMATE
    return _fitted(result, known, _outlines(storey, there)[0], there, storey.crs, source, "the other storey")


def _target_frame(
    result: Result, known: Scale, mapped: Affine | None, fit: Fit, what: str
) -> tuple[Affine, tuple[str, ...]]:
    """From the target's coordinates to metres. Without a CRS, their unit is told by the size of the building."""
    if mapped:
        return mapped, ()
    per_unit, rooms = abs(fit.a) * unit_of(result.frame), shapely.area(result[ROOMS].geometry)
    if known.source:
        unit = scales.unit_near(known.metres / per_unit)
    else:
        usual = (USUAL_ROOM_M2 / np.nanmean(rooms)) ** 0.5 / per_unit
        unit = "metres" if abs(np.log(usual)) < np.log(USUAL_WITHIN) else None
    if unit is None:
        raise FloorgraphError(
            f"The {what} have no CRS, and are in no unit of length that fits this plan. If they are degrees, "
            "give their CRS."
        )
    note = f"The {what} have no CRS. By the size of the plan they are in {unit}, and so is the result."
    return Affine.scale(scales.UNITS_M[unit]), () if unit == "metres" else (note,)


def _chosen(known: Scale, fitted: Scale) -> Scale:
    if not known.is_measured or known.source == fitted.source:
        return fitted
    refines = fitted.is_measured and known.source != scales.USER and abs(fitted.metres / known.metres - 1) < CONFIRMED
    return fitted if refines else known


def _notes(known: Scale, fitted: Scale, used: Scale) -> tuple[str, ...]:
    differ = known.is_measured and known.differs_from(fitted)
    return (scales.disagreement(used, fitted if used is known else known),) if differ else ()


def _fitted(
    result: Result,
    known: Scale,
    target: shapely.Polygon,
    there: Affine,
    crs: str | None,
    source: str,
    what: str,
    notes: tuple[str, ...] = (),
) -> Placement:
    here = result.frame
    outlines = _outlines(result, here)
    fit = fit_outline(outlines, target, what)
    fitted = Scale(abs(fit.a) * unit_of(here), source)
    if (scale := _chosen(known, fitted)) is known:
        outline = min(outlines, key=lambda outline: outline_misfit(fit, outline, target))
        fit = fit.resized(scale.metres / fitted.metres, complex(*outline.centroid.coords[0]))
        fit = fit._replace(misfit=outline_misfit(fit, outline, target))
    return Placement(~there @ fit.transform @ here, crs, scale, fit.misfit, (*notes, *_notes(known, fitted, scale)))


def _complex(frame: Affine, points: Floats) -> np.ndarray:
    return np.array(frame @ tuple(points.T)).T @ np.array([1, 1j])


def _outlines(result: Result, frame: Affine) -> list[shapely.Polygon]:
    """Of the largest drawing: without its porches, and with them."""
    rooms = result[ROOMS]
    solid = np.r_[result[WALLS].geometry, result[OPENINGS].geometry]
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
