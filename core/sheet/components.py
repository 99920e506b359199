"""Connected components from runs of pixels. A drawing has so few runs that this is several times faster than OpenCV."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..geometry.arrays import Integers, Mask


@dataclass(frozen=True)
class Components:
    shape: tuple[int, ...]
    rows: Integers  # of each run
    starts: Integers  # columns
    ends: Integers
    labels: Integers  # of each run, from 0
    count: int

    @property
    def areas(self) -> Integers:
        return np.bincount(self.labels, self.ends - self.starts, self.count).astype(int)

    @property
    def boxes(self) -> tuple[Integers, Integers]:
        """Each one's top left (column, row), and its size."""
        low, high = np.full((2, self.count), max(self.shape)), np.zeros((2, self.count), int)
        for axis, (first, last) in enumerate(((self.starts, self.ends), (self.rows, self.rows + 1))):
            np.minimum.at(low[axis], self.labels, first)
            np.maximum.at(high[axis], self.labels, last)
        return low.T, (high - low).T

    def painted(self, values: np.ndarray) -> np.ndarray:
        """A raster with each component's value, and zero elsewhere."""
        edges = (self.rows * self.shape[1] + np.array([self.starts, self.ends])).T.ravel()
        alternating = np.zeros(len(edges) + 1, values.dtype)
        alternating[1::2] = values[self.labels]
        return np.repeat(alternating, np.diff(edges, prepend=0, append=self.shape[0] * self.shape[1])).reshape(
            self.shape
        )


def components(mask: Mask, diagonal: bool) -> Components:
    """With `diagonal`, pixels that touch at a corner are connected."""
    width = mask.shape[1] + 2
    framed = cv2.copyMakeBorder(mask.view(np.uint8), 0, 0, 1, 1, cv2.BORDER_CONSTANT).ravel()
    edges = np.flatnonzero(framed[1:] != framed[:-1])
    starts, ends = edges[::2], edges[1::2]
    first = np.searchsorted(ends, starts + width - diagonal, "right")
    counts = np.maximum(np.searchsorted(starts, ends + width + diagonal) - first, 0)
    above = np.repeat(np.arange(len(starts)), counts)
    below = np.arange(len(above)) + (first - np.cumsum(counts) + counts)[above]
    count, labels = connected_components(
        coo_array((np.ones(len(above), bool), (above, below)), (len(starts),) * 2), directed=False
    )
    rows = starts // width
    return Components(mask.shape, rows, starts - rows * width, ends - rows * width, labels, count)
