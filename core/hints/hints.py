"""What the hint network saw."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..base.classes import CLASSES
from ..geometry.arrays import Image

STRUCTURE = ("wall", "door", "window", "railing")


@dataclass(frozen=True)
class Hints:
    probabilities: Image  # (class, row, column) in 0..255, at the working scale, spanning the plan exactly
    pixels_per_metre: float  # of the plan's own picture, as far as the network can tell

    def of(self, *classes: str) -> Image:
        """The probability of any of these classes."""
        total = self.probabilities[CLASSES.index(classes[0])]
        for name in classes[1:]:
            total = cv2.add(total, self.probabilities[CLASSES.index(name)])
        return np.ascontiguousarray(total)
