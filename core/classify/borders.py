"""Judge which borders between room cells part two rooms."""

import heapq
from collections import defaultdict

import numpy as np

from ..base import fields
from ..geometry.arrays import Floats, Integers
from ..geometry.coverage import Borders
from ..graph.cells import SMALLEST_ROOM_M2, CellGraph
from ..regions.border_notes import border_notes
from .classifier import Classifier
from .encoding import encode_cells

VERDICTS = ("joined", "separate")


def separation(cells: CellGraph, classifier: Classifier) -> Floats:
    """For each border, the probability that it parts two rooms."""
    count = len(cells.borders.first)
    if not count:
        return np.zeros(0)
    return classifier.probabilities(encode_cells(cells, classifier.names))[:count, 1].double().numpy()


def verdict_columns(cells: CellGraph, probabilities: Floats) -> dict[str, np.ndarray]:
    """For the regions: the room that each belongs to, and how likely each border of its cell is."""
    first, second, _ = cells.borders
    rooms = contracted(cells.borders, probabilities, cells.areas)
    smaller, larger = cells.ids[np.where(cells.areas[first] <= cells.areas[second], (first, second), (second, first))]
    return {
        fields.HINT_ROOM: np.r_[rooms + 1, 0][cells.cell_of],
        fields.HINT_VERDICTS: border_notes(cells.regions.cells, smaller, larger, probabilities[:, None]),
    }


def contracted(borders: Borders, probabilities: Floats, areas: Floats) -> Integers:
    """A room for each cell, by greedy additive edge contraction (Keuper and others, 2015).

    All the borders between two groups vote, so one weak piece of a long partition does not open it.
    """
    clipped = probabilities.clip(0.002, 0.998)
    votes = np.log((1 - clipped) / clipped) * np.sqrt(borders.length)
    pulls: dict[int, dict[int, float]] = defaultdict(dict)
    for first, second, vote in zip(borders.first.tolist(), borders.second.tolist(), votes.tolist(), strict=True):
        pulls[first][second] = pulls[second][first] = vote
    rooms, areas = np.arange(len(areas)), areas.copy()
    waiting = [(-vote, first, second) for first in pulls for second, vote in pulls[first].items() if first < second]
    heapq.heapify(waiting)
    while waiting:
        against, kept, gone = heapq.heappop(waiting)
        if pulls[kept].get(gone) != -against or (against >= 0 and min(areas[kept], areas[gone]) >= SMALLEST_ROOM_M2):
            continue
        kept, gone = (kept, gone) if len(pulls[kept]) >= len(pulls[gone]) else (gone, kept)
        rooms[gone], areas[kept] = kept, areas[kept] + areas[gone]
        for other, vote in pulls.pop(gone).items():
            del pulls[other][gone]
            if other != kept:
                pulls[kept][other] = pulls[other][kept] = total = pulls[kept].get(other, 0) + vote
                heapq.heappush(waiting, (-total, kept, other))
    while (rooms != rooms[rooms]).any():
        rooms = rooms[rooms]
    return rooms
