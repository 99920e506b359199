"""Put furniture and stairs where they fit."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from shapely import Geometry, Polygon

from . import symbols
from .building import Building, Room
from .chance import Chance
from .layout import VOIDS
from .symbols import Outlines, Symbol

BUILT_IN_FITTINGS = (
    symbols.counter,
    symbols.bath,
    symbols.toilet,
    symbols.basin,
    symbols.cupboard,
    symbols.appliance,
    symbols.stalls,
)
MOST_IN_ROWS = 60  # more only costs time


@dataclass(frozen=True)
class Fitting:
    label: str  # object or stair
    solids: Outlines
    details: Outlines

    @property
    def shape(self) -> Geometry:
        return shapely.union_all([Polygon(solid) for solid in self.solids])


def furnish(chance: Chance, building: Building, amount: str) -> list[Fitting]:
    """`amount` is "bare" (only stairs), "fitted" (kitchens, bathrooms, cupboards), "full" or "crowded"."""
    doors = [opening for opening in building.openings if opening.kind == "door"]
    clear = shapely.STRtree([door.centre_line.buffer(0.85, cap_style="flat") for door in doors])
    fittings, furnished = [], amount in ("full", "crowded")
    for room in building.rooms:
        floor = _Floor(room, list(clear.geometries[clear.query(room.shape)]))
        makers = symbols.AGAINST_WALLS.get(room.use, []) + [symbols.stairs] * (
            room.use == "living" and chance.happens(0.25)
        )
        if amount == "crowded" and room.use not in ("stairs", "lift", *VOIDS):
            makers += chance.choices(symbols.LOOSE, k=min(round(room.shape.area / 1.5), 10))
        if room.use == "stairs" and len(building.rooms) > 15:
            floor.fill_with_stairs(chance)
        for make in makers:
            allowed = make is symbols.stairs or furnished or (amount == "fitted" and make in BUILT_IN_FITTINGS)
            if allowed and not any(fitting.label == "stair" and make is symbols.stairs for fitting in floor.fittings):
                floor.against_a_wall(chance, make(chance), "stair" if make is symbols.stairs else "object")
        if furnished and room.use in symbols.FREE_STANDING:
            floor.in_the_middle(symbols.FREE_STANDING[room.use](chance))
        if room.use in symbols.IN_ROWS and (furnished or (amount == "fitted" and room.use in ("library", "lecture"))):
            floor.in_rows(chance, chance.choice(symbols.IN_ROWS[room.use])(chance))
        fittings += floor.fittings
    return fittings


class _Floor:
    def __init__(self, room: Room, taken: list[Geometry]) -> None:
        self.room, self.taken = room.shape, taken
        self.limit = room.shape.buffer(0.002, join_style="mitre")
        corners = np.array(shapely.orient_polygons(room.shape).exterior.coords)
        self.walls = [(start, end, np.hypot(*(end - start))) for start, end in pairwise(corners)]
        self.fittings: list[Fitting] = []

    def against_a_wall(self, chance: Chance, symbol: Symbol, label: str) -> None:
        walls = [wall for wall in self.walls if wall[2] >= symbol.width]
        for _ in range(6 if walls else 0):
            start, end, length = chance.choice(walls)
            along, slack = (end - start) / length, length - symbol.width
            if self._place(symbol, label, start + along * chance.choice([0, slack, chance.uniform(0, slack)]), along):
                return

    def fill_with_stairs(self, chance: Chance) -> None:
        for start, end, length in sorted(self.walls, key=lambda wall: wall[2]):
            depth = self.room.area / max(length, 1e-6)
            if length > 1.6 and depth > 2.6 and not self.fittings:
                self._place(symbols.stairwell(chance, length, depth), "stair", start, (end - start) / length)

    def in_the_middle(self, symbol: Symbol) -> None:
        start, end, length = max(self.walls, key=lambda wall: wall[2])
        along = (end - start) / length
        corner = self.room.centroid.coords[0] - along * symbol.width / 2 - along[::-1] * (-1, 1) * symbol.depth / 2
        self._place(symbol, "object", corner, along)

    def in_rows(self, chance: Chance, symbol: Symbol) -> None:
        start, end, length = max(self.walls, key=lambda wall: wall[2] * chance.uniform(0.3, 1))
        along = (end - start) / length
        axes = np.array([along, (-along[1], along[0])])
        local = (shapely.get_coordinates(self.room) - start) @ axes.T
        steps = symbol.width + chance.choice([0.01, 0.6, 1.3]), symbol.depth + chance.uniform(0.3, 1.3)
        low = local.min(0) + [chance.choice([0.01, 0.8, 1.5]), chance.uniform(0.8, 3)]
        fins = [wall for wall in self.walls if wall[2] < 0.35]
        if fins and chance.happens(0.6):  # a row in line with a stub of wall, where it looks most like more of it
            fin = (sum(chance.choice(fins)[:2]) / 2 - start) @ axes[1] - symbol.depth / 2
            low[1] += (fin - low[1]) % steps[1]
        places = np.stack(np.meshgrid(*map(np.arange, low, local.max(0) - 1, steps)), -1).reshape(-1, 2)
        for place in places[: 2 * MOST_IN_ROWS]:
            if len(self.fittings) < MOST_IN_ROWS:
                self._place(symbol, "object", start + place @ axes, along)

    def _place(self, symbol: Symbol, label: str, origin: np.ndarray, along: np.ndarray) -> bool:
        axes = np.array([along, (-along[1], along[0])])
        extent = Polygon(origin + symbols.box(0.001, 0, symbol.width - 0.001, symbol.depth) @ axes)
        if not self.limit.contains(extent) or (self.taken and shapely.intersects(extent, self.taken).any()):
            return False
        self.taken.append(extent)
        solids, details = ([origin + outline @ axes for outline in part] for part in (symbol.solids, symbol.details))
        self.fittings.append(Fitting(label, solids, details))
        return True
