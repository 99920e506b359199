"""How long a metre is."""

from typing import NamedTuple

import numpy as np
import shapely
from rasterio.transform import Affine

from ..geometry.arrays import Floats
from ..geometry.ground import moved
from ..geometry.layers import Layer

USER, GEOREFERENCING, PRINTED, ESTIMATE = "user", "georeferencing", "printed areas", "estimate"
PLACED = CONTROL_POINTS, FOOTPRINT = "control points", "footprint"
USUAL_DOOR_M = 0.8
AGREEING = 0.06  # the share by which printed areas may differ from their common scale
FOOT_M = 0.3048


class Scale(NamedTuple):
    metres: float  # in one unit; NaN while unknown
    source: str | None


UNKNOWN = Scale(np.nan, None)


def kept(earlier_rooms: Layer, frame: Affine) -> Scale | None:
    """A scale that the user gave before, which the rooms' areas still tell."""
    sources, areas = earlier_rooms.text("scale_source"), earlier_rooms.numbers("area_m2")
    given = np.isin(sources, [USER, *PLACED]) & (areas > 0) & (shapely.area(earlier_rooms.geometry) > 0)
    if not given.any():
        return None
    ratios = areas[given] / shapely.area(moved(earlier_rooms.geometry[given], frame))
    return Scale(float(np.median(ratios) ** 0.5), sources[given][0])


def from_world_file(unit: float, estimate: Scale) -> Scale | None:
    """Without a CRS the coordinates' unit is not stated, but the doors tell a metre from a foot or a pixel."""
    for metres in (unit, unit * FOOT_M):
        if abs(np.log(metres / estimate.metres)) < np.log(1.5):
            return Scale(metres, GEOREFERENCING)
    return None


def from_printed_areas(areas: Floats, printed: Floats, rough: float) -> Scale | None:
    """Where at least three rooms agree, and they are most of those with an area, or two agree with `rough` as well."""
    usable = printed > 0
    logs, weights = np.log(printed[usable] / areas[usable]), areas[usable]
    if len(logs) < 2:
        return None
    order = np.sort(logs)
    support = np.searchsorted(order, logs + AGREEING, "right") - np.searchsorted(order, logs - AGREEING)
    agreeing = np.abs(logs - logs[support.argmax()]) <= AGREEING
    metres = float(np.exp(np.average(logs[agreeing], weights=weights[agreeing]) / 2))
    off = abs(np.log(metres / rough))
    enough = (agreeing.sum() >= 3 and agreeing.mean() >= 0.4 and not off > np.log(2)) or (
        agreeing.all() and off < np.log(1.25)
    )
    return Scale(metres, PRINTED) if enough else None


def estimated(door_widths: Floats, hinted: float | None) -> Scale:
    """From the doors' widths, steadied by the hints' own idea of the scale."""
    guesses = [(hinted, 3.0)] * (hinted is not None)
    if len(door_widths):
        guesses.append((USUAL_DOOR_M / float(np.median(door_widths)), min(len(door_widths), 8) / 2))
    if not guesses:
        return UNKNOWN
    values, weights = np.array(guesses, float).T
    return Scale(float(np.exp(np.average(np.log(values), weights=weights))), ESTIMATE)
