"""A building from the outlines of real rooms and openings, so that it can be drawn again in any style."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from shapely import Geometry, LineString, Polygon

from ..geometry.arrays import Geometries
from .building import PARTITION, Building, Construction, Opening, Room
from .chance import Chance

THICKEST_WALL_M = 0.7  # a wider gap between rooms is a space that was not surveyed


@dataclass(frozen=True)
class Survey:
    """In metres."""

    rooms: Geometries
    doors: Geometries
    windows: Geometries

    def part(self, chance: Chance, width: float, depth: float) -> "Survey":
        """The rooms around a random one, cut off at the edge of a window of this size."""
        x, y = chance.choice(list(self.rooms)).point_on_surface().coords[0]
        window = shapely.box(x - width / 2, y - depth / 2, x + width / 2, y + depth / 2)
        rooms = shapely.get_parts(shapely.intersection(self.rooms, window))
        inside = (shapes[shapely.contains(window, shapes)] for shapes in (self.doors, self.windows))
        return Survey(rooms[shapely.area(rooms) > 0.5], *inside)


def rebuilt(chance: Chance, survey: Survey, construction: Construction, home: bool) -> Building:
    # Rooms that meet with no wall get a partition, so that nothing about the picture is left to guess.
    shapes = shapely.get_parts(shapely.buffer(survey.rooms, -PARTITION / 2, join_style="mitre"))
    shapes = shapely.simplify(shapes[shapely.area(shapes) > 0.4], 0.01)
    floor, reach = shapely.union_all(shapes), THICKEST_WALL_M / 2
    closed = floor.buffer(reach, join_style="mitre").buffer(-reach, join_style="mitre") | floor
    outer = construction.outer or chance.uniform(0.15, 0.45)
    footprint = closed.buffer(outer, join_style="mitre", mitre_limit=2)
    solid = footprint - floor
    leaves = {construction.leaf: 1.0} if construction.leaf else {"single": 12, "sliding": 0.7, "none": 0.7}
    found = [
        _through(chance, solid, door, "door", chance.weighted(leaves)) for door in survey.doors if construction.doors
    ]
    if construction.windows:
        windows = survey.windows if len(survey.windows) else _along_facades(chance, shapes, footprint, outer)
        found += [_through(chance, solid, window, "window", "none") for window in windows]
    openings: list[Opening] = []
    for opening in filter(None, found):
        if not shapely.intersects(opening.shape, [other.shape for other in openings] or Polygon()).any():
            openings.append(opening)
    walls = solid - shapely.union_all([opening.gap for opening in openings] or [Polygon()])
    rooms = [Room(shape, _use(chance, shape, home)) for shape in shapes]
    return Building(walls - closed, walls, Polygon(), openings, rooms, footprint)


def _through(chance: Chance, solid: Geometry, outline: Polygon, kind: str, leaf: str) -> Opening | None:
    """An opening as wide as the outline, and as deep as the wall that it lies in."""
    corners = shapely.get_coordinates(shapely.oriented_envelope(outline))
    if len(corners) < 5:
        return None
    along = max(np.diff(corners[:3], axis=0), key=lambda side: np.hypot(*side)) * chance.sign()
    middle, width = corners[:4].mean(0), np.hypot(*along)
    across = along[::-1] * (-1, 1) / width
    crossings = shapely.get_parts(LineString([middle - 1.5 * across, middle + 1.5 * across]) & solid)
    crossing = min(crossings, key=shapely.Point(middle).distance, default=None)
    if (
        not crossing
        or not 0.03 < crossing.length < 0.9
        or crossing.distance(shapely.Point(middle)) > 0.2
        or width < 0.5
    ):
        return None
    middle = np.array(crossing.centroid.coords[0])
    centre_line = LineString([middle - along / 2, middle + along / 2])
    leaf = "double" if leaf == "single" and width > 1.25 else leaf
    shape = centre_line.buffer(crossing.length / 2, cap_style="flat")
    return (
        Opening(kind, leaf, centre_line, crossing.length, chance.sign(), shape)
        if width < 2.6 or kind == "window"
        else None
    )


def _along_facades(chance: Chance, rooms: Geometries, footprint: Geometry, outer: float) -> list[Polygon]:
    width, pier, edge = chance.uniform(0.9, 2), chance.uniform(0.2, 1.5), footprint.boundary
    found = []
    for room in rooms:
        for start, end in pairwise(shapely.get_coordinates(room.exterior)):
            length = np.hypot(*(end - start))
            count = int(length / (width + pier))
            for index in range(
                count if count and edge.distance(shapely.Point((start + end) / 2)) < outer + 0.02 else 0
            ):
                shares = (index + 0.5) / count + np.array([[-0.5], [0.5]]) * width / length
                found.append(LineString(start + shares * (end - start)).buffer(0.02, cap_style="flat"))
    return found


def _use(chance: Chance, shape: Polygon, home: bool) -> str:
    if shape.area > 8 and shape.length**2 > 32 * shape.area and not home:
        return "corridor"
    if shape.area < 6:
        return chance.choice(["toilet", "storage", "bathroom"])
    if home:
        return chance.choice(["bedroom", "bedroom", "kitchen", "hall"]) if shape.area < 16 else "living"
    if shape.area < 30:
        return chance.weighted({"office": 5, "ward": 4, "meeting": 1, "washroom": 1, "stairs": 1})
    return chance.choice(["classroom", "open plan", "meeting", "workshop", "library", "lecture"])
