"""Rooms, walls and openings from classified regions."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import shapely

from ..arrays import Floats, Geometries, Integers, Mask
from ..classes import Role
from ..errors import FloorgraphError
from ..graph.graph import RegionGraph, build_graph
from ..ground import local_frame, moved
from ..layers import Layer, filled, stacked
from ..regions.coverage import Borders, longest_border
from .enclosures import Parts, find_parts

SMALLEST_ROOM_M2 = 0.35
NARROWEST_ROOM_M = 0.3  # as 2A/P; less is a cavity in a wall
NARROWEST_OPENING_M = 0.25
OPEN_SHARE = 0.3  # a porch with more of its edge open to the outside is a terrace, which encloses nothing
USUAL_WALL_M = 0.16  # stands in for a scale where there are no hints to give one
RAGGED_M = 0.04  # what tracing ink, without hints, leaves on a straight wall


def assemble(
    regions: Layer, own_roles: Mapping[str, Role] | None = None, graph: RegionGraph | None = None
) -> dict[str, Layer]:
    """`graph` saves building it again, where `regions` are one plan's."""
    if not any(regions.classes()):
        raise FloorgraphError("No region has a class. Run classify first, or fill in the `class` column.")
    plans = [_one_plan(regions.rows(rows), own_roles or {}, graph) for rows in regions.plans()]
    return {name: stacked([plan[name] for plan in plans]) for name in plans[0]}


def _one_plan(regions: Layer, own_roles: Mapping[str, Role], graph: RegionGraph | None) -> dict[str, Layer]:
    graph = graph or build_graph(regions)
    frame, in_metres = local_frame(regions.geometry, regions.crs)
    parts = find_parts(graph.polygons, regions.classes(), graph.borders, own_roles)
    metre = graph.units_per_metre or _rough_metre(parts)
    parts = replace(parts, polygons=_tidied(parts, metre, ragged=graph.units_per_metre is None))
    links = parts.borders.both_ways()
    is_room = _is_room(parts, links, metre)
    room_ids = np.ma.array(np.cumsum(is_room), mask=~is_room)
    sides, widths = _sides(parts, links)
    is_opening = parts.having(Role.OPENING) & (widths >= NARROWEST_OPENING_M * metre)
    metres = 1.0 if in_metres else np.nan

    def layer(chosen: Mask, columns: dict[str, np.ndarray]) -> Layer:
        count = len(chosen)
        every = {"plan": filled(count, regions.text("plan")[0]), **columns}
        return Layer(moved(parts.polygons, ~frame), every, regions.crs).rows(chosen)

    def room_on(side: Integers) -> np.ndarray:
        return np.ma.array(room_ids[side], mask=(side < 0) | ~is_room[side])

    count = len(is_room)
    rooms = {
        "room_id": room_ids.data,
        "class": parts.classes,
        **{name: filled(count, None) for name in ("name", "number", "type")},
        "level": np.ma.masked_all(count, int),
        "area_m2": shapely.area(parts.polygons) * metres**2,
        "scale_source": filled(count, "georeferencing" if in_metres else None),
    }
    openings = {
        "class": parts.classes,
        "width_m": widths * metres,
        "room_a": room_on(sides[0]),
        "room_b": room_on(sides[1]),
    }
    return {
        "rooms": layer(is_room, rooms),
        "walls": layer(parts.having(Role.BARRIER) & (parts.classes != "railing"), {"class": parts.classes}),
        "openings": layer(is_opening, openings),
    }


def _rough_metre(parts: Parts) -> float:
    solid = parts.polygons[parts.having(Role.BARRIER)]
    if not len(solid):
        return float(shapely.area(parts.polygons).sum() ** 0.5 / 15)
    return float(2 * shapely.area(solid).sum() / shapely.length(solid).sum() / USUAL_WALL_M)


def _tidied(parts: Parts, metre: float, ragged: bool) -> Geometries:
    """Without overlaps, and without vertices that add nothing."""
    polygons = parts.polygons
    if not shapely.coverage_is_valid(polygons):
        polygons = _without_overlaps(polygons, parts.roles)
    elif ragged:
        polygons = shapely.coverage_simplify(polygons, RAGGED_M * metre * 2)
    # Rounding alone: what is left of a jamb on a room's straight side. More would let neighbours overlap.
    return shapely.simplify(polygons, 1e-6 * metre)


def _without_overlaps(polygons: Geometries, roles: np.ndarray) -> Geometries:
    """An opening drawn over a wall, or a wall over a room, takes the place. Among equals the smaller does."""
    ranks = np.array([(Role.OPENING, Role.BARRIER, Role.SPACE, Role.OUTSIDE).index(role) for role in roles])
    order = np.argsort(np.lexsort((shapely.area(polygons), ranks)))
    under, over = shapely.STRtree(polygons).query(polygons, "intersects")
    under, over = under[order[over] < order[under]], over[order[over] < order[under]]
    covers = [shapely.union_all(polygons[over[under == index]]) for index in range(len(polygons))]
    return shapely.difference(polygons, covers)


def _is_room(parts: Parts, links: Borders, metre: float) -> Mask:
    areas, perimeters = shapely.area(parts.polygons), shapely.length(parts.polygons)
    closed = np.bincount(links.first, links.length * ~parts.having(Role.OUTSIDE)[links.second], len(areas))
    terrace = (parts.classes == "porch") & (closed < (1 - OPEN_SHARE) * perimeters)
    roomy = (areas >= SMALLEST_ROOM_M2 * metre**2) & (4 * areas >= NARROWEST_ROOM_M * metre * perimeters)
    return parts.having(Role.SPACE) & roomy & ~terrace


def _sides(parts: Parts, links: Borders) -> tuple[tuple[Integers, Integers], Floats]:
    """For each part, the two spaces that it borders most, and its width as an opening between them."""
    count = len(parts.polygons)
    links = Borders(*(part[(parts.having(Role.SPACE) | parts.having(Role.OUTSIDE))[links.second]] for part in links))
    first = longest_border(links, count)
    second = longest_border(Borders(*(part[links.second != first[links.first]] for part in links)), count)
    # Its two faces are as long as it is wide, even where the wall is thicker than that or curved.
    faces = np.bincount(links.first, links.length, count) / 2
    longest = 2 * shapely.minimum_bounding_radius(parts.polygons)
    return (first, second), np.where(second >= 0, np.minimum(faces, longest), longest)
