"""Regions from hints and ink together: structure cut into walls and openings, and spaces cut along the ink."""

import numpy as np
import shapely
from rasterio.transform import Affine

from ..geometry.arrays import Geometries
from ..geometry.coverage import dissolved, faces_of, holder_of, merged
from ..geometry.ground import moved
from .floors import floor_labels
from .gaps import gap_cutters
from .openings import opening_cutters, railing_cutters
from .sheet import Sheet
from .spaces import find_spaces, structure_mask
from .tracing import trace_borders

SMALLEST_FLOOR_REGION_M2 = 0.04
SMALLEST_STRUCTURE_REGION_M2 = 0.004
FLOOR_TOLERANCE = 1.1  # pixels of the fine grid


def hinted_regions(sheet: Sheet, line_thickness: float | None = None, min_area: float | None = None) -> Geometries:
    """Polygons that cover the sheet. Lengths and areas are in the sheet's metres."""
    structure = structure_mask(sheet)
    spaces = find_spaces(sheet, structure)
    cutters = np.r_[railing_cutters(sheet, structure), opening_cutters(sheet, structure, spaces)]
    gaps = gap_cutters(sheet, spaces)
    labels = floor_labels(sheet, structure, line_thickness)
    scale = sheet.scale_of(labels)
    ink_lines = moved(trace_borders(labels, FLOOR_TOLERANCE), Affine.scale(*1 / scale))
    # Most of the traced lines lie within the walls, or along the sheet's edge, and divide nothing.
    inner = shapely.buffer(spaces, -0.03, join_style="mitre")
    ink_lines = ink_lines[np.unique(shapely.STRtree(ink_lines).query(inner, "intersects")[1])]
    faces = faces_of(np.r_[shapely.get_rings(np.r_[spaces, cutters, gaps, [sheet.frame]]), ink_lines])

    points = shapely.point_on_surface(faces)
    on_sheet = shapely.intersects(sheet.frame, points)
    faces, points = faces[on_sheet], points[on_sheet]
    space, cutter = holder_of(spaces, points), holder_of(cutters, points)
    columns, rows = np.minimum(shapely.get_coordinates(points) * scale, np.array(labels.shape[::-1]) - 1).astype(int).T
    gap = holder_of(gaps, points)
    on_floor = np.where(gap >= 0, labels.max() + 1 + gap, labels[rows, columns]).astype(np.int64)
    kinds = np.where(space >= 0, on_floor * len(spaces) + space, -2 - cutter)
    least = np.where((space >= 0) & (gap < 0), min_area or SMALLEST_FLOOR_REGION_M2, SMALLEST_STRUCTURE_REGION_M2)
    return dissolved(faces, merged(faces, kinds, space, least))
