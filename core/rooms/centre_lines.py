"""The centre lines of walls: their medial axis, without spurs, straightened and met at the junctions. In metres."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import shapely
from scipy.spatial import Delaunay

from ..geometry.arrays import Floats, Geometries, Integers
from ..regions.tracing import chains

SPACING_M = 0.09  # of the points along the faces
SPUR = 3.0  # a branch is real where its two faces are more than this many half thicknesses apart along the outline
WAVER_M = 0.035


def centre_lines(solid: shapely.Geometry) -> tuple[Geometries, Floats]:
    """Straight lines that meet at their ends, and the wall's thickness along each."""
    centres, radii, links = _medial_axis(solid)
    if not len(links):
        return np.array([], object), np.array([])
    degree = np.bincount(links.ravel(), minlength=len(centres))
    path, chain = chains(links, degree != 2)
    starts = np.flatnonzero(np.r_[True, np.diff(chain) != 0])
    branches = [np.r_[rows[0, 0], rows[:, 1]] for rows in np.split(path, starts[1:])]
    joint = _joints(branches, centres, radii, degree)
    pieces: list[tuple] = []
    for nodes in branches:
        if joint[nodes[0]] != joint[nodes[-1]] or np.ptp(centres[nodes], axis=0).max() > 2 * radii[nodes].max():
            pieces += _straight_pieces(nodes, centres, radii, degree, joint, len(centres) + len(pieces))
    return _met(pieces)


def _medial_axis(solid: shapely.Geometry) -> tuple[Floats, Floats, Integers]:
    """The Voronoi diagram of points along the faces, where it is inside."""
    rings = shapely.get_rings(shapely.get_parts(solid))
    points, ring = shapely.get_coordinates(shapely.segmentize(rings, SPACING_M), return_index=True)
    if len(points) < 5:
        return np.empty((0, 2)), np.empty(0), np.empty((0, 2), int)
    travelled = np.r_[0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))]
    once = np.r_[ring[1:] == ring[:-1], False]
    # Points in rows put many on one circle, which leaves the triangulation undecided.
    points, ring, travelled = (
        points[once] + np.random.default_rng(0).normal(0, 1e-5, (once.sum(), 2)),
        ring[once],
        travelled[once],
    )
    mesh = Delaunay(points - points.mean(0))
    a, b, c = (points @ np.array([1, 1j]))[mesh.simplices].T
    b, c = b - a, c - a
    with np.errstate(divide="ignore", invalid="ignore"):
        offsets = (abs(b) ** 2 * c - abs(c) ** 2 * b) / (b.conj() * c - b * c.conj())
    centres, radii = np.c_[(a + offsets).real, (a + offsets).imag], abs(offsets)
    shapely.prepare(solid)
    inside = shapely.contains_xy(solid, *centres.T)
    triangle, corner = np.nonzero(
        inside[:, None] & inside[mesh.neighbors] & (mesh.neighbors > np.arange(len(a))[:, None])
    )
    other = mesh.neighbors[triangle, corner]
    p, q = mesh.simplices[triangle, (corner + 1) % 3], mesh.simplices[triangle, (corner + 2) % 3]
    apart = np.abs(travelled[p] - travelled[q])
    apart = np.where(ring[p] == ring[q], np.minimum(apart, shapely.length(rings)[ring[p]] - apart), np.inf)
    real = apart > SPUR * np.maximum(radii[triangle], radii[other]) + SPACING_M
    return centres, radii, np.c_[triangle, other][real]


def _joints(branches: list[Integers], centres: Floats, radii: Floats, degree: Integers) -> Integers:
    """Forks within a wall's thickness of each other are one junction."""
    joint = np.arange(len(centres))
    for nodes in branches:
        first, last = nodes[[0, -1]]
        if min(degree[first], degree[last]) > 2 and np.ptp(centres[nodes], axis=0).max() < 0.8 * radii[nodes].max():
            joint[joint == joint[last]] = joint[first]
    return joint


def _straight_pieces(
    nodes: Integers, centres: Floats, radii: Floats, degree: Integers, joint: Integers, spare: int
) -> list[tuple]:
    """(start junction, end junction, start, end, direction or None, thickness). Bends get numbers from `spare` up."""
    points, radius = centres[nodes], radii[nodes]
    # The axis dips towards a wall that joins it, so the stretch within a junction says nothing of its direction.
    clear = np.ones(len(nodes), bool)
    for end in (0, -1):
        clear &= (degree[nodes[end]] < 3) | (np.hypot(*(points - points[end]).T) > radius[end])
    kept = np.flatnonzero(clear)
    if len(kept) < 2 or np.ptp(points[kept], axis=0).max() < SPACING_M:
        return [(joint[nodes[0]], joint[nodes[-1]], points[0], points[-1], None, 2 * radius.min())]
    line = shapely.linestrings(np.c_[points[kept], kept]).simplify(
        max(WAVER_M, 0.5 * np.median(radius)), preserve_topology=False
    )
    bends = shapely.get_coordinates(line, include_z=True)[:, 2].astype(int)
    bends = _without_chamfers(bends, points, 2 * float(np.median(radius)))
    names = [joint[nodes[0]], *range(spare, spare + len(bends) - 2), joint[nodes[-1]]]
    pieces = []
    for index, (first, last) in enumerate(pairwise(bends)):
        quarter = (last - first) // 4
        head, tail = (
            points[first + quarter : (first + last) // 2 + 1].mean(0),
            points[(first + last + 1) // 2 : last - quarter + 1].mean(0),
        )
        along = (tail - head) / max(np.hypot(*(tail - head)), 1e-9)
        ends = points[[0 if index == 0 else first, -1 if index == len(bends) - 2 else last]]
        start, end = head + ((ends - head) @ along)[:, None] * along
        # The circle passes through points that are spaced along the faces, so it is a little wider than the wall.
        half = np.sqrt(max(float(np.median(radius[first : last + 1])) ** 2 - SPACING_M**2 / 6, 1e-4))
        pieces.append((names[index], names[index + 1], start, end, along, 2 * half))
    return pieces


def _without_chamfers(bends: Integers, points: Floats, thickness: float) -> Integers:
    """The axis rounds a corner, so bends within a wall's thickness of each other are one."""
    inner = bends[1:-1]
    apart = np.hypot(*np.diff(points[inner], axis=0).T) > thickness
    corners = [run[len(run) // 2] for run in np.split(inner, np.flatnonzero(apart) + 1) if len(run)]
    return np.array([bends[0], *corners, bends[-1]])


def _met(pieces: list[tuple]) -> tuple[Geometries, Floats]:
    """Put each junction where it is nearest to all of its lines, the long ones counting most."""
    meeting = defaultdict(list)
    for first, last, start, end, along, _ in pieces:
        across = np.zeros((2, 2)) if along is None else (np.eye(2) - np.outer(along, along)) * np.hypot(*(end - start))
        for name, point in ((first, start), (last, end)):
            meeting[name].append((across + 0.004 * np.eye(2), point))
    places = {
        name: np.linalg.solve(sum(w for w, _ in pulls), sum(w @ point for w, point in pulls))
        for name, pulls in meeting.items()
    }
    pieces = [piece for piece in pieces if piece[0] != piece[1]]
    segments = np.array([(places[piece[0]], places[piece[1]]) for piece in pieces]).reshape(-1, 2, 2)
    return shapely.linestrings(segments), np.array([piece[-1] for piece in pieces])
