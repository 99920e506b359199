"""Which neighbouring floors are separate rooms: as the user says, and elsewhere as was predicted."""

import numpy as np
import shapely
from scipy.cluster.hierarchy import DisjointSet

from ..base import fields
from ..geometry.arrays import Floats, Geometries, Integers, Mask
from ..geometry.coverage import Borders, holder_of
from ..geometry.layers import Layer
from ..regions.border_notes import border_values
from ..regions.corrections import is_checked_edge

SEPARATE = "separate"


def corrected_edges(edges: Layer) -> Layer:
    """Those whose `separate` is the user's: ticked as `checked`, or other than was predicted."""
    return edges.rows(is_checked_edge(edges) & (shapely.length(edges.geometry) > 0))


def corrections_of(plan: Layer, edges: Layer | None) -> Layer:
    """The corrected edges that belong to these regions of one plan."""
    edges = corrected_edges(edges or Layer(np.array([], object)))
    plans = edges.text("plan")
    return edges.rows((plans == plan.text("plan")[0]) | ~plans.astype(bool))


def end_regions(lines: Geometries, regions: Geometries) -> tuple[Integers, Integers]:
    """The regions that each line starts and ends in, or -1."""
    first, last = (holder_of(regions, shapely.get_point(shapely.get_geometry(lines, end), end)) for end in (0, -1))
    return first, last


def predicted_separate(regions: Layer, borders: Borders) -> tuple[Mask, Floats]:
    """For each border the prediction, and its confidence. That is NaN where the network was not asked."""
    cells, rooms = (np.nan_to_num(regions.numbers(name)).astype(int) for name in (fields.HINT_CELL, fields.HINT_ROOM))
    first, second, _ = borders
    separate = (rooms[first] != rooms[second]) & (np.minimum(rooms[first], rooms[second]) > 0)
    stored, odds = border_values(cells, regions.text(fields.HINT_VERDICTS)), np.full(len(first), np.nan)
    across = np.flatnonzero(cells[first] != cells[second])
    pairs = np.sort(np.c_[cells[first], cells[second]][across], axis=1).tolist()
    odds[across] = [stored.get((low, high), [np.nan])[0] for low, high in pairs]
    return separate, np.where(separate, odds, 1 - odds).round(2)


def separate_rooms(regions: Layer, borders: Borders, floor: Mask, checked: Mask, corrections: Layer | None) -> Mask:
    """For each border between two `floor` regions, whether it parts rooms. `corrections` are lines with `separate`.

    A mutex watershed (Wolf and others, 2018): verdicts are taken from the surest down, and none overturns an earlier
    one. So one corrected edge opens or closes the whole border that it crosses.
    """
    on_floor = floor[borders.first] & floor[borders.second]
    first, second, length = inner = borders.rows(on_floor)
    separate = predicted_separate(regions, inner)[0]
    placed = regions.numbers(fields.HINT_ROOM) > 0
    # A wall that the user has made floor joins its two sides. One that was only predicted to be floor does not.
    sure = (placed | checked)[first] & (placed | checked)[second]
    order = np.lexsort((-length, np.where(separate, 1, np.where(sure, 0, 2))))
    verdicts = np.c_[first, second, separate][order]
    if corrections:
        own = np.c_[*end_regions(corrections.geometry, regions.geometry), corrections.numbers(SEPARATE) > 0]
        verdicts = np.r_[own[np.r_[floor, False][own[:, :2]].all(1)], verdicts]
    found = np.zeros(len(on_floor), bool)
    if verdicts[:, 2].any():
        rooms = _mutex_watershed(len(regions), verdicts)
        found[on_floor] = rooms[first] != rooms[second]
    return found


def _mutex_watershed(count: int, verdicts: Integers) -> Integers:
    rooms = DisjointSet(range(count))
    apart: dict[int, set[int]] = {}  # for each room, the verdicts that keep it from another
    for index, (first, second, separate) in enumerate(verdicts.tolist()):
        first, second = rooms[first], rooms[second]
        if first == second:
            continue
        own, theirs = apart.setdefault(first, set()), apart.setdefault(second, set())
        if separate:
            own.add(index)
            theirs.add(index)
        elif own.isdisjoint(theirs):
            rooms.merge(first, second)
            larger, smaller = (own, theirs) if len(own) >= len(theirs) else (theirs, own)
            larger |= smaller
            apart[rooms[first]] = larger
    return np.array([rooms[index] for index in range(count)])
