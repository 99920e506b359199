"""Turn cells into walls, railings, openings and the rooms that they enclose, in metres."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import shapely
from scipy.cluster.hierarchy import DisjointSet
from shapely import Geometry, LineString, Point, Polygon
from shapely.ops import substring

from ..geometry.arrays import Floats
from .chance import Chance
from .layout import VOIDS, Cell

OUTSIDE = -1
RAILING_THICKNESS = 0.06
PARTITION = 0.045  # a wall this thin is drawn as one line, and labelled wide enough for the hint network to show it


@dataclass(frozen=True)
class Opening:
    kind: str  # door or window
    leaf: str  # single, double, sliding, folding, garage or none
    centre_line: LineString
    thickness: float
    side: int  # 1 if it opens to the left of its centre line, else -1
    shape: Polygon

    @property
    def width(self) -> float:
        return self.centre_line.length

    @property
    def gap(self) -> Polygon:
        """What it takes out of the wall, with a hair to spare."""
        return self.centre_line.buffer(self.thickness / 2 + 0.004, cap_style="flat", join_style="mitre")

    def at(self, points: object) -> Floats:
        """From (along, across), where `across` runs from the centre line to the opening side."""
        start, end = np.array(self.centre_line.coords)[[0, -1]]
        along = (end - start) / np.hypot(*(end - start))
        return start + np.asarray(points, float) @ [along, self.side * np.array([-along[1], along[0]])]

    def arcs(self, degrees: float) -> list[Floats]:
        """For each hinged leaf: its hinge, then the arc from shut to open."""
        turn = np.linspace(0, np.radians(degrees), 12)
        hinges = [(0.0, 1), (self.width, -1)][: {"single": 1, "double": 2}.get(self.leaf, 0)]
        reach, face = self.width / max(len(hinges), 1), self.thickness / 2
        return [
            self.at([(x, face), *np.c_[x + way * reach * np.cos(turn), face + reach * np.sin(turn)]])
            for x, way in hinges
        ]


@dataclass(frozen=True)
class Room:
    shape: Polygon
    use: str


@dataclass
class Border:
    """A straight or gently curved stretch between two cells."""

    line: LineString
    cells: tuple[int, int]
    thickness: float
    taken: list[tuple[float, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Construction:
    """What a kind of sheet asks of its building. Whatever is None is drawn by chance."""

    inner: float | None = None
    outer: float | None = None
    leaf: str | None = None  # of every door
    doors: bool = True
    windows: bool = True
    light_fronts: float = 0.0  # the share of corridor walls that are glazed or a single line
    archways: float = 0.0  # the share of inner walls with a wide gap
    archways_part_rooms: bool = False  # as in a room inventory; in a home the two sides are one room


@dataclass(frozen=True)
class Building:
    outer_walls: Geometry
    walls: Geometry  # the outer ones and columns included
    railings: Geometry
    openings: list[Opening]
    rooms: list[Room]
    footprint: Geometry
    partitions: Geometry = field(default_factory=LineString)  # centre lines of those walls that are drawn as one line
    open_borders: list[LineString] = field(default_factory=list)  # where rooms meet with nothing built between them


def build(chance: Chance, cells: list[Cell], construction: Construction) -> Building:
    inner = chance.weighted({chance.uniform(0.065, 0.16): 8, chance.uniform(0.16, 0.3): 1.5, 0.05: 0.8, 0.03: 1.1})
    outer = chance.weighted({chance.uniform(0.2, 0.42): 7, chance.uniform(0.42, 0.62): 1, max(inner, 0.05): 1.5})
    inner, outer = construction.inner or inner, construction.outer or outer
    indoors = shapely.union_all([cell.shape for cell in cells if cell.use != "porch"])
    outer_walls = indoors.boundary.buffer(outer / 2, join_style="mitre", mitre_limit=2)
    footprint = indoors.buffer(outer / 2, join_style="mitre", mitre_limit=2)
    borders, solids, rails = [], [outer_walls], []
    bearing = chance.choice([0, 0, 0.15, 0.3]) * (inner < outer)
    for pair, line in _stretches(cells):
        outdoors = [index == OUTSIDE or cells[index].use == "porch" for index in pair]
        uses = {cells[index].use for index in pair if index != OUTSIDE}
        if all(outdoors) or ("atrium" in uses and uses & {"corridor", "open plan"}):
            rails.append(line.buffer(RAILING_THICKNESS / 2, cap_style="square"))
            continue
        thickness = outer if any(outdoors) else max(inner, 0.7 * outer) if chance.happens(bearing) else inner
        if (
            construction.light_fronts
            and not any(outdoors)
            and chance.happens(construction.light_fronts / (1 if "corridor" in uses else 3))
        ):
            thickness = PARTITION
        borders.append(Border(line, pair, thickness))
        if not any(outdoors):
            solids.append(line.buffer(thickness / 2, cap_style="square", join_style="mitre") & footprint)

    margin = max(outer, inner) / 2
    archways = _archways(chance, borders, cells, margin, construction.archways)
    openings = _doors(chance, borders, cells, margin, construction.leaf) if construction.doors else []
    if construction.windows:
        openings += _windows(chance, borders, cells, margin)
        openings += _glazing(borders, cells, margin) if construction.light_fronts and chance.happens(0.4) else []
    gaps = [opening.gap for opening in openings + archways]
    holes = shapely.union_all(gaps)
    extras = shapely.union_all(_columns_and_stubs(chance, cells, borders, inner, holes.buffer(0.9, quad_segs=1)))
    solid = shapely.union_all([*solids, extras], grid_size=1e-4)
    railings = shapely.union_all(rails) - solid if rails else Polygon()
    barrier = solid | railings
    if archways and not construction.archways_part_rooms:
        barrier -= shapely.union_all([archway.gap for archway in archways])
    tree = shapely.STRtree([cell.shape for cell in cells])
    spaces = shapely.get_parts(shapely.union_all([cell.shape for cell in cells]) - barrier)
    rooms = [Room(s.simplify(1e-3), cells[tree.nearest(s.point_on_surface())].use) for s in spaces if s.area > 0.05]
    partitions = shapely.MultiLineString([border.line for border in borders if border.thickness == PARTITION])
    return Building(
        outer_walls - holes,
        (solid - holes).simplify(1e-3),
        railings,
        openings,
        rooms,
        footprint,
        partitions - holes,
        [archway.centre_line for archway in archways if construction.archways_part_rooms],
    )


def _stretches(cells: list[Cell]) -> list[tuple[tuple[int, int], LineString]]:
    owners = defaultdict(list)
    for index, cell in enumerate(cells):
        for ring in shapely.get_rings(cell.shape):
            for ends in pairwise(ring.coords):
                owners[tuple(sorted(ends))].append(index)
    shared = defaultdict(list)
    for segment, indices in owners.items():
        shared[indices[0], indices[1] if len(indices) > 1 else OUTSIDE].append(segment)
    stretches = []
    for pair, segments in shared.items():
        for line in shapely.get_parts(shapely.line_merge(shapely.multilinestrings(segments))):
            points = shapely.get_coordinates(line.simplify(1e-3))
            steps = np.diff(points, axis=0) @ [1, 1j]
            corners = [0, *np.flatnonzero(np.abs(np.angle(steps[1:] / steps[:-1])) > 0.2) + 1, len(points) - 1]
            stretches += [(pair, LineString(points[start : end + 1])) for start, end in pairwise(corners)]
    return stretches


def _open(border: Border, start: float, width: float, kind: str, leaf: str, into: Cell, flip: bool) -> Opening | None:
    if any(start < end + 0.12 and start + width > begin - 0.12 for begin, end in border.taken):
        return None
    border.taken.append((start, start + width))
    line = substring(border.line, start, start + width)
    line = line.reverse() if flip else line
    shape = line.buffer(border.thickness / 2, cap_style="flat", join_style="mitre")
    leftwards = Opening(kind, leaf, line, border.thickness, 1, shape)
    if into.shape.contains(Point(leftwards.at([(width / 2, 0.3)])[0])):
        return leftwards
    return Opening(kind, leaf, line, border.thickness, -1, shape)


def _archways(chance: Chance, borders: list[Border], cells: list[Cell], margin: float, share: float) -> list[Opening]:
    """Gaps too wide for a doorway, up to the wall's whole length."""
    found = []
    for border in borders if share else []:
        sides, room_for = [cells[index] for index in border.cells], border.line.length - 2 * margin
        closed = OUTSIDE in border.cells or any(
            side.use in (*VOIDS, "porch", "lift", "toilet", "bathroom") for side in sides
        )
        if not closed and 1.5 < room_for < 6 and border.thickness < 0.2 and chance.happens(share):
            width = chance.choice([room_for, chance.uniform(1.5, room_for)])
            start = margin + (room_for - width) * chance.choice([0, 0.5, chance.random()])
            found.append(_open(border, start, width, "archway", "none", sides[0], False))
    return [archway for archway in found if archway]


