"""Furniture as plans draw it. A symbol is a list of outlines in a box whose y = 0 side is against the wall."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..geometry.arrays import Floats
from .chance import Chance

Outlines = list[Floats]


class Symbol(NamedTuple):
    width: float
    depth: float
    solids: Outlines  # closed and filled, in drawing order; together they are the label
    details: Outlines


def box(left: float, bottom: float, right: float, top: float) -> Floats:
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])


def oval(x: float, y: float, across: float, along: float | None = None, squareness: float = 1.0) -> Floats:
    turn = np.linspace(0, 2 * np.pi, 21)
    unit = np.c_[np.cos(turn), np.sin(turn)]
    return np.sign(unit) * np.abs(unit) ** (1 / squareness) * (across, along or across) + (x, y)


def line(*points: tuple[float, float]) -> Floats:
    return np.array(points)


def cross(left: float, bottom: float, right: float, top: float) -> Outlines:
    return [line((left, bottom), (right, top)), line((left, top), (right, bottom))]


def bed(chance: Chance) -> Symbol:
    width = chance.choice([0.9, 1.4, 1.6, 1.8])
    edges = np.linspace(0, width, 2 + (width > 1))
    details = [box(a + 0.1, 0.08, b - 0.1, 0.42) for a, b in pairwise(edges)]
    details.append(line((0, 0.6), (width, chance.choice([0.6, 0.9]))))
    return Symbol(width, 2.0, [box(0, 0, width, 2.0)], details)


def sofa(chance: Chance) -> Symbol:
    seats = chance.randint(1, 3)
    width = 0.3 + 0.6 * seats
    cushions = [box(0.15 + 0.6 * seat, 0.2, 0.75 + 0.6 * seat, 0.85) for seat in range(seats)]
    body = box(0, 0, width, 0.85) if chance.happens(0.6) else oval(width / 2, 0.425, width / 2, 0.425, 5)
    return Symbol(width, 0.85, [body], cushions)


def cupboard(chance: Chance) -> Symbol:
    width, depth = chance.uniform(0.6, 2.6), chance.choice([0.3, 0.4, 0.6, 0.6])
    hangers = [
        line((x, 0.08), (x + chance.uniform(-0.06, 0.06), depth - 0.08)) for x in np.arange(0.12, width - 0.1, 0.12)
    ]
    units = [line((x, 0), (x, depth)) for x in np.arange(0.6, width - 0.2, 0.6)]
    rail = line((0, depth / 2), (width, depth / 2))
    front = line((0, depth - 0.06), (width, depth - 0.06))
    details = chance.choice([[], [*hangers, rail], units, [*units, front], cross(0, 0, width, depth), [rail]])
    return Symbol(width, depth, [box(0, 0, width, depth)], details)


def counter(chance: Chance) -> Symbol:
    units = chance.randint(2, 6)
    width = 0.6 * units
    hob, sink = (0.6 * slot for slot in chance.sample(range(units), 2))
    details = [oval(hob + x, y, 0.09) for x in (0.17, 0.43) for y in (0.17, 0.43)]
    details += [oval(sink + 0.3, 0.32, 0.22, 0.19, 4), oval(sink + 0.3, 0.3, 0.03)]
    details += [line((0.6 * unit, 0), (0.6 * unit, 0.6)) for unit in range(1, units) if chance.happens(0.6)]
    details += [line((0, 0.33), (width, 0.33))] * chance.happens(0.3)
    return Symbol(width, 0.6, [box(0, 0, width, 0.6)], details)


def toilet(chance: Chance) -> Symbol:
    return Symbol(0.45, 0.7, [oval(0.225, 0.42, 0.18, 0.27), box(0, 0, 0.45, 0.2)], [oval(0.225, 0.45, 0.11, 0.17)])


def basin(chance: Chance) -> Symbol:
    body = box(0, 0, 0.6, 0.45) if chance.happens(0.5) else oval(0.3, 0.225, 0.3, 0.225, 2)
    return Symbol(0.6, 0.45, [body], [oval(0.3, 0.25, 0.2, 0.14), oval(0.3, 0.2, 0.025)])


def bath(chance: Chance) -> Symbol:
    if chance.happens(0.5):
        return Symbol(0.9, 0.9, [box(0, 0, 0.9, 0.9)], [*cross(0, 0, 0.9, 0.9), oval(0.45, 0.45, 0.05)])
    return Symbol(1.7, 0.75, [box(0, 0, 1.7, 0.75)], [oval(0.85, 0.375, 0.76, 0.3, 3), oval(0.3, 0.375, 0.035)])


def appliance(chance: Chance) -> Symbol:
    zigzag = line((0.1, 0.1), (0.5, 0.25), (0.1, 0.35), (0.5, 0.5))
    return Symbol(
        0.6, 0.6, [box(0, 0, 0.6, 0.6)], chance.choice([[oval(0.3, 0.3, 0.2)], cross(0, 0, 0.6, 0.6), [zigzag]])
    )


def desk(chance: Chance) -> Symbol:
    width = chance.uniform(1.2, 1.9)
    solids = [oval(width / 2, 0.95, 0.24, 0.24, chance.choice([1, 4])), box(0, 0, width, 0.75)]
    solids += [box(0, 0.75, 0.5, 1.25)] * chance.happens(0.3)
    return Symbol(width, 1.25, solids, [box(width / 2 - 0.25, 0.15, width / 2 + 0.25, 0.25)] * chance.happens(0.6))


def table(chance: Chance) -> Symbol:
    roundness = chance.choice([1, 4, 8])
    if chance.happens(0.3):
        turns = np.linspace(0, 2 * np.pi, chance.randint(3, 6), endpoint=False)
        chairs = [oval(0.9 + 0.66 * np.cos(turn), 0.9 + 0.66 * np.sin(turn), 0.21, 0.21, roundness) for turn in turns]
        return Symbol(1.8, 1.8, [*chairs, oval(0.9, 0.9, 0.55)], [])
    seats = chance.randint(2, 5)
    chairs = [oval(0.35 + 0.6 * seat, y, 0.21, 0.21, roundness) for seat in range(seats) for y in (0.25, 1.45)]
    return Symbol(0.1 + 0.6 * seats, 1.7, [*chairs, box(0, 0.4, 0.1 + 0.6 * seats, 1.3)], [])


def seats(chance: Chance) -> Symbol:
    count = chance.randint(1, 5)
    backs = [box(0.55 * seat + 0.03, 0.02, 0.55 * seat + 0.52, 0.12) for seat in range(count)]
    return Symbol(0.55 * count, 0.55, [oval(0.55 * seat + 0.275, 0.28, 0.25, 0.25, 4) for seat in range(count)], backs)


def couch(chance: Chance) -> Symbol:
    """For examining patients, within its curtain."""
    curtain = line((0, 1.0), (1.95, 1.0), (2.12, 0.93), (2.2, 0.75), (2.2, 0))
    return Symbol(
        2.2, 1.0, [box(0.1, 0.1, 2.0, 0.8)], [box(0.16, 0.16, 1.94, 0.74), box(0.2, 0.25, 0.5, 0.65), curtain]
    )


def equipment(chance: Chance) -> Symbol:
    """Nothing in particular, since no list of symbols is complete."""
    width, depth = chance.uniform(0.4, 2), chance.uniform(0.3, 0.9)
    details = []
    for _ in range(chance.randint(2, 9)):
        across, along = chance.uniform(0.03, min(width, 0.6) / 2), chance.uniform(0.03, depth / 2)
        x, y = chance.uniform(across, width - across), chance.uniform(along, depth - along)
        details.append(oval(x, y, across, along, chance.choice([1, 4, 12])))
    return Symbol(width, depth, [box(0, 0, width, depth)], details)


def plant(chance: Chance) -> Symbol:
    turns = np.linspace(0, 2 * np.pi, 19)
    leaves = np.c_[np.cos(turns), np.sin(turns)] * np.resize([0.3, 0.14], 19)[:, None] + 0.3
    return Symbol(0.6, 0.6, [leaves], [])


def car(chance: Chance) -> Symbol:
    return Symbol(4.3, 1.8, [oval(2.15, 0.9, 2.15, 0.9, 5)], [oval(2.3, 0.9, 1.3, 0.75, 5), box(1.7, 0.25, 3.0, 1.55)])


def shelves(chance: Chance) -> Symbol:
    width, depth, unit = chance.uniform(3, 8), chance.uniform(0.3, 0.8), chance.uniform(0.6, 1.2)
    details = [line((x, 0), (x, depth)) for x in np.arange(unit, width - 0.2, unit)] * chance.happens(0.8)
    details += [line((0, depth / 2), (width, depth / 2))] * chance.happens(0.7)
    return Symbol(width, depth, [box(0, 0, width, depth)], details)


def seat_row(chance: Chance) -> Symbol:
    count, roundness = chance.randint(5, 14), chance.choice([2, 12])
    chairs = [oval(0.55 * seat + 0.275, 0.25, 0.26, 0.24, roundness) for seat in range(count)] * chance.happens(0.8)
    top = [box(0, 0.5, 0.55 * count, 0.8)] * (not chairs or chance.happens(0.5))
    return Symbol(0.55 * count, 0.8, chairs + top, [])


def bench_desks(chance: Chance) -> Symbol:
    """Desks back to back, perhaps with screens between them."""
    count, each, screened = chance.randint(1, 4), chance.uniform(1.3, 2), chance.happens(0.4)
    solids = [oval(each * (seat + 0.5), y, 0.24, 0.24, 3) for seat in range(count) for y in (0.35, 2.45)]
    solids += [box(each * seat, y, each * (seat + 1), y + 0.75) for seat in range(count) for y in (0.65, 1.4)]
    screens = [box(each * seat - 0.02, 0, each * seat + 0.02, 2.8) for seat in range(count + 1)] * screened
    return Symbol(each * count, 2.8, solids, screens)


def stalls(chance: Chance) -> Symbol:
    """Cubicles, which are fittings of their washroom and not rooms."""
    count, each, depth = chance.randint(2, 4), chance.uniform(0.8, 1), chance.uniform(1.2, 1.5)
    turn, way = np.linspace(0, np.pi / 2, 8), chance.sign()
    solids, details = [], []
    for left in each * np.arange(count):
        solids += [oval(left + each / 2, 0.42, 0.18, 0.27), box(left + each / 2 - 0.2, 0, left + each / 2 + 0.2, 0.2)]
        arc = np.c_[left + 0.1 + 0.6 * np.cos(turn), depth + way * 0.6 * np.sin(turn)]
        details += [line((left, 0), (left, depth), (left + 0.1, depth)), np.r_[arc, [(left + 0.1, depth)]]]
        details.append(line((left + 0.7, depth), (left + each, depth), (left + each, 0)))
    return Symbol(each * count, depth, solids, details)


def worktop(chance: Chance) -> Symbol:
    width, depth = chance.uniform(1.5, 5), chance.uniform(0.5, 0.9)
    return Symbol(width, depth, [box(0, 0, width, depth)], equipment(chance).details[:2] * (width > 2))


def stairwell(chance: Chance, width: float, depth: float) -> Symbol:
    """Two flights and a landing, or a spiral, that fill a room's width."""
    if width < 3.2 and chance.happens(0.2):
        radius, turns = min(width, depth) / 2, np.linspace(0, chance.uniform(4.5, 6.2), 16)
        spokes = [radius * (1 + np.outer([0.1, 1], (np.cos(turn), np.sin(turn)))) for turn in turns]
        return Symbol(2 * radius, 2 * radius, [oval(radius, radius, radius)], spokes)
    landing, well = min(width / 2, 1.4), chance.choice([0.02, 0.06, 0.2])
    run = min(depth - 1.0, landing + chance.uniform(1.8, 3.3))
    flights = ((0, width / 2 - well), (width / 2 + well, width))
    details = [line((a, y), (b, y)) for a, b in flights for y in np.arange(run, landing, -0.28)]
    details.append(box(width / 2 - well, landing, width / 2 + well, run))
    details += [line((0, run - 1.3), (width / 2, run - 0.6))] * chance.happens(0.5)
    walk = line((width / 4, run), (width / 4, landing / 2), (0.75 * width, landing / 2), (0.75 * width, run))
    return Symbol(width, run, [box(0, 0, width, run)], details + [walk] * chance.happens(0.5))


