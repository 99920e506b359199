"""Put furniture and stairs where they fit."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from shapely import Geometry, Polygon

from . import symbols
from .building import Building, Room
from .chance import Chance
from .symbols import Outlines, Symbol

BUILT_IN_FITTINGS = (symbols.counter, symbols.bath, symbols.toilet, symbols.basin, symbols.cupboard, symbols.appliance)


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
        if amount == "crowded" and room.use not in ("stairs", "lift", "shaft"):
            makers += chance.choices(symbols.LOOSE, k=min(round(room.shape.area / 2), 8))
        for make in makers:
            allowed = make is symbols.stairs or furnished or (amount == "fitted" and make in BUILT_IN_FITTINGS)
            if allowed and not any(fitting.label == "stair" and make is symbols.stairs for fitting in floor.fittings):
                floor.against_a_wall(chance, make(chance), "stair" if make is symbols.stairs else "object")
        if furnished and room.use in symbols.FREE_STANDING:
            floor.in_the_open(chance, symbols.FREE_STANDING[room.use](chance), room.use in ("open plan", "classroom"))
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

    def in_the_open(self, chance: Chance, symbol: Symbol, in_rows: bool) -> None:
        start, end, length = max(self.walls, key=lambda wall: wall[2])
        along = (end - start) / length
        inwards = np.array([-along[1], along[0]])
        if not in_rows:
            middle = np.array(self.room.centroid.coords[0])
            self._place(symbol, "object", middle - along * symbol.width / 2 - inwards * symbol.depth / 2, along)
            return
        for x in np.arange(0.8, min(length, 16), symbol.width + chance.choice([0.01, 0.6])):
            for y in np.arange(0.9, 8, symbol.depth + 0.5):
                self._place(symbol, "object", start + along * x + inwards * y, along)

    def _place(self, symbol: Symbol, label: str, origin: np.ndarray, along: np.ndarray) -> bool:
        axes = np.array([along, (-along[1], along[0])])
        extent = Polygon(origin + symbols.box(0.001, 0, symbol.width - 0.001, symbol.depth) @ axes)
        if not self.limit.contains(extent) or (self.taken and shapely.intersects(extent, self.taken).any()):
            return False
        self.taken.append(extent)
        solids, details = ([origin + outline @ axes for outline in part] for part in (symbol.solids, symbol.details))
        self.fittings.append(Fitting(label, solids, details))
        return True
