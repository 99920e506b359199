"""Turn the blurry outlines of the hints into straight sides, square corners and smooth curves.

Everything here is in metres. Points and directions are complex numbers, and an outline has its space on the left.
"""

from cmath import phase
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely

from ..geometry.arrays import Floats, Mask

WOBBLE_M = 0.03  # how far a hint's outline strays from a straight wall
ROUNDING_M = 0.05  # how much of each side a blurred corner takes
SHORTEST_SLANT_M = 0.2  # anything shorter and askew is a blurred corner
SHORTEST_SIDE_M = 0.07
SMALLEST_STEP_M = 0.04  # parallel sides closer than this are one
SMALLEST_REVEAL_M = 0.1  # and the same, where one of them runs along an opening
GENTLE_TURN = np.radians(42)
PARALLEL = np.radians(14)
QUARTER_TURNS = (1, 1j, -1, -1j)

Points = np.ndarray  # complex


@dataclass
class Side:
    """A straight line from `start` to `end`, which are only where its evidence starts and ends."""

    start: complex
    end: complex
    direction: complex
    weight: float  # length, discounted along openings, whose faces are not drawn
    squared: bool = False
    curved: bool = False

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def middle(self) -> complex:
        return (self.start + self.end) / 2

    @property
    def inwards(self) -> complex:
        """Into the wall."""
        return self.direction * -1j

    def foot(self, point: complex) -> complex:
        return self.start + self.direction * ((point - self.start) / self.direction).real

    def offset(self, point: complex) -> float:
        return ((point - self.start) / self.inwards).real

    def shift(self, distance: float) -> None:
        self.start += distance * self.inwards
        self.end += distance * self.inwards

    def turn_to(self, direction: complex) -> None:
        middle, half = self.middle, direction * self.length / 2
        self.start, self.end, self.direction, self.squared = middle - half, middle + half, direction, True


def straightened(rings: list[Points], on_opening: list[Mask], to_ink: Callable[[list[Side]], Floats]) -> list[Points]:
    """The corners of each ring. `to_ink` gives the distance by which each side misses the drawn edge."""
    outlines = [_fitted(ring, opening) for ring, opening in zip(rings, on_opening, strict=True)]
    axes = main_axes([side for sides in outlines for side in sides])
    outlines = [_connected(_joined(_squared(sides, axes))) for sides in outlines]
    every_side = [side for sides in outlines for side in sides]
    for side, distance in zip(every_side, to_ink(every_side) if every_side else [], strict=True):
        side.shift(distance)
    return [
        _corners(sides) if len(sides := _connected(_joined(outline))) > 2 else _boxed(ring, axes)
        for outline, ring in zip(outlines, rings, strict=True)
    ]


def _fitted(ring: Points, on_opening: Mask) -> list[Side]:
    closed = np.r_[ring, ring[:1]]
    numbered = shapely.linestrings(closed.real, closed.imag, np.arange(len(closed)))
    breaks = shapely.get_coordinates(numbered.simplify(WOBBLE_M, preserve_topology=False), include_z=True)[:, 2].astype(
        int
    )
    if len(breaks) < 4:
        return []
    chords = np.diff(closed[breaks])
    turns = np.angle(chords * np.roll(chords, 1).conj())
    # A curve is a run of gentle turns one way, between chords that are longer than a blurred corner.
    gentle = (
        (np.abs(turns) < GENTLE_TURN)
        & (np.abs(turns) > 0.03)
        & (np.minimum(abs(chords), abs(np.roll(chords, 1))) > 0.22)
    )
    bending = gentle & np.roll(gentle, -1) & (turns * np.roll(turns, -1) > 0)
    may_curve = bending | np.roll(bending, 1) | np.roll(bending, -1)
    openings = np.r_[0, np.cumsum(on_opening)]
    sides = []
    for first, last, maybe, bends in zip(breaks[:-1].tolist(), breaks[1:].tolist(), may_curve, bending, strict=True):
        points = closed[first : last + 1]
        side = line_through(points, trimmed=True)
        side.weight *= 1.02 - (openings[last] - openings[first]) / (last - first)
        third = len(points) // 3
        if maybe and third > 3 and abs(side.offset(points[third:-third].mean())) > WOBBLE_M / 8:
            for piece in (points[: third + 1], points[third:-third], points[-third - 1 :]):
                sides.append(line_through(piece, trimmed=False))
                sides[-1].curved = True
        else:
            side.curved = bool(bends and side.length < 0.6)
            sides.append(side)
    return sides


