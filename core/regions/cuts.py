"""Cut regions along lines and polygons that the user gives."""

import numpy as np
import shapely

from ..geometry.arrays import Geometries
from ..geometry.coverage import dissolved, faces_of, merged

REACH = 6.0  # pixels by which a line may stop short of the border that it was drawn to
SLIVER = 4.0  # square pixels


def cut(regions: Geometries, cuts: Geometries, reach: float = REACH, sliver: float = SLIVER) -> Geometries:
    """Divide regions along every line and outline. The defaults are for pixels."""
    parts = shapely.get_parts(shapely.get_parts(cuts))
    kinds = shapely.get_dimensions(parts)
    lines = [_lengthened(line, reach) for line in parts[(kinds == 1) & (shapely.length(parts) > 0)]]
    faces = faces_of(
        np.r_[shapely.get_rings(np.r_[shapely.get_parts(regions), parts[kinds == 2]]), np.array(lines, object)]
    )
    faces = faces[np.unique(shapely.STRtree(shapely.point_on_surface(faces)).query(regions, "intersects")[1])]
    return dissolved(faces, merged(faces, np.arange(len(faces)), np.zeros(len(faces), int), sliver))


def _lengthened(line: shapely.LineString, reach: float) -> shapely.LineString:
    points = shapely.get_coordinates(shapely.remove_repeated_points(line))
    if line.is_closed:
        return line
    outwards = points[[0, -1]] - points[[1, -2]]
    points[[0, -1]] += reach * outwards / np.hypot(*outwards.T)[:, None]
    return shapely.LineString(points)