def stairs(chance: Chance) -> Symbol:
    tread = chance.uniform(0.22, 0.3)
    if chance.happens(0.12):
        turns = np.linspace(0, 2 * np.pi, 15)
        spokes = [line((0.85, 0.85), (0.85 + 0.85 * np.cos(turn), 0.85 + 0.85 * np.sin(turn))) for turn in turns]
        return Symbol(1.7, 1.7, [oval(0.85, 0.85, 0.85)], spokes)
    flights, steps = chance.choice([1, 2]), chance.randint(6, 12)
    width, depth = steps * tread + (flights - 1), flights * chance.uniform(0.85, 1.15)
    details = [line((step * tread, 0), (step * tread, depth)) for step in range(1, steps + 1)]
    if flights == 2:
        details.append(box(0, depth / 2 - 0.04, steps * tread, depth / 2 + 0.04))
        details += [line((steps * tread, depth / 2), (width, y)) for y in (0, depth / 2, depth)] * chance.happens(0.4)
    if chance.happens(0.7):
        middle, tip = depth / flights / 2, steps * tread - 0.2
        details += [
            line((0.1, middle), (tip, middle)),
            line((tip - 0.2, middle - 0.1), (tip, middle), (tip - 0.2, middle + 0.1)),
        ]
    return Symbol(width, depth, [box(0, 0, width, depth)], details)