def line_through(points: Points, trimmed: bool) -> Side:
    first, last = complex(points[0]), complex(points[-1])
    length = max(abs(last - first), 1e-9)
    trim = int(len(points) * min(0.25, ROUNDING_M / length)) * trimmed
    core = points[trim : len(points) - trim]
    centre = complex(core.sum()) / len(core)
    spread = complex((core - centre) @ (core - centre)) or (last - first) ** 2 or 1
    direction = (spread / abs(spread)) ** 0.5
    direction *= 1 if ((last - first) / direction).real >= 0 else -1
    start, end = (centre + direction * ((point - centre) / direction).real for point in (first, last))
    return Side(start, end, direction, length)


def main_axes(sides: list[Side]) -> list[complex]:
    """One direction for each grid of right angles that much of the plan follows, the commonest first."""
    long = [side for side in sides if side.length > 0.6 and not side.curved]
    quartic, lengths = np.array([side.direction**4 for side in long]), np.array([side.length for side in long])
    axes: list[complex] = []
    least = max(3.0, 0.04 * lengths.sum())
    while len(lengths):
        votes = np.bincount(np.rint(np.angle(quartic, deg=True) / 4).astype(int) % 90, lengths, 90)
        peak = np.exp(4j * np.radians((votes + 0.7 * (np.roll(votes, 1) + np.roll(votes, -1))).argmax()))
        near = np.abs(np.angle(quartic / peak, deg=True)) < 4 * 2.0
        if not near.any() or (axes and lengths[near].sum() < least):
            break
        axis = complex(quartic[near] @ lengths[near] ** 2) ** 0.25
        axes.append(1 + 0j if abs(phase(axis)) < np.radians(0.08) else axis / abs(axis))
        quartic, lengths = quartic[~near], lengths[~near]
    return axes or [1 + 0j]


def nearest_of(axis: complex, direction: complex) -> complex:
    return axis * QUARTER_TURNS[round(phase(direction / axis) / (np.pi / 2)) % 4]


def _squared(sides: list[Side], axes: list[complex]) -> list[Side]:
    """Turn sides onto the plan's axes, or square to a long neighbour, where that moves their ends very little."""
    firm = [index for index, side in enumerate(sides) if side.length > 0.8 and not side.curved]
    kept = set()
    for place, index in enumerate([*firm, *sorted({*range(len(sides))} - {*firm})]):
        if place == len(
            firm
        ):  # a blurred corner must not pass for a side along another wing, or along the sheet's edge
            followed = {sides[index].direction for index in firm}
            axes = [axis for axis in axes if followed & {axis * turn for turn in QUARTER_TURNS}] or axes
        side = sides[index]
        neighbours = [sides[(index + step) % len(sides)] for step in (-1, 1, -2, 2)]
        choices = axes + [
            other.direction for other in neighbours if other.length > max(0.8, side.length) or other.curved
        ]
        slack = min(
            np.radians(28),
            max(np.radians(0.7), (2.2 if side.weight > side.length / 2 else 3.5) * WOBBLE_M / max(side.length, 1e-6)),
        )
        fitting = [
            choice
            for axis in choices
            if abs(phase((choice := nearest_of(axis, side.direction)) / side.direction)) < slack
        ]
        if fitting and not side.curved:
            # The commonest axis wins unless another fits much better.
            side.turn_to(
                min(
                    fitting, key=lambda choice: abs(phase(choice / side.direction)) - (choice == fitting[0]) * slack / 2
                )
            )
        if side.curved or side.length > (SHORTEST_SIDE_M if side.squared else SHORTEST_SLANT_M):
            kept.add(index)
    return [side for index, side in enumerate(sides) if index in kept]


