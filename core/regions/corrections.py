"""`class` is the user's column: the rules that keep what a person has put there."""

import numpy as np

from ..base.corrections import is_correction
from ..base.errors import FloorgraphError
from ..geometry.arrays import Floats, Mask, Names
from ..geometry.layers import Layer, filled
from ..geometry.overlap import majority, overlaps
from ..geometry.plans import each_plan, polygonal


def is_checked(regions: Layer) -> Mask:
    """The regions whose class is the user's."""
    return _are_corrections(regions.classes(), regions.classes("predicted"), regions)


def is_checked_edge(edges: Layer) -> Mask:
    """The edges whose `separate` is the user's."""
    given, predicted = (np.where(np.isnan(one), None, one) for one in map(edges.numbers, ("separate", "predicted")))  # type: ignore[call-overload]
    return _are_corrections(given, predicted, edges) & np.isfinite(edges.numbers("separate"))


def _are_corrections(values: np.ndarray, predicted: np.ndarray, layer: Layer) -> Mask:
    return np.fromiter(map(is_correction, values, predicted, layer.numbers("checked") > 0), bool, len(layer))


def with_predictions(regions: Layer, predicted: Names, confidence: Floats) -> Layer:
    """Rows whose `predicted` is None are left as they are."""
    checked, new = is_checked(regions), predicted.astype(bool)
    theirs = checked & regions.classes().astype(bool)
    return regions.having(
        {
            "class": np.where(new & ~theirs, predicted, regions.text("class")),
            "predicted": np.where(new, predicted, regions.text("predicted")),
            "confidence": np.where(new, confidence, regions.numbers("confidence")),
            "checked": checked,
        }
    )


def transfer_labels(regions: Layer, labels: Layer, field: str = "class", as_suggestions: bool = False) -> Layer:
    """Give each region the class that covers most of it. Truth counts as checked; checked regions keep their class."""
    if field not in labels:
        raise FloorgraphError(f"The labels have no field called {field}. Choose one of: {', '.join(labels.columns)}.")
    labels = labels.rows(labels.classes(field).astype(bool))
    label_plans, shapes, names = labels.text("plan"), polygonal(labels.geometry), labels.classes(field)
    found = filled(len(regions), None)
    by_plan = "plan" in regions and label_plans.astype(bool).any()
    if by_plan and not set(regions.text("plan")) & set(label_plans):
        raise FloorgraphError("The labels and the regions have no `plan` in common. Correct that field, or remove it.")
    for rows, plan in each_plan(regions):
        own = label_plans == plan.text("plan")[0] if by_plan else slice(None)
        found[rows] = majority(plan.geometry, overlaps(plan.geometry, shapes[own]), names[own])
    if as_suggestions:
        return with_predictions(regions, found, np.full(len(regions), np.nan))
    checked = is_checked(regions)
    taken = found.astype(bool) & ~(checked & regions.classes().astype(bool))
    return regions.having({"class": np.where(taken, found, regions.text("class")), "checked": checked | taken})