def _glazing(borders: list[Border], cells: list[Cell], margin: float) -> list[Opening]:
    """Glass in whatever the doors leave of each partition."""
    found = []
    for border in (border for border in borders if border.thickness == PARTITION):
        stops = [margin, *(stop for span in sorted(border.taken) for stop in span), border.line.length - margin]
        for start, end in zip(stops[::2], stops[1::2], strict=True):
            if end - start > 0.8:
                found.append(
                    _open(border, start + 0.13, end - start - 0.26, "window", "none", cells[border.cells[0]], False)
                )
    return [pane for pane in found if pane]


def _doors(
    chance: Chance, borders: list[Border], cells: list[Cell], margin: float, only_leaf: str | None
) -> list[Opening]:
    """Enough doors to reach every room, from corridors where possible, and a few more."""
    leaves = {"single": 12, "double": 1, "sliding": 0.8, "folding": 0.3, "none": 0.8}
    # Estate agents often draw no leaves at all, and some buildings keep to one kind.
    if chance.happens(0.16):
        leaves = {chance.choice(["none", "sliding", "none", "double", "sliding"]): 1}
    leaves = {only_leaf: 1} if only_leaf else leaves
    usual_width = chance.uniform(0.72, 0.92) * (1.15 if len(cells) > 20 or only_leaf else 1)

    def uses(border: Border) -> list[str]:
        return ["outside" if index == OUTSIDE else cells[index].use for index in border.cells]

    def reluctance(border: Border) -> float:
        costs = {
            "corridor": -2,
            "open plan": -1.5,
            "hall": -1.2,
            "living": -0.6,
            "toilet": 1,
            "bathroom": 1,
            "lift": 1.5,
            "shaft": 9,
        }
        return sum(costs.get(use, 0) for use in uses(border)) + chance.random()

    reached, doors = DisjointSet([OUTSIDE, *range(len(cells))]), []
    for border in sorted(borders, key=reluctance):
        here, room_for = uses(border), border.line.length - 2 * margin
        if border.taken:  # by an archway
            reached.merge(*border.cells)
        wanted = not reached.connected(*border.cells) or chance.happens(0.06)
        wanted |= set(here) in ({"garage", "outside"}, {"corridor"})
        if not wanted or room_for < 0.62 or set(VOIDS) & set(here):
            continue
        leaf = (
            "garage" if {"garage", "outside"} == set(here) else "sliding" if "lift" in here else chance.weighted(leaves)
        )
        leaf = "double" if set(here) == {"corridor"} and leaf == "single" and room_for > 1.3 else leaf
        leaf = "single" if leaf == "none" and len(leaves) > 1 and {"outside", "porch"} & set(here) else leaf
        width = {"double": chance.uniform(1.2, 1.8), "garage": 2.4, "sliding": chance.uniform(0.8, 1.6)}.get(leaf)
        if width is None or width > room_for:
            leaf = leaf if width is None or only_leaf else "single"
            width = min(usual_width * chance.uniform(0.88, 1.15), room_for)
        slack = room_for - width
        near_end = min(slack, chance.uniform(0.0, 0.25))
        start = margin + chance.choice([near_end, slack - near_end, chance.uniform(0, slack)])
        sides = [cells[index] for index in border.cells if index != OUTSIDE]
        into = min(sides, key=lambda cell: (cell.use == "corridor") * 0.8 + chance.random())
        if door := _open(border, start, width, "door", leaf, into, chance.happens(0.5)):
            outwards = "outside" in here and chance.happens(0.5)
            side = -door.side if outwards else door.side
            doors.append(Opening("door", leaf, door.centre_line, door.thickness, side, door.shape))
            reached.merge(*border.cells)
    return doors