def _continues(side: Side, following: Side) -> bool:
    if side.curved or following.curved or abs(phase(following.direction / side.direction)) > PARALLEL:
        return False
    stronger, weaker = (side, following) if side.weight >= following.weight else (following, side)
    along_opening = weaker.weight < 0.45 * weaker.length
    limit = SMALLEST_REVEAL_M if along_opening else SMALLEST_STEP_M * (1.6 if weaker.length < 0.25 else 1)
    return max(abs(stronger.offset(weaker.start)), abs(stronger.offset(weaker.end))) < limit


def _merged(side: Side, following: Side) -> Side:
    stronger, weaker = (side, following) if side.weight >= following.weight else (following, side)
    weight = side.weight + following.weight
    merged = Side(stronger.foot(side.start), stronger.foot(following.end), stronger.direction, weight, stronger.squared)
    merged.shift(stronger.offset(weaker.middle) * weaker.weight**2 / (weaker.weight**2 + stronger.weight**2))
    return merged


def _joined(sides: list[Side]) -> list[Side]:
    """Make one side of those that follow on in a line, with or without a small step between them."""
    sides, index, unchanged = list(sides), 0, 0
    while len(sides) > 3 and unchanged < len(sides):
        index %= len(sides)
        after, beyond = (index + 1) % len(sides), (index + 2) % len(sides)
        if _continues(sides[index], sides[after]):
            gone = [after]
        elif sides[after].length < 1.5 * SMALLEST_REVEAL_M and _continues(sides[index], sides[beyond]):
            gone = [after, beyond]
        else:
            index, unchanged = index + 1, unchanged + 1
            continue
        sides[index], unchanged = _merged(sides[index], sides[gone[-1]]), 0
        for place in sorted(gone, reverse=True):
            del sides[place]
            index -= place < index
    return sides


def _connected(sides: list[Side]) -> list[Side]:
    """Put a square step or a wall's end between parallel sides."""
    connected = []
    for side, following in zip(sides, sides[1:] + sides[:1], strict=True):
        connected.append(side)
        turn = abs(phase(following.direction / side.direction))
        doubles_back = turn > np.pi - PARALLEL
        if doubles_back or (turn < 0.02 and not (side.curved or following.curved)):
            between = (side.end + following.start) / 2
            if doubles_back:
                between = max(side.end, following.start, key=lambda point: (point / side.direction).real)
            start = side.foot(between)
            across = side.inwards * (1 if side.offset(following.foot(between)) > 0 else -1)
            length = abs(side.offset(following.foot(between)))
            connected.append(Side(start, start + across * length, across, max(length, 1e-6), True))
    return connected


def _corners(sides: list[Side]) -> Points:
    corners = []
    for side, following in zip(sides, sides[1:] + sides[:1], strict=True):
        between, sine = (side.end + following.start) / 2, (following.direction / side.direction).imag
        if abs(sine) > 0.01:
            meeting = side.start + side.direction * ((following.start - side.start) / following.direction).imag / -sine
            if abs(meeting - between) < abs(side.end - following.start) + (0.3 if abs(sine) > 0.3 else 0.1):
                corners.append(meeting)
                continue
        smooth = abs(side.end - following.start) < 2 * SMALLEST_STEP_M
        corners += [between] if smooth else [side.end, following.start]
    return np.array(corners)


def _boxed(ring: Points, axes: list[complex]) -> Points:
    """Something too small to have sides, such as a slim column."""
    local = ring / axes[0]
    x, y = ((part.min(), part.max()) for part in (local.real, local.imag))
    return axes[0] * np.array([complex(x[0], y[0]), complex(x[1], y[0]), complex(x[1], y[1]), complex(x[0], y[1])])
