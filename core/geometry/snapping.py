"""Make outlines that coincide but for rounding coincide exactly."""

import numpy as np
import shapely

from .arrays import Geometries


def snapped_together(fixed: Geometries, loose: Geometries, tolerance: float) -> tuple[Geometries, Geometries]:
    """Where they run together they get the same vertices, or an overlay would leave hairlines between them.

    The vertices of `loose` give way. `fixed` only gains some along its sides.
    """
    loose = _snapped(loose, fixed, tolerance)
    return _snapped(fixed, loose, tolerance), loose


def _snapped(shapes: Geometries, others: Geometries, tolerance: float) -> Geometries:
    vertices = shapely.points(np.unique(shapely.get_coordinates(others), axis=0))
    outlines = np.where(shapely.get_dimensions(shapes) == 2, shapely.boundary(shapes), shapes)
    shape, vertex = shapely.STRtree(vertices).query(outlines, "dwithin", tolerance)
    shapes = shapes.copy()
    for index in np.unique(shape):
        shapes[index] = shapely.snap(shapes[index], shapely.multipoints(vertices[vertex[shape == index]]), tolerance)
    return shapes
