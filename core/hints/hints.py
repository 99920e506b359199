"""What the hint network saw."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..base.classes import CLASSES
from ..geometry.arrays import Image

STRUCTURE = ("wall", "door", "window", "railing")
MAPS = ("outline", "lettering")  # whether a pixel is within `OUTLINE_REACH_M` of a room's edge, or in a line of text
OUTLINE_REACH_M = 0.07
PLANES = (*CLASSES, *MAPS)


@dataclass(frozen=True)
class Hints:
    probabilities: Image  # (one of `PLANES`, row, column) in 0..255, at the working scale, spanning the plan exactly
    pixels_per_metre: float  # of the plan's own picture, as far as the network can tell

    def of(self, *classes: str) -> Image:
        """The probability of any of these classes, or of one map."""
        total = self.probabilities[PLANES.index(classes[0])]
        for name in classes[1:]:
            total = cv2.add(total, self.probabilities[PLANES.index(name)])
        return np.ascontiguousarray(total)
