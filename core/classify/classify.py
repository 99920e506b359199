"""Give regions their classes, and the borders between them their verdicts."""

from dataclasses import replace

import numpy as np

from ..base import fields
from ..base.progress import Progress, silent
from ..geometry.arrays import Floats, Names
from ..geometry.layers import Layer, filled
from ..geometry.plans import each_plan, with_ids
from ..graph.cells import CellGraph
from ..graph.edges import borders_from
from ..graph.graph import RegionGraph, build_graph
from ..regions.corrections import with_predictions
from .borders import separation, verdict_columns
from .classifier import Classifier
from .model import Model


def predict(graph: RegionGraph, classifier: Classifier) -> tuple[Names, Floats]:
    confidence, best = classifier.probabilities(classifier.encode(graph)).max(1)
    return np.array(classifier.classes, object)[best.numpy()], confidence.double().numpy().round(3)


def classify(
    regions: Layer,
    model: Model,
    edges: Layer | None = None,
    graph: RegionGraph | None = None,
    progress: Progress = silent,
) -> Layer:
    """Corrections are kept. `graph` saves building it again, where `regions` are one plan's."""
    numbered = with_ids(regions)
    renumbered = (numbered["region_id"] != regions.numbers("region_id")) & ("region_id" in regions)
    predicted, confidence = filled(len(regions), None), np.full(len(regions), np.nan)
    verdicts = {fields.HINT_ROOM: np.zeros(len(regions), int), fields.HINT_VERDICTS: filled(len(regions), None)}
    for rows, plan in each_plan(numbered):
        found = whole = graph or build_graph(plan)
        if edges is not None:
            plans = edges.text("plan")
            own = edges.rows((plans == plan.text("plan")[0]) | ~plans.astype(bool))
            # The pieces of a region that was split after the edges were made have none, and take their own.
            fresh = renumbered[rows][found.borders.first] | renumbered[rows][found.borders.second]
            given = borders_from(own, plan, found)
            found = replace(found, borders=given.plus(found.borders.rows(fresh)))
        predicted[rows], confidence[rows] = predict(found, model.classifier)
        if whole.cells.any():
            cells = CellGraph(whole, with_predictions(plan, predicted[rows], confidence[rows]).classes())
            odds = separation(cells, model.borders_from().classifier)
            for name, values in verdict_columns(cells, odds).items():
                verdicts[name][rows] = values
        progress(rows[-1] / len(regions), "")
    return with_predictions(
        numbered.having(verdicts) if fields.HINT_CELL in regions else numbered, predicted, confidence
    )
