"""Furniture as plans draw it. A symbol is a list of outlines in a box whose y = 0 side is against the wall."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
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
    "ward": [bed, basin, cupboard, desk],
    "stairs": [stairs, stairs, stairs],
    "porch": [plant, sofa],
}
LOOSE = (seats, couch, equipment, equipment, desk, basin, cupboard)
FREE_STANDING: dict[str, Callable[[Chance], Symbol]] = {
    "living": table,
    "kitchen": table,
    "meeting": table,
    "open plan": desk,
    "classroom": desk,
    "garage": car,
}
