"""Add up pixels by label."""

from collections.abc import Iterable

import numpy as np

from ..geometry.arrays import Floats, Image, Integers


def sums_by_label(labels: Integers, count: int, layers: Iterable[Image]) -> tuple[Floats, Floats]:
    """Each label's pixel count, and its sum in each layer. Adding up runs first is ten times as fast as `bincount`."""
    flat = labels.ravel()
    changes = np.r_[True, flat[1:] != flat[:-1]]
    changes[:: labels.shape[1]] = True  # a run within one row cannot overflow
    starts = np.flatnonzero(changes)
    runs = [np.diff(starts, append=flat.size)]
    runs += [np.add.reduceat(layer.ravel(), starts, dtype=np.uint32) for layer in layers]
    totals = np.array([np.bincount(flat[starts], run, count) for run in runs], float)
    return totals[0], totals[1:]
