"""A plan and its hints in one frame: metres, as the hints judge them, from the top left corner with y downwards."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely

from ..geometry.arrays import Floats, Image
from ..hints.hints import STRUCTURE, Hints
from ..sources.tone import grey, resized, stretched
from .snapping import sample

FINEST_SCALE = 170.0  # px/m; beyond this, pixels add noise and time but no precision


@dataclass(frozen=True)
class Sheet:
    picture: Image
    hints: Hints

    @cached_property
    def size(self) -> Floats:
        return np.array(self.picture.shape[1::-1]) / self.hints.pixels_per_metre

    @cached_property
    def frame(self) -> shapely.Polygon:
        return shapely.box(0, 0, *self.size)

    @cached_property
    def shades(self) -> Image:
        shades = grey(self.picture)
        while self.scale_of(shades)[0] > FINEST_SCALE:
            shades = resized(shades, 0.5)
        return stretched(shades)

    @cached_property
    def structure(self) -> Image:
        return self.hints.of(*STRUCTURE)

    @cached_property
    def fine_size(self) -> tuple[int, int]:
        """Of the grid on which hints are cut: twice as fine as they are."""
        rows, columns = self.structure.shape
        return 2 * columns, 2 * rows

    def fine(self, hint: Image) -> Image:
        return cv2.resize(hint, self.fine_size, interpolation=cv2.INTER_LINEAR)

    def scale_of(self, raster: np.ndarray) -> Floats:
        """Pixels per metre along x and y, for any raster that spans the sheet."""
        return np.array(raster.shape[1::-1]) / self.size

    def at(self, raster: Image, points: Floats) -> Floats:
        return sample(raster, points * self.scale_of(raster))
