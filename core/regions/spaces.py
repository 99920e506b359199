"""The spaces that walls, openings and railings leave. The hints give their topology, and the ink their edges."""

import cv2
import numpy as np
import shapely

from ..geometry.arrays import Floats, Geometries, Image, Mask
from ..sheet.ink import square
from .outlines import Points, Side, straightened
from .sheet import Sheet
from .snapping import ink_offsets

STRUCTURE_FROM = 112  # of 255; a little under half, since a gap in a wall does more harm than a bump
WIDEST_CHINK_M = 0.14  # as beside a door: too short to be traced as a border, yet it would join two rooms
SMALLEST_SPACE_M2 = 0.06
SMALLEST_STRUCTURE_M2 = 0.016
THINNEST_WALL_M = 0.025
BEYOND_EDGE = 24  # pixels by which spaces run on past the sheet, so that its edge is no wall


def structure_mask(sheet: Sheet) -> Mask:
    mask = sheet.fine(sheet.structure) >= STRUCTURE_FROM
    _close_chinks(mask, WIDEST_CHINK_M * sheet.scale_of(mask)[0])
    pixel = 1 / sheet.scale_of(mask).prod()
    # Specks of structure go, and pinholes in it are filled. Their outlines run opposite ways.
    for contour in cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        area = cv2.contourArea(contour, oriented=True) * pixel
        if -SMALLEST_STRUCTURE_M2 < area < SMALLEST_SPACE_M2:
            cv2.fillPoly(mask.view(np.uint8), [contour], int(area > 0))
    return mask


def _close_chinks(mask: Mask, widest: float) -> None:
    """In place. Of what a closing fills, only the pieces with floor on two sides: the rest would round off corners."""
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, square(widest))
    for contour in cv2.findContours(closed - mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, columns, rows = cv2.boundingRect(contour)
        left, top = max(left - 2, 0), max(top - 2, 0)
        window = np.s_[top : top + rows + 4, left : left + columns + 4]
        piece = cv2.fillPoly(np.zeros_like(closed[window]), [contour], 1, offset=(-left, -top)) & closed[window]
        if cv2.connectedComponents(cv2.dilate(piece, square(5)) & (1 - closed[window]))[0] > 2:
            mask[window] |= piece.view(bool)


def find_spaces(sheet: Sheet, structure: Mask) -> Geometries:
    """Polygons that neither touch nor overlap. What they leave of the sheet is structure."""
    free = cv2.copyMakeBorder((~structure).view(np.uint8), *[BEYOND_EDGE] * 4, cv2.BORDER_REPLICATE)
    contours, hierarchy = cv2.findContours(free, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return np.array([], object)
    rings = [_ring(contour, sheet.scale_of(structure)) for contour in contours]
    openings = sheet.hints.of("door", "window")
    on_opening = [sheet.at(openings, np.c_[ring.real, ring.imag]) > STRUCTURE_FROM / 3 for ring in rings]
    corners = straightened(rings, on_opening, lambda sides: _misses(sheet, sides))
    shapes = _valid([shapely.Polygon(np.c_[points.real, points.imag]) for points in corners])
    parents = hierarchy[0, :, 3]
    holed = [shapes[index] - shapely.union_all(shapes[parents == index]) if has_holes >= 0 else shapes[index]
             for index, has_holes in enumerate(hierarchy[0, :, 2]) if parents[index] < 0]  # fmt: skip
    spaces = shapely.get_parts(shapely.intersection(_kept_apart(np.array(holed, object)), sheet.frame))
    return spaces[shapely.area(spaces) >= SMALLEST_SPACE_M2]


def _valid(polygons: list[shapely.Polygon]) -> Geometries:
    return shapely.make_valid(polygons, method="structure", keep_collapsed=False)


def _ring(contour: Image, scale: Floats) -> Points:
    """OpenCV runs through the space's last pixels, half a pixel short of its edge."""
    pixels = contour[::-1, 0] @ np.array([1, 1j])
    tangents = np.roll(pixels, -2) - np.roll(pixels, 2)
    edge = pixels - 0.5j * tangents / np.maximum(np.abs(tangents), 1e-9) + (0.5 - BEYOND_EDGE) * (1 + 1j)
    return edge.real / scale[0] + 1j * edge.imag / scale[1]


def _misses(sheet: Sheet, sides: list[Side]) -> Floats:
    table = np.array([(side.start, side.end, side.inwards) for side in sides])
    starts, ends, inwards = np.stack([table.real, table.imag], -1).transpose(1, 0, 2)
    # Both faces of a thin wall may move, and they must not meet.
    depths = np.arange(0.015, 0.24, 0.015)
    inside = (
        sheet.at(sheet.structure, ((starts + ends) / 2)[:, None] + depths[:, None] * inwards[:, None])
        > STRUCTURE_FROM / 2
    )
    thickness = 0.015 * np.cumprod(inside, axis=1).sum(1)
    scale = sheet.scale_of(sheet.shades)
    return np.nan_to_num(ink_offsets(sheet.shades, scale, starts, ends, inwards, (thickness - THINNEST_WALL_M) / 2))


def _kept_apart(spaces: Geometries) -> Geometries:
    """Where straightening took a thin wall away, the larger space gives it back."""
    areas = shapely.area(spaces)
    for larger, smaller in shapely.STRtree(spaces).query(spaces, "dwithin", 0.7 * THINNEST_WALL_M).T:
        if (areas[larger], larger) > (areas[smaller], smaller):
            spaces[larger] -= spaces[smaller].buffer(THINNEST_WALL_M, join_style="mitre")
    return spaces