AGAINST_WALLS: dict[str, list[Callable[[Chance], Symbol]]] = {
    "bedroom": [bed, cupboard, cupboard, desk],
    "living": [sofa, sofa, cupboard, counter, plant],
    "kitchen": [counter, counter, appliance, cupboard],
    "bathroom": [bath, toilet, basin, appliance],
    "toilet": [toilet, basin, toilet],
    "storage": [cupboard, cupboard],
    "hall": [cupboard],
    "office": [desk, desk, cupboard, cupboard, plant],
    "meeting": [cupboard, plant],
    "open plan": [cupboard, cupboard, sofa, plant],
    "classroom": [desk, cupboard, basin],
    "ward": [bed, basin, couch, cupboard, desk, worktop],
    "washroom": [stalls, stalls, basin, basin, basin],
    "workshop": [worktop, worktop, equipment, equipment, shelves],
    "library": [shelves, desk],
    "stairs": [stairs, stairs, stairs],
    "porch": [plant, sofa],
}
LOOSE = (seats, couch, equipment, equipment, desk, basin, cupboard)
FREE_STANDING: dict[str, Callable[[Chance], Symbol]] = {
    "living": table,
    "kitchen": table,
    "meeting": table,
    "garage": car,
}
IN_ROWS: dict[str, list[Callable[[Chance], Symbol]]] = {
    "open plan": [desk, bench_desks, bench_desks, table, seats],
    "classroom": [desk, seat_row, seats],
    "library": [shelves],
    "lecture": [seat_row],
    "workshop": [worktop, equipment, shelves],
}
