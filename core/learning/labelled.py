"""Labelled plans, read from region layers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
from rasterio.transform import Affine

from ..base.errors import FloorgraphError
from ..base.fields import DOUBTFUL_BELOW
from ..geometry.arrays import Floats, Mask, Names
from ..geometry.ground import moved
from ..geometry.layers import Layer
from ..geometry.plans import each_plan
from ..graph.adjacency import find_borders
from ..graph.cells import CellGraph
from ..graph.graph import RegionGraph, build_graph
from ..graph.partition import corrections_of
from ..regions.corrections import is_checked
from .borders import corrected_borders

CORRECTED, UNTOUCHED = 4.0, 0.5  # against 1 for a label that no model had a part in
PAPER_AUGMENTATION = Affine.rotation(90) @ Affine.scale(0.7, -0.7)  # equation 9


@dataclass(frozen=True)
class LabelledGraph:
    graph: RegionGraph
    classes: Names  # None where unlabelled
    weights: Floats
    unreviewed: Mask  # doubtful predictions that nobody has confirmed
    name: str | None
    border_verdicts: Floats  # the user's, for each border between room cells, or NaN
    copies: tuple["LabelledGraph", ...] = ()  # the same plan cut otherwise, which is learnt from whenever this is

    @property
    def fingerprint(self) -> str:
        """Tells a plan again by its largest regions, whatever its name and units, and after a few edits."""
        largest = np.sort(self.graph.moments.area)[::-1][:6]
        return hashlib.sha256(np.round(np.log(largest / largest[0]), 2).tobytes()).hexdigest()[:12]

    def augmented(self) -> "LabelledGraph":
        borders = self.graph.borders._replace(length=0.7 * self.graph.borders.length)
        return replace(
            self, graph=replace(self.graph, polygons=moved(self.graph.polygons, PAPER_AUGMENTATION), borders=borders)
        )

    def stretched(self, factor: float) -> RegionGraph:
        """Wider and shallower, with the same areas."""
        graph = self.graph
        polygons = moved(graph.polygons, Affine.scale(factor, 1 / factor))
        return replace(graph, polygons=polygons, borders=find_borders(polygons))


def labelled_graphs(layers: Sequence[Layer], edges: Sequence[Layer | None] = ()) -> list[LabelledGraph]:
    """`edges` has the edges, if any, of each layer in turn."""
    found = []
    for layer, lines in zip_longest(layers, edges):
        for _, plan in each_plan(layer):
            classes, predicted = plan.classes(), plan.classes("predicted")
            if classes.astype(bool).any():
                guessed = predicted.astype(bool)
                weights = np.where(
                    is_checked(plan), np.where(guessed.any() & (classes != predicted), CORRECTED, 1), UNTOUCHED
                )
                unreviewed = ~is_checked(plan) & (plan.numbers("confidence") < DOUBTFUL_BELOW)
                graph, name = build_graph(plan), plan.text("plan")[0]
                verdicts = corrected_borders(CellGraph(graph, classes), corrections_of(plan, lines), plan)
                found.append(LabelledGraph(graph, classes, weights * classes.astype(bool), unreviewed, name, verdicts))
    if not found:
        raise FloorgraphError("No region has a class. Fill in the `class` column, or run transferlabels first.")
    return found
