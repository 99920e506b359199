"""Straight, square lines from the wavering borders between the outline map's basins. Points are complex numbers."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import shapely

from ..geometry.arrays import Floats, Geometries, Integers
from ..geometry.coverage import segments_of
from .outlines import Points, Side, line_through, main_axes, nearest_of
from .tracing import border_paths

WOBBLE_M = 0.07  # how far a ridge strays from the straight border that it follows
SHORTEST_BEND_M = 0.25  # a shorter piece at a border's end is where the ridge swerves into a junction
MOST_SQUARING = np.radians(20)
FIXED_CORNER = 0.02  # how much a corner's traced place counts against each line that it should lie on
REACH_M = 0.4  # a border's end is carried on this far at most to meet a wall
OVERSHOOT_M = 0.01


def border_lines(basins: Integers, scale: Floats, spaces: Geometries) -> Geometries:
    """In metres, of which `basins` has `scale` pixels. Lines meet each other exactly, and cross the spaces' edges."""
    paths = [path / scale @ np.array([1, 1j]) for path in border_paths(basins)]
    if not paths or not len(spaces):
        return np.array([], object)
    pieces = [piece for path in paths for piece in _straight_pieces(path)]
    sides = [line_through(piece, trimmed=True) for piece in pieces]
    walls = segments_of(spaces)
    starts, ends = (points @ np.array([1, 1j]) for points in (walls.starts, walls.ends))
    axes = main_axes(sides + [Side(a, b, (b - a) / abs(b - a), abs(b - a)) for a, b in zip(starts, ends, strict=True)])
    meeting: dict[complex, list[Side]] = defaultdict(list)
    for piece, side in zip(pieces, sides, strict=True):
        _square(side, axes)
        meeting[piece[0]].append(side)
        meeting[piece[-1]].append(side)
    corners = {point: _crossing(point, around) for point, around in meeting.items()}
    lines = [(corners[piece[0]], corners[piece[-1]]) for piece in pieces]
    loose = [
        (corners[piece[end]], way * side.direction)
        for piece, side in zip(pieces, sides, strict=True)
        for end, way in ((0, -1), (-1, 1))
        if len(meeting[piece[end]]) == 1
    ]
    table = np.array(lines + _to_walls(loose, shapely.linestrings(np.stack([walls.starts, walls.ends], 1))))
    table = table[table[:, 0] != table[:, 1]]
    return shapely.linestrings(np.stack([table.real, table.imag], -1))


def _straight_pieces(path: Points) -> list[Points]:
    numbered = shapely.linestrings(path.real, path.imag, np.arange(len(path))).simplify(WOBBLE_M)
    breaks = shapely.get_coordinates(numbered, include_z=True)[:, 2].astype(int).tolist()
    breaks[0], breaks[-1] = 0, len(path) - 1
    for end, next_in in ((0, 1), (-1, -2)):
        if (
            len(breaks) > 2 + 2 * (path[0] == path[-1])
            and abs(path[breaks[end]] - path[breaks[next_in]]) < SHORTEST_BEND_M
        ):
            del breaks[next_in]
    return [path[first : last + 1] for first, last in pairwise(breaks) if last > first]


def _square(side: Side, axes: list[complex]) -> None:
    slack = min(MOST_SQUARING, 1.5 * WOBBLE_M / max(side.length, 1e-6))
    for axis in axes:
        if abs(np.angle((square := nearest_of(axis, side.direction)) / side.direction)) < slack:
            side.turn_to(square)
            return


def _crossing(traced: complex, sides: list[Side]) -> complex:
    """The point nearest to all the sides' lines, by least squares."""
    weights = np.array([min(side.length, 2.0) for side in sides])
    normals = np.array([(side.inwards.real, side.inwards.imag) for side in sides])
    misses = np.array([side.offset(traced) for side in sides])
    shift = np.zeros(2)
    for _ in range(3):  # the pull back to the traced point fades, except along lines that are nearly parallel
        pull = FIXED_CORNER * weights.max() * np.eye(2) + 1e-12
        shift = np.linalg.solve(normals.T * weights @ normals + pull, pull @ shift - normals.T * weights @ misses)
    return traced + complex(*shift) if np.hypot(*shift) < REACH_M else traced


def _to_walls(ends: list[tuple[complex, complex]], walls: Geometries) -> list[tuple[complex, complex]]:
    """A line from each end straight on across the nearest wall's face, or aside to it if that is much closer."""
    if not ends:
        return []
    tree, (points, aheads) = shapely.STRtree(walls), np.array(ends).T
    places = shapely.points(points.real, points.imag)
    feet = shapely.get_coordinates(shapely.shortest_line(places, walls[tree.nearest(places)]))[1::2] @ np.array([1, 1j])
    rays = np.stack([points - 0.1 * aheads, points + REACH_M * aheads], 1)
    rays = shapely.linestrings(np.stack([rays.real, rays.imag], -1))
    ray, wall = tree.query(rays, "intersects")
    hits, owners = shapely.get_coordinates(shapely.intersection(rays[ray], walls[wall]), return_index=True)
    reach = np.full(len(points), np.inf)
    np.minimum.at(reach, ray[owners], ((hits @ np.array([1, 1j]) - points[ray[owners]]) / aheads[ray[owners]]).real)
    found = []
    for point, ahead, foot, distance in zip(points, aheads, feet, reach, strict=True):
        if distance < abs(foot - point) + 0.15:
            found.append((point, point + (max(distance, 0) + OVERSHOOT_M) * ahead))
        elif 0 < abs(foot - point) < REACH_M:
            found.append((point, foot + OVERSHOOT_M * (foot - point) / abs(foot - point)))
    return found
