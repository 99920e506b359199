"""Polygons that share their borders vertex for vertex."""

from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .arrays import Floats, Geometries, Integers, Mask


class Segments(NamedTuple):
    """The straight pieces of outlines, each with its polygon on the left."""

    starts: Floats
    ends: Floats
    owners: Integers

    @property
    def lengths(self) -> Floats:
        return np.hypot(*(self.ends - self.starts).T)


class Borders(NamedTuple):
    """One row per pair of neighbours, with `first` < `second`."""

    first: Integers
    second: Integers
    length: Floats

    def rows(self, chosen: Mask | Integers) -> "Borders":
        return Borders(self.first[chosen], self.second[chosen], self.length[chosen])

    def plus(self, other: "Borders") -> "Borders":
        return Borders(
            np.r_[self.first, other.first], np.r_[self.second, other.second], np.r_[self.length, other.length]
        )

    def both_ways(self) -> "Borders":
        return self.plus(Borders(self.second, self.first, self.length))


def segments_of(polygons: Geometries) -> Segments:
    parts, part_owners = shapely.get_parts(shapely.orient_polygons(polygons), return_index=True)
    rings, ring_parts = shapely.get_rings(parts, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    steps = np.flatnonzero((ring[1:] == ring[:-1]) & (points[1:] != points[:-1]).any(1))
    return Segments(points[steps], points[steps + 1], part_owners[ring_parts[ring[steps]]])


def twins(segments: Segments) -> Integers:
    """For each segment, the one that runs back along it, or -1."""
    middles = (segments.starts + segments.ends) @ np.array([1, 1j])
    order = np.argsort(middles)
    this, that = order[:-1], order[1:]
    same = (segments.starts[this] == segments.ends[that]).all(1) & (segments.ends[this] == segments.starts[that]).all(1)
    found = np.full(len(order), -1)
    found[this[same]], found[that[same]] = that[same], this[same]
    return found


def summed(first: Integers, second: Integers, length: Floats) -> Borders:
    """Add up pieces of border by pair of neighbours."""
    apart = first != second
    count = max(first.max(initial=0), second.max(initial=0)) + 1
    keys = np.minimum(first, second)[apart].astype(np.int64) * count + np.maximum(first, second)[apart]
    pairs, pair = np.unique(keys, return_inverse=True)
    return Borders(pairs // count, pairs % count, np.bincount(pair, length[apart], len(pairs)).astype(float))


def exact_borders(polygons: Geometries) -> Borders:
    segments = segments_of(polygons)
    twin = twins(segments)
    shared = np.flatnonzero(twin > np.arange(len(twin)))
    return summed(segments.owners[shared], segments.owners[twin[shared]], segments.lengths[shared])


def faces_of(lines: Geometries) -> Geometries:
    """The polygons that lines enclose. Whatever the lines, these are valid and do not overlap."""
    return shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(shapely.multilinestrings(lines)))))


def groups_of(count: int, first: Integers, second: Integers) -> Integers:
    """A number for each set of things that these links connect."""
    return connected_components(coo_array((np.ones(len(first)), (first, second)), (count, count)), directed=False)[1]


def members_of(groups: Integers) -> list[Integers]:
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def longest_border(borders: Borders, count: int) -> Integers:
    """For each `first`, the `second` that it shares most with, or -1."""
    order = np.argsort(borders.length, kind="stable")
    best = np.full(count, -1)
    best[borders.first[order]] = borders.second[order]
    return best


def dissolved(faces: Geometries, groups: Integers) -> Geometries:
    """One polygon for each group of connected faces."""
    # Unlike the coverage union, this one gives valid rings where a group touches itself at a point.
    return np.array([faces[m[0]] if len(m) == 1 else shapely.union_all(faces[m]) for m in members_of(groups)], object)


def merged(faces: Geometries, kinds: Integers, families: Integers, least_area: Floats | float) -> Integers:
    """Groups of neighbours of one kind, with the small ones given to a neighbour, of their own family if possible."""
    first, second, length = exact_borders(faces).both_ways()
    alike = kinds[first] == kinds[second]
    groups = groups_of(len(faces), first[alike], second[alike])
    areas, least = shapely.area(faces), np.broadcast_to(least_area, len(faces))
    preference = np.where(families[first] == families[second], 1, 1e-9)
    while True:
        count = groups.max() + 1
        pairs = summed(groups[first], groups[second], length * preference).both_ways()
        small: Mask = np.bincount(groups, areas / least) < 1
        host = longest_border(pairs, count)
        guests = np.flatnonzero(small & (host >= 0))
        if not len(guests):
            return groups
        groups = groups_of(count, guests, host[guests])[groups]


def holder_of(polygons: Geometries, points: Geometries) -> Integers:
    """For each point the last polygon that holds it, or -1."""
    found = np.full(len(points), -1)
    polygon, point = shapely.STRtree(points).query(polygons, "contains")
    found[point] = polygon
    return found
