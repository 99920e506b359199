"""The tidy shapes of one plan's rooms, walls and openings, in a frame whose unit is the metre, or roughly so."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import shapely
from rasterio.transform import Affine

from ..base.classes import Role
from ..geometry.arrays import Floats, Geometries, Integers, Mask
from ..geometry.coverage import Borders, groups_of, holder_of
from ..geometry.ground import local_frame, moved
from ..geometry.layers import Layer
from ..geometry.plans import polygonal
from ..graph.adjacency import usual_gap
from ..graph.cells import SMALLEST_ROOM_M2
from ..graph.graph import RegionGraph
from ..regions.corrections import is_checked
from ..regions.cuts import cut
from .enclosures import Parts, find_parts
from .nibs import without_nibs

SMALLEST_SEALED_ROOM_M2 = 1.2  # less, with no way in, is a duct or a cupboard
NARROWEST_ROOM_M = 0.3  # as 4A/P; less is a cavity in a wall
NARROWEST_OPENING_M = 0.25
OPEN_SHARE = 0.3  # a porch with more of its edge open to the outside is a terrace, which encloses nothing
USUAL_WALL_M = 0.16  # stands in for a scale where there are no hints to give one
RAGGED_M = 0.08  # what tracing ink, without hints, leaves on a straight wall
DIVIDER_REACH_M = 0.3


@dataclass(frozen=True)
class Shapes:
    frame: Affine  # from the layer's coordinates
    true_metres: float | None  # in one unit of the frame, where a CRS tells
    hinted: bool  # whether the unit is the hints' metre
    rooms: Layer
    walls: Layer
    openings: Layer  # with a `width`
    outdoors: Geometries


def find_shapes(
    regions: Layer,
    graph: RegionGraph,
    own_roles: Mapping[str, Role],
    dividers: Geometries,
    units_per_metre: float | None = None,
    degrees: float = 0.0,
    corrected_edges: Layer | None = None,
) -> Shapes:
    """`units_per_metre` is the true scale, where it is known. Turning by `degrees` puts the sheet upright."""
    local, in_metres = local_frame(regions.geometry, regions.crs)
    parts = find_parts(regions, graph, own_roles, corrected_edges)
    true = units_per_metre and units_per_metre * abs(local.determinant) ** 0.5
    metre = true or graph.units_per_metre or _rough_metre(parts)
    upright = Affine.rotation(degrees) @ Affine.scale(1 / metre)
    frame = upright @ local
    polygons = polygonal(moved(_tidied(parts, graph, metre), upright))
    links = parts.borders._replace(length=parts.borders.length / metre).both_ways()
    checked = np.isin(np.arange(len(polygons)), parts.of_region[is_checked(regions)])
    is_room = _is_room(polygons, parts, links) & (checked | ~_is_sealed_cupboard(polygons, parts, links))
    polygons = _rooms_tidied(polygons, is_room)
    widths = _widths(polygons, parts, links)
    # A sliver along a wall opens nothing. If a person called it a door, it stays one, and shows as a problem.
    blind = _faces_one_way(polygons, parts, links, widths) & ~checked
    parts = replace(
        parts,
        classes=np.where(blind, "wall", parts.classes),
        roles=np.where(blind, np.array(Role.BARRIER), parts.roles),
    )
    drawing = _drawings(polygons, parts, is_room)

    def layer(chosen: Mask, **columns: np.ndarray) -> Layer:
        every = Layer(polygons, {"class": parts.classes, "drawing": drawing, **columns})
        return every.rows(chosen & (shapely.area(polygons) > 0))

    return Shapes(
        frame,
        metre if in_metres else None,
        graph.units_per_metre is not None,
        _divided(layer(is_room), moved(dividers, frame)),
        layer(parts.having(Role.BARRIER) & (parts.classes != "railing")),
        layer(parts.having(Role.OPENING) & (widths >= NARROWEST_OPENING_M), width=widths),
        polygons[parts.having(Role.OUTSIDE) | ((parts.classes == "porch") & ~is_room)],
    )


def _rough_metre(parts: Parts) -> float:
    solid = parts.polygons[parts.having(Role.BARRIER)]
    if not len(solid):
        return float(shapely.area(parts.polygons).sum() ** 0.5 / 15)
    return float(2 * shapely.area(solid).sum() / shapely.length(solid).sum() / USUAL_WALL_M)


def _tidied(parts: Parts, graph: RegionGraph, metre: float) -> Geometries:
    """Without overlaps, and without vertices that add nothing."""
    polygons = parts.polygons
    if not shapely.coverage_is_valid(polygons) or (shapely.get_num_geometries(polygons) > 1).any():
        # Edited or foreign regions leave hairlines between the pieces of one room.
        gap = usual_gap(graph.polygons) / 2
        polygons = shapely.buffer(shapely.buffer(polygons, gap, join_style="mitre"), -gap, join_style="mitre")
        polygons = _without_overlaps(polygons, parts.roles)
    elif graph.units_per_metre is None:
        polygons = shapely.coverage_simplify(polygons, RAGGED_M * metre)
    # Rounding alone: what is left of a jamb on a room's straight side. More would let neighbours overlap.
    return shapely.simplify(polygons, 1e-6 * metre)


def _rooms_tidied(polygons: Geometries, is_room: Mask) -> Geometries:
    """What a room gains is taken from whatever was there, unless that is another room."""
    polygons, tree = polygons.copy(), shapely.STRtree(polygons)
    for index in np.flatnonzero(is_room):
        grown = without_nibs(polygons[index])
        if shapely.get_num_coordinates(grown) < shapely.get_num_coordinates(polygons[index]):
            others = np.setdiff1d(tree.query(grown), index)
            others = others[shapely.area(shapely.intersection(polygons[others], grown)) > 1e-9]
            if not is_room[others].any():
                polygons[index], polygons[others] = grown, _without_crumbs(shapely.difference(polygons[others], grown))
    return polygons


def _without_crumbs(shapes: Geometries) -> Geometries:
    return np.array(
        [shapely.MultiPolygon([p for p in shapely.get_parts(shape) if p.area > 1e-5]) for shape in shapes], object
    )


def _without_overlaps(polygons: Geometries, roles: np.ndarray) -> Geometries:
    """An opening drawn over a wall, or a wall over a room, takes the place. Among equals the smaller does."""
    ranks = np.array([(Role.OPENING, Role.BARRIER, Role.VOID, Role.SPACE, Role.OUTSIDE).index(role) for role in roles])
    order = np.argsort(np.lexsort((shapely.area(polygons), ranks)))
    tree, kept = shapely.STRtree(polygons), polygons.copy()
    for index, polygon in enumerate(polygons):
        near = tree.query(polygon, "intersects")
        if len(over := near[order[near] < order[index]]):
            kept[index] = polygon - shapely.union_all(polygons[over])
    return kept


def _is_room(polygons: Geometries, parts: Parts, links: Borders) -> Mask:
    areas, perimeters = shapely.area(polygons), shapely.length(polygons)
    closed = np.bincount(links.first, links.length * ~parts.having(Role.OUTSIDE)[links.second], len(areas))
    terrace = (parts.classes == "porch") & (closed < (1 - OPEN_SHARE) * perimeters)
    return (
        parts.having(Role.SPACE) & (areas >= SMALLEST_ROOM_M2) & (4 * areas >= NARROWEST_ROOM_M * perimeters) & ~terrace
    )


def _is_sealed_cupboard(polygons: Geometries, parts: Parts, links: Borders) -> Mask:
    ways_in = np.bincount(links.first, ~parts.having(Role.BARRIER)[links.second], len(polygons))
    return (ways_in == 0) & (shapely.area(polygons) < SMALLEST_SEALED_ROOM_M2)


def _widths(polygons: Geometries, parts: Parts, links: Borders) -> Floats:
    """An opening's two faces are as long as it is wide, even where the wall is thicker than that or curved."""
    facing = ~(parts.having(Role.BARRIER) | parts.having(Role.OPENING))[links.second]
    faces = np.bincount(links.first, links.length * facing, len(polygons)) / 2
    between_spaces = np.bincount(links.first, facing, len(polygons)) > 1
    widths = np.zeros(len(polygons))
    for index in np.flatnonzero(parts.having(Role.OPENING) & (shapely.area(polygons) > 0)):
        around = shapely.oriented_envelope(polygons[index])
        sides = np.hypot(*np.diff(shapely.get_coordinates(around)[:3], axis=0).T)
        if not between_spaces[index]:
            widths[index] = sides.max()
        else:
            widths[index] = (
                sides[np.abs(sides - faces[index]).argmin()]
                if polygons[index].area > 0.7 * around.area
                else faces[index]
            )
    return widths


