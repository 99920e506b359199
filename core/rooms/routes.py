"""A network of lines to walk on: through the doors, and within the rooms."""

from collections import defaultdict

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
from scipy.spatial import KDTree

from ..geometry.arrays import Floats, Geometries, Integers, Mask
from .passages import TOUCHING_M, Passages

CLEARANCES_M = (0.25, 0.08, 0.002)  # from the walls: the first that leaves a room in one piece is used
FEW_POINTS, NEAREST_POINTS = 40, 14  # up to the first, every pair is tried for a line of sight
NEAREST_DOORS, DETOUR = 8, 1.25  # between near doors, a way is added if the others are this much longer


def middles(rooms: Geometries) -> Floats:
    """A point well inside each room."""
    circles = shapely.maximum_inscribed_circle(rooms, np.sqrt(shapely.area(rooms)) / 20)
    centroids = shapely.centroid(rooms)
    central = shapely.contains(rooms, centroids) & (
        shapely.distance(centroids, shapely.boundary(rooms)) > 0.8 * shapely.length(circles)
    )
    return shapely.get_coordinates(np.where(central, centroids, shapely.get_point(circles, 0)))


def find_routes(rooms: Geometries, passages: Passages, walkable: Mask) -> tuple[Geometries, Integers]:
    """Straight lines that meet only at their ends, and the room that each is in, or -1 in a doorway. In metres."""
    entries = defaultdict(list)
    for points, sides in zip(passages.points[walkable], passages.rooms[walkable], strict=True):
        for side, point in zip(sides, points[::2], strict=True):
            entries[side].append(point)
    crossings = passages.points[walkable & (passages.rooms[:, 0] >= 0)]
    pieces, owners = [crossings[:, ::2]], [np.full(len(crossings), -1)]
    for index, middle in enumerate(middles(rooms)):
        if entries[index]:
            pieces.append(_within(rooms[index], np.array([middle, *entries[index]])))
            owners.append(np.full(len(pieces[-1]), index))
    segments, room = np.concatenate(pieces), np.concatenate(owners)
    real = (segments[:, 0] != segments[:, 1]).any(1)
    return shapely.linestrings(segments[real]), room[real]


def _within(room: shapely.Polygon, stops: Floats) -> Floats:
    """Segments that join the room's middle and its doors."""
    reach = room.buffer(2 * TOUCHING_M, join_style="mitre")
    for clearance in CLEARANCES_M:
        floor = room.buffer(-clearance, join_style="mitre")
        if floor.is_empty or (floor.geom_type != "Polygon" and clearance != CLEARANCES_M[-1]):
            continue
        steps = shapely.shortest_line(shapely.points(stops), floor)
        if clearance == CLEARANCES_M[-1] or shapely.covers(reach, steps[1:]).all():
            break
    else:
        return np.empty((0, 2, 2))
    steps = shapely.get_coordinates(steps).reshape(-1, 2, 2)
    starts = np.unique(steps[:, 1], axis=0)
    if floor.convex_hull.area < 1.0001 * floor.area and len(starts) <= 3:
        return np.r_[steps[1:], starts[np.transpose(np.triu_indices(len(starts), 1))]]
    points, sight = _lines_of_sight(floor, starts, clearance)
    return np.r_[steps[1:], points[_shortest_ways(points, sight, len(starts))]]


def _lines_of_sight(floor: shapely.Polygon, starts: Floats, clearance: float) -> tuple[Floats, Integers]:
    corners = np.unique(shapely.get_coordinates(floor), axis=0)
    points = np.r_[starts, corners[KDTree(starts).query(corners)[0] > 0]]
    if len(points) <= FEW_POINTS:
        pairs = np.transpose(np.triu_indices(len(points), 1))
    else:
        # Near pairs give short ways, and a triangulation makes sure that there is a way at all.
        tree, triangles = KDTree(points), shapely.get_parts(shapely.constrained_delaunay_triangles(floor))
        triples = tree.query(shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3])[1]
        holding = triples[shapely.STRtree(triangles).nearest(shapely.points(starts))]
        near = tree.query(points, NEAREST_POINTS)[1]
        ends = [(np.indices(group.shape)[0], group) for group in (near, holding)] + [(triples, np.roll(triples, 1, 1))]
        pairs = np.unique(np.sort(np.concatenate([np.c_[a.ravel(), b.ravel()] for a, b in ends]), axis=1), axis=0)
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    open_floor = floor.buffer(clearance / 2, join_style="mitre")
    shapely.prepare(open_floor)
    return points, pairs[shapely.covers(open_floor, shapely.linestrings(points[pairs]))]


def _shortest_ways(points: Floats, sight: Integers, stops: int) -> Integers:
    """The pairs of points on the shortest ways between the first `stops` of them."""
    lengths = np.hypot(*(points[sight[:, 0]] - points[sight[:, 1]]).T)
    graph = coo_array((lengths + 1e-3, tuple(sight.T)), (len(points),) * 2).tocsr()
    distances, before = dijkstra(graph, directed=False, indices=np.arange(stops), return_predecessors=True)
    between = distances[:, :stops]
    wanted = set(zip(*minimum_spanning_tree(np.where(np.isfinite(between), between, 0)).nonzero(), strict=True))
    wanted |= {(start, end) for start in range(stops) for end in np.argsort(between[start])[1 : NEAREST_DOORS + 1]}
    used, so_far = set(), np.where(np.eye(stops), 0, np.inf)
    for start, end in sorted(wanted, key=lambda pair: (between[pair], pair)):
        if so_far[start, end] <= DETOUR * between[start, end]:
            continue
        # Only the stops that this way brings closer to its other end gain by it.
        near, far = (
            np.flatnonzero(so_far[a] + between[start, end] < so_far[b]) for a, b in ((start, end), (end, start))
        )
        through = so_far[near, start, None] + between[start, end] + so_far[end, far]
        so_far[np.ix_(near, far)] = shortest = np.minimum(so_far[np.ix_(near, far)], through)
        so_far[np.ix_(far, near)] = shortest.T
        while (previous := before[start, end]) >= 0:
            used.add((min(previous, end), max(previous, end)))
            end = previous
    return np.array(sorted(used), int).reshape(-1, 2)
