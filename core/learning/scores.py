"""How well predicted classes agree with the labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..classify.classifier import Classifier
from ..classify.classify import predict
from ..geometry.arrays import Floats, Names
from .labelled import LabelledGraph


@dataclass(frozen=True)
class Confusion:
    """Rows are true classes, and columns predicted ones."""

    matrix: Floats

    @property
    def support(self) -> Floats:
        return self.matrix.sum(1)

    @property
    def precision(self) -> Floats:
        return self.matrix.diagonal() / np.maximum(self.matrix.sum(0), 1e-12)

    @property
    def recall(self) -> Floats:
        return self.matrix.diagonal() / np.maximum(self.support, 1e-12)

    @property
    def f1(self) -> Floats:
        return 2 * self.matrix.diagonal() / np.maximum(self.matrix.sum(0) + self.support, 1e-12)

    @property
    def micro_f1(self) -> float:
        return float(self.matrix.trace() / self.matrix.sum())

    @property
    def macro_f1(self) -> float:
        """Over the classes that the labels hold."""
        return float(self.f1[self.support > 0].mean())


@dataclass(frozen=True)
class Scores:
    classes: list[str]
    by_count: Confusion
    by_area: Confusion  # each plan counts the same, whatever its units
    plans: int


def scores_of(plans: Sequence[LabelledGraph], predictions: Sequence[Names]) -> Scores:
    true, predicted = np.concatenate([plan.classes for plan in plans]), np.concatenate(predictions)
    shares = np.concatenate([plan.graph.moments.area / plan.graph.moments.area.sum() for plan in plans])
    known = true.astype(bool)
    classes, numbers = np.unique(np.r_[true[known], predicted[known]].astype(str), return_inverse=True)
    cells = numbers.reshape(2, -1).T @ (len(classes), 1)
    by_count, by_area = (
        Confusion(np.bincount(cells, weights, len(classes) ** 2).reshape(len(classes), -1).astype(float))
        for weights in (None, shares[known])
    )
    return Scores(classes.tolist(), by_count, by_area, len(plans))


def evaluate(plans: Sequence[LabelledGraph], classifier: Classifier) -> Scores:
    return scores_of(plans, [predict(plan.graph, classifier)[0] for plan in plans])