def _faces_one_way(polygons: Geometries, parts: Parts, links: Borders, widths: Floats) -> Mask:
    facing = ~(parts.having(Role.BARRIER) | parts.having(Role.OPENING))[links.second]
    slim = widths**2 > 4 * shapely.area(polygons)
    return (
        slim
        & (np.bincount(links.first, links.length * facing, len(polygons)) < 1.25 * widths)
        & (parts.classes == "door")
    )


def _drawings(polygons: Geometries, parts: Parts, is_room: Mask) -> Integers:
    """Separate drawings, numbered from 1 in reading order. Whatever stands alone without a room joins the nearest."""
    if not is_room.any():
        return np.ones(len(polygons), int)
    built = ~parts.having(Role.OUTSIDE) & (is_room | ~parts.having(Role.SPACE))
    joined = built[parts.borders.first] & built[parts.borders.second]
    group = groups_of(len(polygons), parts.borders.first[joined], parts.borders.second[joined])
    rooms, bounds = np.flatnonzero(is_room), shapely.bounds(polygons)
    stray = np.flatnonzero(~np.isin(group, group[rooms]) & (shapely.area(polygons) > 0))
    group[stray] = group[rooms[shapely.STRtree(polygons[rooms]).nearest(shapely.point_on_surface(polygons[stray]))]]
    extents = {
        number: (*bounds[rooms[group[rooms] == number]].min(0)[:2], bounds[rooms[group[rooms] == number], 3].max())
        for number in set(group[rooms])
    }
    numbers = np.ones(group.max() + 1, int)
    numbers[_reading_order(extents)] = np.arange(1, len(extents) + 1)
    return numbers[group]


def _reading_order(extents: dict[int, tuple[float, float, float]]) -> list[int]:
    """Rows from the top, and each from the left. An extent is (left, bottom, top)."""
    rows: list[list[int]] = []
    for number in sorted(extents, key=lambda number: -extents[number][2]):
        _, bottom, top = extents[number]
        if not rows or (bottom + top) / 2 < extents[rows[-1][0]][1]:
            rows.append([])
        rows[-1].append(number)
    return [number for row in rows for number in sorted(row, key=lambda number: extents[number][0])]


def _divided(rooms: Layer, dividers: Geometries) -> Layer:
    """A divider splits a room and leaves no wall."""
    pieces, owners = shapely.get_parts(rooms.geometry, return_index=True)  # a wall drawn over a room may have parted it
    rooms = Layer(pieces, rooms.rows(owners).columns).rows(shapely.area(pieces) >= SMALLEST_ROOM_M2)
    if not len(dividers) or not len(rooms):
        return rooms
    pieces = shapely.simplify(cut(rooms.geometry, dividers, DIVIDER_REACH_M, SMALLEST_ROOM_M2 / 4), 1e-6)
    return Layer(pieces, rooms.rows(holder_of(rooms.geometry, shapely.point_on_surface(pieces))).columns)
