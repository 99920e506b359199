"""Cut regions along lines and polygons that the user gives."""

import numpy as np
import shapely

from ..geometry.arrays import Geometries
from ..geometry.coverage import dissolved, faces_of, holder_of, merged
from ..geometry.overlap import SAME_SHAPE, over_union, overlaps
from ..geometry.plans import polygonal
from ..geometry.snapping import snapped_together

REACH = 6.0  # pixels by which a line may stop short of the border that it was drawn to
SLIVER = 4.0  # square pixels
ROUNDING = 1e-4  # of the reach; a shape that was placed and moved back is no further from where it was
HAIRLINE = 1e-3  # square pixels; rounding leaves less between two copies of an outline


def cut(regions: Geometries, cuts: Geometries, reach: float = REACH, sliver: float = SLIVER) -> Geometries:
    """Divide regions along every line and outline. The defaults are for pixels."""
    regions, parts = snapped_together(regions, shapely.get_parts(shapely.get_parts(cuts)), ROUNDING * reach)
    kinds = shapely.get_dimensions(parts)
    lines = [_lengthened(line, reach) for line in parts[(kinds == 1) & (shapely.length(parts) > 0)]]
    faces = faces_of(
        np.r_[shapely.get_rings(np.r_[shapely.get_parts(regions), parts[kinds == 2]]), np.array(lines, object)]
    )
    faces = faces[np.unique(shapely.STRtree(shapely.point_on_surface(faces)).query(regions, "intersects")[1])]
    return dissolved(faces, merged(faces, np.arange(len(faces)), np.zeros(len(faces), int), sliver))


def not_among(shapes: Geometries, regions: Geometries) -> Geometries:
    """The shapes that no region reproduces."""
    shapes = polygonal(shapes)
    found, lacking = overlaps(shapes, regions), shapely.area(shapes) > 0
    lacking[found.first[over_union(found, shapes, regions) >= SAME_SHAPE]] = False
    return shapes[lacking]


def pasted(regions: Geometries, shapes: Geometries) -> Geometries:
    """Each shape becomes one region, in place of what it covers. Of two that overlap, the later lies on top."""
    regions, shapes = snapped_together(regions, shapes, ROUNDING * REACH)
    faces = faces_of(shapely.get_rings(shapely.get_parts(np.r_[regions, shapes])))
    points = shapely.point_on_surface(faces)
    region, shape = holder_of(regions, points), holder_of(shapes, points)
    kinds, covered = np.where(shape >= 0, len(regions) + shape, region), (region >= 0) | (shape >= 0)
    # A sliver that is left beside a shape joins that shape. On any other neighbour it would be a tail.
    least, family = np.where(shape >= 0, HAIRLINE, SLIVER), (shape >= 0) | (shapely.area(faces) < SLIVER)
    return dissolved(
        faces[covered], merged(faces[covered], kinds[covered], family[covered].astype(int), least[covered])
    )


def _lengthened(line: shapely.LineString, reach: float) -> shapely.LineString:
    points = shapely.get_coordinates(shapely.remove_repeated_points(line))
    if line.is_closed:
        return line
    outwards = points[[0, -1]] - points[[1, -2]]
    points[[0, -1]] += reach * outwards / np.hypot(*outwards.T)[:, None]
    return shapely.LineString(points)
