"""Cut the spaces wherever two rooms might meet without a wall. The graph network undoes the spare cuts."""

from typing import NamedTuple

import cv2
import numpy as np
import shapely

from ..geometry.arrays import Floats, Geometries, Integers, Mask
from ..geometry.coverage import dissolved, faces_of, holder_of, merged, segments_of, twins
from ..sheet.ink import square
from .borders import border_lines
from .cells import grow
from .sheet import Sheet

CLEAR_BELOW = 16  # of 255; a cell grows from where neither an outline nor structure is likelier than this
FLOOD_LEVELS = (32, 56, 90, 130, 170, 210, 240, 256)  # cells then meet on the ridge between them
FLOOD_STEPS = 12  # pixels at each level, which is wider than any ridge's flank
NARROWEST_PASSAGE_M = 0.15  # two floors that meet through less are two cells
SMALLEST_SEED_M2 = 0.05
SMALLEST_CELL_M2 = 0.2
SAMPLE_STEP_M = 0.04
BESIDE_M = 0.15  # from a border to the floor whose tone it is compared with


class RoomCells(NamedTuple):
    polygons: Geometries
    first: Integers  # one row for each two cells that meet, the smaller first
    second: Integers
    evidence: Floats  # along their border, in 0..1: a column for each of `fields.BORDER_EVIDENCE`
    lines: Geometries  # the borders themselves


def room_cells(sheet: Sheet, structure: Mask, spaces: Geometries) -> RoomCells:
    lines = border_lines(_basins(sheet, structure), sheet.scale_of(sheet.structure), spaces)
    cells = spaces
    if len(lines):
        faces = faces_of(np.r_[shapely.get_rings(spaces), lines])
        space = holder_of(spaces, shapely.point_on_surface(faces))
        faces, space = faces[space >= 0], space[space >= 0]
        cells = dissolved(faces, merged(faces, np.arange(len(faces)), space, SMALLEST_CELL_M2))
    return _with_evidence(sheet, cells)


def _basins(sheet: Sheet, structure: Mask) -> Integers:
    """A watershed of the outline map. Structure is 0."""
    scale, free = sheet.scale_of(sheet.structure)[0], ~structure[::2, ::2]
    height = cv2.max(sheet.hints.of("outline"), sheet.structure)
    clear = cv2.erode(((height < CLEAR_BELOW) & free).view(np.uint8), square(NARROWEST_PASSAGE_M * scale))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(clear, connectivity=4)
    specks = stats[:, cv2.CC_STAT_AREA] < SMALLEST_SEED_M2 * scale**2
    waiting = np.flatnonzero((specks | (np.arange(len(specks)) == 0))[labels] & free)
    labels.ravel()[waiting] = 0
    for level in (CLEAR_BELOW, *FLOOD_LEVELS):
        flooded = height.ravel()[waiting] < level
        steps = FLOOD_STEPS if level < FLOOD_LEVELS[-1] else max(labels.shape)
        waiting = np.r_[waiting[~flooded], grow(labels, waiting[flooded], steps)]
    return labels


def _with_evidence(sheet: Sheet, cells: Geometries) -> RoomCells:
    segments, areas = segments_of(cells), shapely.area(cells)
    twin = twins(segments)
    shared = np.flatnonzero(twin > np.arange(len(twin)))
    sides = np.c_[segments.owners[shared], segments.owners[twin[shared]]]
    sides = np.where((areas[sides[:, 0]] > areas[sides[:, 1]])[:, None], sides[:, ::-1], sides)
    pairs, pair = np.unique(sides, axis=0, return_inverse=True)

    starts, steps = segments.starts[shared], (segments.ends - segments.starts)[shared]
    lengths = segments.lengths[shared]
    counts = np.ceil(lengths / SAMPLE_STEP_M).astype(int)
    segment = np.repeat(np.arange(len(shared)), counts)
    along = (np.arange(len(segment)) - (np.cumsum(counts) - counts)[segment] + 0.5) / counts[segment]
    points = starts[segment] + along[:, None] * steps[segment]
    across = (steps[:, ::-1] * (1, -1) / lengths[:, None])[segment]

    def profile(raster: np.ndarray, *offsets: float) -> Floats:
        return np.array([sheet.at(raster, points + offset * across) for offset in offsets]) / 255

    def mean(values: Floats) -> Floats:
        return np.bincount(pair[segment], values, len(pairs)) / np.bincount(pair[segment], minlength=len(pairs))

    # A straightened border runs a little beside the ridge that it came from.
    outline = profile(sheet.hints.of("outline"), -0.04, 0, 0.04).max(0)
    beside, on = profile(sheet.shades, -BESIDE_M, BESIDE_M), profile(sheet.shades, -0.04, -0.02, 0, 0.02, 0.04)
    evidence = [
        mean(outline),
        mean(outline < 0.25),
        mean(profile(sheet.structure, 0)[0]),
        mean(profile(sheet.hints.of("door"), 0)[0]),
        mean(np.abs(on - beside.mean(0)).max(0) > 0.08),
        mean(np.abs(beside[0] - beside[1])),
    ]
    lines = shapely.linestrings(np.stack([starts, starts + steps], 1))
    return RoomCells(cells, pairs[:, 0], pairs[:, 1], np.column_stack(evidence), lines)
