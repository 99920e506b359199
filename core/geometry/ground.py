"""Lengths on the ground, whatever the units of the coordinates."""

import numpy as np
import shapely
from rasterio import warp
from rasterio.crs import CRS
from rasterio.errors import CRSError
from rasterio.transform import Affine

from ..base.errors import FloorgraphError
from .arrays import Geometries


def crs_text(crs: str | CRS | None) -> str | None:
    try:
        return CRS.from_user_input(crs).to_wkt() if crs else None
    except CRSError as error:
        raise FloorgraphError(f"{crs} is not a known CRS. Give one like EPSG:3067.") from error


def to_metres(crs: str | None, x: float, y: float) -> Affine | None:
    """From coordinates near (x, y) to true metres around that point. None without a CRS.

    A building is small enough for this to be linear, even in degrees or in Web Mercator.
    """
    system = CRS.from_user_input(crs) if crs else None
    if system is None or not (system.is_geographic or system.is_projected):
        return None
    if system.is_geographic and (abs(x) > 360 or abs(y) > 90):
        return None  # GeoJSON claims degrees for any coordinates, pixels too
    step = 1e-4 if system.is_geographic else 10.0
    longitudes, latitudes = np.radians(warp.transform(system, "EPSG:4326", [x, x + step, x], [y, y, y + step]))
    if not np.isfinite([longitudes, latitudes]).all():
        raise FloorgraphError("The coordinates lie outside the area of their CRS. Assign the right CRS, or none.")
    equator, squared_eccentricity = 6378137.0, 0.00669437999014  # WGS 84
    flattened = 1 - squared_eccentricity * np.sin(latitudes[0]) ** 2
    east = (longitudes[1:] - longitudes[0]) * equator * np.cos(latitudes[0]) / flattened**0.5 / step
    north = (latitudes[1:] - latitudes[0]) * equator * (1 - squared_eccentricity) / flattened**1.5 / step
    return Affine(*east, 0, *north, 0) @ Affine.translation(-x, -y)


def local_frame(shapes: Geometries, crs: str | None) -> tuple[Affine, bool]:
    """A frame in which circles are round, and whether its unit is the metre."""
    left, bottom, right, top = shapely.total_bounds(shapes)
    metres = to_metres(crs, (left + right) / 2, (bottom + top) / 2)
    return (Affine.identity(), False) if metres is None else (metres, True)


def unit_of(transform: Affine) -> float:
    """How long it makes a length of 1, as the root of what it does to areas."""
    return abs(transform.determinant) ** 0.5


def moved(shapes: Geometries, transform: Affine) -> Geometries:
    if transform == Affine.identity():
        return shapes
    # Not a matrix product, whose rounding may differ from row to row and so part the copies of a shared vertex.
    return shapely.transform(shapes, lambda x, y: transform @ (x, y), interleaved=False)
