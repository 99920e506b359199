"""Which regions belong together as one room, one wall or one opening."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import shapely

from ..base.classes import BUILT_IN, Role
from ..geometry.arrays import Geometries, Mask, Names
from ..geometry.coverage import Borders, groups_of, longest_border, members_of, summed
from ..geometry.layers import Layer
from ..graph.graph import RegionGraph
from ..graph.partition import separate_rooms
from ..graph.shape import rectangularity
from ..regions.corrections import is_checked

STRAIGHT, SCRAP_SHARE = 0.5, 0.3
AFLOAT_SHARE = 0.7


@dataclass(frozen=True)
class Parts:
    """A plan's regions, dissolved. Furniture, swings and stairs have gone into the spaces that they stand in."""

    polygons: Geometries
    classes: Names
    roles: np.ndarray
    borders: Borders
    of_region: np.ndarray  # the part that each region went into

    def having(self, role: Role) -> Mask:
        return self.roles == role


def role_of(name: str | None, own_roles: Mapping[str, Role]) -> Role:
    """A class that nobody gave a role, like a region with no class, is something on the floor."""
    return own_roles.get(name or "") or (BUILT_IN[name].role if name in BUILT_IN else Role.FLOOR)


def find_parts(
    regions: Layer, graph: RegionGraph, own_roles: Mapping[str, Role], corrected_edges: Layer | None = None
) -> Parts:
    polygons, borders, classes, checked = graph.polygons, graph.borders, regions.classes(), is_checked(regions)
    roles = np.array([role_of(name, own_roles) for name in classes])
    floor = (roles != Role.BARRIER) & (roles != Role.OPENING)
    separate = separate_rooms(regions, borders, floor, checked, corrected_edges)
    links = borders.rows(~separate).both_ways()
    roles[_afloat(_with_floors_absorbed(classes, roles, links), roles, checked, links)] = Role.FLOOR
    classes = _with_floors_absorbed(classes, roles, links)
    # Outside is one piece, whatever borders run through it.
    alike = (classes[borders.first] == classes[borders.second]) & (~separate | (classes[borders.first] == "outside"))
    openings = np.flatnonzero(alike & (roles == Role.OPENING)[borders.first])
    alike[openings] = _one_opening(polygons, borders.rows(openings))
    groups = groups_of(len(polygons), borders.first[alike], borders.second[alike])
    members = members_of(groups)
    names = classes[[rows[0] for rows in members]]
    return Parts(
        np.array(
            [polygons[rows[0]] if len(rows) == 1 else shapely.union_all(polygons[rows]) for rows in members], object
        ),
        names,
        np.array([role_of(name, own_roles) for name in names]),
        summed(groups[borders.first], groups[borders.second], borders.length),
        groups,
    )


def _afloat(classes: Names, roles: np.ndarray, checked: Mask, links: Borders) -> Mask:
    """A guessed lift or porch in the middle of a floor, with hardly a wall to it, is a car or a carpet."""
    alike = classes[links.first] == classes[links.second]
    group, edge = groups_of(len(classes), links.first[alike], links.second[alike]), links.rows(~alike)
    around, on_floor = (
        np.bincount(group[edge.first], edge.length * counted, len(classes))
        for counted in (1, classes[edge.second] == "room")
    )
    afloat = (on_floor > AFLOAT_SHARE * around)[group] & ~np.isin(group, group[checked & (roles == Role.SPACE)])
    return afloat & ((classes == "lift") | (classes == "porch"))


def _one_opening(polygons: Geometries, borders: Borders) -> Mask:
    """Which of these neighbours are pieces of one opening. Two doors that meet at a corner are not."""
    first, second, _ = borders
    together = rectangularity(shapely.union(polygons[first], polygons[second])) > STRAIGHT
    sizes, host = shapely.minimum_bounding_radius(polygons), longest_border(borders.both_ways(), len(polygons))
    # A scrap goes with one neighbour only, or it would join them all.
    scraps = [(sizes[a] < SCRAP_SHARE * sizes[b], host[a] == b) for a, b in ((first, second), (second, first))]
    return np.where(scraps[0][0], scraps[0][1], np.where(scraps[1][0], scraps[1][1], together))


def _with_floors_absorbed(classes: Names, roles: np.ndarray, links: Borders) -> Names:
    """Each thing on the floor takes the class of the space that it touches most. Walled in alone, it makes a room."""
    classes, waiting = classes.copy(), roles == Role.FLOOR
    settled = (roles == Role.SPACE) | (roles == Role.OUTSIDE) | (roles == Role.VOID)
    while (frontier := waiting[links.first] & settled[links.second]).any():
        host = longest_border(links.rows(frontier), len(classes))
        reached = host >= 0
        classes[reached] = classes[host[reached]]
        waiting, settled = waiting & ~reached, settled | reached
    classes[waiting] = "room"
    return classes