def _windows(chance: Chance, borders: list[Border], cells: list[Cell], margin: float) -> list[Opening]:
    usual_width, pier = (
        chance.uniform(0.9, 2.2),
        chance.choice([0.13, chance.uniform(0.25, 1.6), chance.uniform(0.25, 1.6)]),
    )
    density, glazed_partitions = chance.uniform(0.4, 1), chance.happens(0.15)
    windows = []
    for border in borders:
        inside = [cells[index] for index in border.cells if index != OUTSIDE and cells[index].use != "porch"]
        odds = density if len(inside) == 1 else 0.25 * glazed_partitions
        room_for = border.line.length - 2 * margin - 0.1
        if room_for < 0.5 or inside[0].use in ("lift", "shaft") or not chance.happens(odds):
            continue
        width = 0.6 if inside[0].shape.area < 5 else usual_width * chance.choice([1, 1, 1, 0.6, 1.5])
        width = min(width, room_for)
        count = max(1, int(room_for / (width + pier))) if chance.happens(0.6) else 1
        for index in range(count):
            slot = room_for / count
            start = margin + 0.05 + index * slot + (slot - width) * (0.5 if count > 1 else chance.uniform(0.2, 0.8))
            windows.append(_open(border, start, width, "window", "none", inside[0], False))
    return [window for window in windows if window]


