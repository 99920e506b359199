"""Regions from hints and ink together: structure cut into walls and openings, and spaces cut along the ink."""

import numpy as np
import shapely
from rasterio.transform import Affine

from ..geometry.arrays import Geometries
from ..geometry.coverage import dissolved, faces_of, holder_of, merged
from ..geometry.ground import moved
from .floors import floor_labels
from .openings import opening_cutters, railing_cutters
from .room_cells import RoomCells, room_cells
from .sheet import Sheet
from .spaces import find_spaces, structure_mask
from .tracing import trace_borders

SMALLEST_FLOOR_REGION_M2 = 0.04
SMALLEST_STRUCTURE_REGION_M2 = 0.004
BESIDE_BORDER_M = 0.12  # a strip this near a border is the two being traced differently, and no region
FLOOR_TOLERANCE = 1.1  # pixels of the fine grid


def hinted_regions(
    sheet: Sheet, line_thickness: float | None = None, min_area: float | None = None
) -> tuple[Geometries, RoomCells]:
    """Polygons that cover the sheet, and the cells that they divide. Lengths and areas are in the sheet's metres."""
    structure = structure_mask(sheet)
    spaces = find_spaces(sheet, structure)
    cutters = np.r_[railing_cutters(sheet, structure), opening_cutters(sheet, structure, spaces)]
    cells = room_cells(sheet, structure, spaces)
    labels = floor_labels(sheet, structure, line_thickness)
    scale = sheet.scale_of(labels)
    ink_lines = moved(trace_borders(labels, FLOOR_TOLERANCE), Affine.scale(*1 / scale))
    # Most of the traced lines lie within the walls, or along the sheet's edge, and divide nothing.
    inner = shapely.buffer(spaces, -0.03, join_style="mitre")
    ink_lines = ink_lines[np.unique(shapely.STRtree(ink_lines).query(inner, "intersects")[1])]
    faces = faces_of(np.r_[shapely.get_rings(np.r_[cells.polygons, cutters, [sheet.frame]]), ink_lines])

    points = shapely.point_on_surface(faces)
    on_sheet = shapely.intersects(sheet.frame, points)
    faces, points = faces[on_sheet], points[on_sheet]
    cell, cutter = holder_of(cells.polygons, points), holder_of(cutters, points)
    columns, rows = np.minimum(shapely.get_coordinates(points) * scale, np.array(labels.shape[::-1]) - 1).astype(int).T
    kinds = np.where(cell >= 0, labels[rows, columns].astype(np.int64) * len(cells.polygons) + cell, -2 - cutter)
    least = np.where(cell >= 0, min_area or SMALLEST_FLOOR_REGION_M2, SMALLEST_STRUCTURE_REGION_M2)
    beside = np.unique(shapely.STRtree(cells.lines).query(points, "dwithin", BESIDE_BORDER_M)[0])
    strips = beside[
        (cell[beside] >= 0) & (2 * shapely.area(faces[beside]) < BESIDE_BORDER_M * shapely.length(faces[beside]))
    ]
    least[strips] = np.inf
    return dissolved(faces, merged(faces, kinds, cell, least)), cells
