"""How long a metre is."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..geometry.arrays import Floats

USER, GEOREFERENCING, PRINTED, ESTIMATE = "user", "georeferencing", "printed areas", "estimate"
PLACED = CONTROL_POINTS, FOOTPRINT = "control points", "footprint"
USUAL_DOOR_M = 0.8
AGREEING = 0.06  # the share by which printed areas may differ from their common scale
FOOT_M = 0.3048
UNITS_M = {"metres": 1.0, "feet": FOOT_M, "inches": 0.0254, "centimetres": 0.01, "millimetres": 0.001}
ESTIMATES_WITHIN = 1.5  # the factor by which an estimate from doors may be off
NAMES = {USER: "the scale that you gave", ESTIMATE: "the size of the doors"}


class Scale(NamedTuple):
    metres: float  # in one unit; NaN while unknown
    source: str | None

    @property
    def is_measured(self) -> bool:
        return self.source not in (None, ESTIMATE)

    def differs_from(self, other: "Scale") -> bool:
        return bool(abs(np.log(self.metres / other.metres)) > AGREEING / 2)


UNKNOWN = Scale(np.nan, None)


def chosen(
    given: Scale | None, mapped: Scale | None, world_file: Scale | None, printed: Scale | None, estimate: Scale
) -> tuple[Scale, list[str]]:
    """The first scale that there is, and a message for each other that disagrees.

    A world file does not state its unit, and may be of the paper. So it yields to printed areas that disagree.
    """
    unsure = bool(world_file and printed and world_file.differs_from(printed))
    ranked = (given, mapped, printed, world_file) if unsure else (given, mapped, world_file, printed)
    scale, *others = [*filter(None, ranked), estimate]
    differing = [one for one in others if one.is_measured and one.differs_from(scale)]
    if abs(np.log(estimate.metres / scale.metres)) > 2 * np.log(ESTIMATES_WITHIN):
        differing.append(estimate)
    return scale, [disagreement(scale, one) for one in differing]


def disagreement(used: Scale, other: Scale) -> str:
    first, second = (NAMES.get(one.source or "", f"the {one.source}") for one in (used, other))
    ratio = (other.metres / used.metres) ** 2
    return f"The scales disagree. Areas are from {first}; by {second} they would be {ratio:.3g} times as large."


def unit_near(metres: float, names: Iterable[str] = UNITS_M) -> str | None:
    """The unit of length that is about this long."""
    return next((name for name in names if abs(np.log(UNITS_M[name] / metres)) < np.log(ESTIMATES_WITHIN)), None)


def from_world_file(estimate: Scale) -> Scale | None:
    """Without a CRS the coordinates' unit is not stated, but the doors tell a metre from a foot or a pixel."""
    unit = unit_near(estimate.metres, ("metres", "feet"))
    return Scale(UNITS_M[unit], GEOREFERENCING) if unit else None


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
