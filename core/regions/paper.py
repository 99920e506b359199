"""Song and Yu's own vectorization (section 3.1), with their settings (section 4.3)."""

import numpy as np
import shapely
from rasterio import features

from ..geometry.arrays import Geometries, Mask

LINE_THICKNESS, MIN_AREA, WHITE_ABOVE = 2, 20, 235


def buffered_regions(ink: Mask, line_thickness: float, min_area: float) -> Geometries:
    """White areas grown by half a line, and what they leave of the sheet. Neighbours may overlap."""
    white = (~ink).view(np.uint8)
    sheet = shapely.box(0, 0, *ink.shape[::-1])
    traced = np.array([shapely.geometry.shape(area) for area, _ in features.shapes(white, mask=white)], object)
    grown = shapely.intersection(shapely.buffer(traced, line_thickness / 2, join_style="mitre"), sheet)
    grown = grown[shapely.area(grown) >= min_area]
    black = shapely.get_parts(sheet - shapely.union_all(grown))
    return np.r_[grown, black[shapely.area(black) >= min_area]]
