"""Take small nibs off a room's outline: what a tap, a skirting or a doubtful wall leaves on a straight side."""

from itertools import pairwise

import numpy as np
import shapely

SMALLEST_STUB_M2 = 0.022  # a real pier or stub of wall is larger
SHALLOWEST_PIER_M = 0.045
MOST_CORNERS = 5
IN_LINE_M = 0.02


def without_nibs(room: shapely.Geometry) -> shapely.Geometry:
    """In metres. The room only ever grows."""
    if room.geom_type != "Polygon" or shapely.get_num_coordinates(room) <= 5:
        return room
    shell, *holes = shapely.get_rings(shapely.orient_polygons(room))
    holes = [hole for hole in holes if shapely.Polygon(hole).area >= SMALLEST_STUB_M2]
    corners = (shapely.get_coordinates(shell)[:-1] @ np.array([1, 1j])).tolist()
    while shorter := next(filter(None, (_cut_short(corners, start) for start in range(len(corners)))), None):
        corners = [corner for corner, last in zip(shorter, np.roll(shorter, 1), strict=True) if corner != last]
    tidied = shapely.Polygon([(corner.real, corner.imag) for corner in corners], holes)
    return tidied if tidied.is_valid else room


def _cut_short(corners: list[complex], start: int) -> list[complex] | None:
    """The corners without a nib that begins where the side from `start` ends, or None."""
    count = len(corners)
    near = [corners[(start + step) % count] for step in range(min(MOST_CORNERS + 2, count))]
    if count < 5 or near[1] == near[0]:
        return None
    along = (near[1] - near[0]) / abs(near[1] - near[0])
    for last in range(2, min(len(near) - 1, count - 2)):
        onward = near[last + 1] - near[last]
        local = [(point - near[1]) / along for point in near[1 : last + 2]]
        if (onward / along).real > 0 and max(abs(local[-2].imag), abs(local[-1].imag)) < IN_LINE_M:
            bridge, detour = [], local[:-1]
        elif abs((onward / along).real) < 0.2 * abs(onward) and last > 2:  # it stands in a corner
            meeting = local[-2] - (onward / along) * local[-2].imag / (onward / along).imag
            bridge, detour = [near[1] + meeting * along], [*local[:-1], meeting]
        else:
            continue
        gained = -sum((a.conjugate() * b).imag for a, b in pairwise(detour)) / 2
        depths = [point.imag for point in detour]
        shallow = not bridge and max(depths) < SHALLOWEST_PIER_M
        if gained >= 0 and min(depths) > -IN_LINE_M and (gained < SMALLEST_STUB_M2 or shallow):
            return [near[0], *bridge, *(corners[(start + step) % count] for step in range(last + 1, count))]
    return None
