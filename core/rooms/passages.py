"""The ways between rooms. They are found from the shapes alone, so they follow a user's edits."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..geometry.arrays import Floats, Geometries, Integers

TOUCHING_M = 0.012  # less than the thinnest wall
NARROWEST_WAY_M = 0.3


@dataclass(frozen=True)
class Passages:
    """One row for each opening, then one for each stretch where two rooms meet with nothing between them."""

    rooms: Integers  # (passage, 2); -1 where a side is no room
    faces: Geometries  # (passage, 2): the line along which it meets each room
    points: Floats  # (passage, 3, 2): on the first face, in the middle, and on the second face
    openings: int

    def __len__(self) -> int:
        return len(self.rooms)


def find_passages(rooms: Geometries, openings: Geometries) -> Passages:
    """In metres, or near enough."""
    grown = shapely.buffer(rooms, TOUCHING_M, join_style="mitre")
    tree = shapely.STRtree(grown)
    opening, room = tree.query(openings, "intersects")
    faces = _longest(shapely.intersection(shapely.boundary(openings)[opening], grown[room]))
    order = np.lexsort((-shapely.length(faces), opening))
    order = order[shapely.length(faces)[order] > 0.2 * shapely.minimum_bounding_radius(openings)[opening[order]]]
    rank = np.arange(len(order)) - np.searchsorted(opening[order], opening[order])
    sides, lines = np.full((len(openings), 2), -1), np.full((len(openings), 2), None, object)
    chosen = order[rank < 2]
    sides[opening[chosen], rank[rank < 2]], lines[opening[chosen], rank[rank < 2]] = room[chosen], faces[chosen]

    first, second = tree.query(rooms, "intersects")
    first, second = first[first < second], second[first < second]
    shared = _longest(shapely.intersection(shapely.boundary(rooms[first]), grown[second]))
    wide = shapely.length(shared) >= NARROWEST_WAY_M
    lines = np.r_[lines, np.c_[shared[wide], shared[wide]]]
    middles = shapely.line_interpolate_point(lines, 0.5, normalized=True)
    ends = np.stack([shapely.get_x(middles), shapely.get_y(middles)], -1)
    centres = np.r_[shapely.get_coordinates(shapely.centroid(openings)), ends[len(openings) :, 0]]
    ends[:, 0] = np.where(np.isnan(ends[:, 0]), centres, ends[:, 0])
    ends[:, 1] = np.where(np.isnan(ends[:, 1]), 2 * centres - ends[:, 0], ends[:, 1])
    points = np.stack([ends[:, 0], ends.mean(1), ends[:, 1]], 1)
    return Passages(np.r_[sides, np.c_[first[wide], second[wide]]], lines, points, len(openings))


def _longest(shapes: Geometries) -> Geometries:
    """The longest line in each, or None."""
    parts, owners = shapely.get_parts(shapely.line_merge(shapes), return_index=True)
    order = np.argsort(shapely.length(parts), kind="stable")
    longest = np.full(len(shapes), None, object)
    longest[owners[order]] = parts[order]
    return longest
