"""Teach the border network which borders part rooms."""

from collections.abc import Sequence

import numpy as np
import torch

from ..base.fields import DOUBTFUL_BELOW
from ..classify.borders import separation
from ..classify.encoding import encode_cells
from ..classify.model import BorderModel
from ..geometry.arrays import Floats
from ..geometry.layers import Layer
from ..graph.cells import CellGraph
from ..graph.partition import SEPARATE, end_regions
from .fitting import Lesson, Schedule, fit, remembered

CORRECTED, UNTOUCHED = 8.0, 0.5  # corrections are few among many borders
STEPS, RATE = 150, 1e-3


def border_lesson(cells: CellGraph, separate: Floats, weights: Floats, names: Sequence[Sequence[str]] = ()) -> Lesson:
    """Both arrays have a row for each border. The cells' own nodes teach nothing."""
    padding = np.zeros(len(cells.ids))
    allowed = np.r_[separate, padding][:, None] == (0, 1)
    return Lesson(
        encode_cells(cells, names), torch.from_numpy(allowed), torch.from_numpy(np.r_[weights, padding]).float()
    )


def corrected_borders(cells: CellGraph, corrections: Layer, regions: Layer) -> Floats:
    """For each border the user's verdict, or NaN. An edge within one cell crosses no border."""
    ends = np.sort(np.r_[cells.cell_of, -1][np.c_[end_regions(corrections.geometry, regions.geometry)]], axis=1)
    verdicts = dict(zip(map(tuple, ends.tolist()), corrections.numbers(SEPARATE) > 0, strict=True))
    pairs = zip(cells.borders.first.tolist(), cells.borders.second.tolist(), strict=True)
    return np.array([verdicts.get(pair, np.nan) for pair in pairs], float)


def with_border_corrections(start: BorderModel, plans: Sequence[tuple[CellGraph, Floats]], seed: int) -> BorderModel:
    """`plans` come with their `corrected_borders`. Other borders that it is sure of are taught as it judged them."""
    lessons = []
    for cells, verdicts in plans:
        if len(verdicts):
            odds, corrected = separation(cells, start.classifier), np.isfinite(verdicts)
            weights = np.where(corrected, CORRECTED, UNTOUCHED * (np.maximum(odds, 1 - odds) >= DOUBTFUL_BELOW))
            lessons.append(
                border_lesson(cells, np.where(corrected, verdicts, odds > 0.5), weights, start.classifier.names)
            )
    torch.manual_seed(seed)
    classifier = start.classifier.knowing([])
    rehearsal = [(graph, start.classifier.probabilities(graph)) for graph in start.memory]
    batch = min(len(lessons), 4)
    schedule = Schedule(max(8, STEPS * batch // len(lessons)), RATE, batch, patience=0)
    fit(classifier, lessons, [], schedule, np.random.default_rng(seed), rehearsal)
    return BorderModel(classifier, remembered([lesson.graph for lesson in lessons], start.memory))
