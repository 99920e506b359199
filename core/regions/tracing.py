"""The borders between the labels of a raster, each traced once and without pixel staircases."""

import numpy as np
import shapely

from ..geometry.arrays import Floats, Geometries, Integers, Mask

TRUE_CORNER = 3  # pixels; where both arms are this long, a corner is not a step of a slanted line
STRIP = 512  # rows compared at a time, to stay in the cache


def trace_borders(labels: Integers, tolerance: float = 0.75) -> Geometries:
    """Lines in (column, row) that run from junction to junction, the sheet's edge included."""
    smooth, owners = _without_steps(*_traced(labels))
    return shapely.simplify(shapely.linestrings(smooth, indices=owners), tolerance, preserve_topology=False)


def border_paths(labels: Integers) -> list[Floats]:
    """Only the borders between two positive labels, each as points (column, row) no more than a pixel apart."""
    starts, ends, chain = _traced(labels)
    first = np.flatnonzero(np.diff(chain, prepend=-1))
    ahead = np.sign(ends - starts)[first]
    sides = (starts[first] + (ahead + np.array([1, -1])[:, None, None] * ahead[:, ::-1]) / 2 + 1).astype(int)
    wanted = (np.pad(labels, 1)[sides[..., 1], sides[..., 0]] > 0).all(0)[chain]
    if not wanted.any():
        return []
    smooth, owners = _without_steps(starts[wanted], ends[wanted], np.unique(chain[wanted], return_inverse=True)[1])
    return [
        shapely.get_coordinates(line) for line in shapely.segmentize(shapely.linestrings(smooth, indices=owners), 1)
    ]


def _traced(labels: Integers) -> tuple[Floats, Floats, Integers]:
    """The starts and ends of the borders' straight steps, in order, and the chain that each belongs to."""
    points, rightwards, downwards, degree = _corners(labels)
    by_column = np.argsort(points[:, 0], kind="stable")
    across, down = np.flatnonzero(rightwards), np.flatnonzero(downwards[by_column])
    segments = np.r_[np.c_[across, across + 1], np.c_[by_column[down], by_column[down + 1]]]
    on_edge = ((points == 0) | (points == labels.shape[::-1])).any(1)
    path, chain = chains(segments, (degree > 2) | on_edge)
    return points[path[:, 0]], points[path[:, 1]], chain


def _corners(labels: Integers) -> tuple[Floats, Mask, Mask, Integers]:
    """Lattice points where a border turns or forks, in row order, with the arms that leave them."""
    rows, columns = labels.shape
    found = []
    for top in range(0, rows + 1, STRIP):
        bottom = min(top + STRIP, rows + 1)
        strip = np.pad(labels[max(top - 1, 0) : bottom], ((top == 0, bottom > rows), (1, 1)), constant_values=-1)
        upright, level = strip[:, 1:] != strip[:, :-1], strip[1:] != strip[:-1]
        turns = (upright[1:] | upright[:-1]) & (level[:, 1:] | level[:, :-1])
        row, column = np.divmod(np.flatnonzero(turns), columns + 1)
        arms = (level[row, column + 1], upright[row + 1, column], level[row, column], upright[row, column])
        found.append(np.column_stack([column, row + top, *arms]))
    table = np.concatenate(found)
    return table[:, :2].astype(float), table[:, 2] > 0, table[:, 3] > 0, table[:, 2:].sum(1)


def chains(segments: Integers, junction: Mask) -> tuple[Integers, Integers]:
    """The segments directed and sorted so that they follow on within chains, and each one's chain."""
    tails = segments.ravel()  # directed segment 2i runs forwards along segment i, and 2i + 1 backwards
    directed = np.arange(len(tails))
    heads = tails[directed ^ 1]
    # Two segments leave a plain corner, so their sum less the way back is the way on.
    onward = np.bincount(tails, directed).astype(int)[heads] - (directed ^ 1)

    def follow(stops: Mask) -> tuple[Integers, Integers, Integers]:
        """By pointer doubling: the last segment ahead, the steps to it, and the lowest corner on the way."""
        ahead, steps, lowest = np.where(stops[heads], directed, onward), (~stops[heads]).astype(int), heads
        while True:
            further, lower = ahead[ahead], np.minimum(lowest, lowest[ahead])
            if np.array_equal(lower, lowest) and np.array_equal(stops[heads[further]], stops[heads[ahead]]):
                return ahead, steps, lowest
            ahead, steps, lowest = further, steps + steps[ahead], lower

    last, steps, lowest = follow(junction)
    if (looping := ~junction[heads[last]]).any():
        junction = junction.copy()
        junction[lowest[looping]] = True
        last, steps, _ = follow(junction)
    once = np.flatnonzero(last < last[directed ^ 1])
    order = once[np.lexsort((-steps[once], last[once]))]
    return np.c_[tails[order], heads[order]], np.cumsum(np.r_[0, np.diff(last[order]) != 0])


def _without_steps(starts: Floats, ends: Floats, chain: Integers) -> tuple[Floats, Integers]:
    """The middles of a staircase's steps lie on the line that was drawn."""
    long = np.abs(ends - starts).sum(1) >= TRUE_CORNER
    first = np.r_[True, np.diff(chain) != 0]
    last = np.r_[first[1:], True]
    keep = np.c_[first, np.ones_like(first), last | (long & np.roll(long, -1))].ravel()
    return np.stack([starts, (starts + ends) / 2, ends], 1).reshape(-1, 2)[keep], np.repeat(chain, 3)[keep]