def _columns_and_stubs(
    chance: Chance, cells: list[Cell], borders: list[Border], inner: float, keep_clear: Geometry
) -> list[Geometry]:
    size, cap = chance.uniform(0.25, 0.55), chance.choice(["square", "square", "round"])
    found = []
    for cell in cells:
        if cell.shape.area > 45 and cell.use != "porch" and chance.happens(0.6):
            left, bottom, right, top = cell.shape.bounds
            grid = shapely.points(*np.meshgrid(np.arange(left + 3, right, 5), np.arange(bottom + 3, top, 5))).ravel()
            found += list(
                shapely.buffer(grid[shapely.contains(cell.shape.buffer(-1.5), grid)], size / 2, cap_style=cap)
            )
    pilasters = chance.choice([0, 0, 0.05, 0.3])
    for border in borders:
        if chance.happens(pilasters):
            found.append(Point(border.line.coords[0]).buffer(size / 2, cap_style="square"))
        cell = cells[border.cells[0]]
        if border.line.length > 8 and cell.shape.area > 80 and cell.use != "corridor" and chance.happens(0.45):
            found += _fins(chance, border, cell, inner * chance.choice([1, 2]))
        if border.line.length > 3 and cell.use in ("living", "kitchen", "bedroom", "hall") and chance.happens(0.14):
            foot, ahead = (np.array(border.line.interpolate(border.line.length / 2 + d).coords[0]) for d in (0, 0.1))
            normal = (ahead - foot)[::-1] * [-10, 10]
            normal *= 1 if cell.shape.contains(Point(foot + 0.3 * normal)) else -1
            tip = foot + normal * chance.uniform(0.6, 1.8)
            if cell.shape.boundary.distance(Point(tip + 0.8 * normal)) > 0.8 and cell.shape.contains(
                Point(tip + normal)
            ):
                found.append(LineString([foot, tip]).buffer(inner / 2, cap_style="flat"))
    shapely.prepare(keep_clear)
    return [shape for shape in found if not keep_clear.intersects(shape)]


def _fins(chance: Chance, border: Border, cell: Cell, thickness: float) -> list[Geometry]:
    """A row of short walls that make bays along one side of a large room."""
    reach, step = chance.uniform(0.5, 3), chance.uniform(3, 7)
    side = _open(Border(border.line, border.cells, thickness), 0, border.line.length, "wall", "none", cell, False)
    lines = (
        [side.at([(x, 0), (x, reach), (x, reach + 2.5)]) for x in np.arange(step, side.width - 2, step)] if side else []
    )
    return [
        LineString(points[:2]).buffer(thickness / 2, cap_style="flat")
        for points in lines
        if len(border.line.coords) == 2 and cell.shape.contains(LineString(points[1:]))
    ]
