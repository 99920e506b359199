"""Move the user's own layers with the plan that they were drawn on."""

from collections.abc import Iterable

import numpy as np
import shapely
from rasterio import warp
from rasterio.crs import CRS
from rasterio.transform import Affine

from ..base.schema import REGIONS
from ..geometry.arrays import Floats
from ..geometry.ground import to_metres
from . import blobs
from .package import Package
from .result import UserTables


def move_user_tables(package: Package, tables: UserTables, site_layers: frozenset[str]) -> frozenset[str]:
    """In a package whose regions have been moved. Returns the site layers, which were left where they are."""
    regions, names = package.geometry_of(REGIONS), set(tables.names) - site_layers
    if regions is None or (tables.change == Affine.identity() and tables.wanted is None):
        return site_layers
    on_map = {name for name in names if not tables.crs and _crs_of(package, name)}
    for name in names - on_map:
        _move(package, name, tables, regions[1])
    return site_layers | on_map


def _crs_of(package: Package, table: str) -> str | None:
    """QGIS gives a new layer a CRS in degrees, and lets it be drawn over pixels. Such a one counts as none."""
    geometry = package.geometry_of(table)
    crs = package.crs(geometry[1]) if geometry else None
    points = _middles(blob for _, blob in package.shapes(table))
    return crs if crs and (not len(points) or to_metres(crs, *np.nanmax(np.abs(points), axis=0))) else None


def _middles(shapes: Iterable[bytes]) -> Floats:
    middles = [points.mean(0) if len(points) else (0, 0) for points in map(blobs.points_of, shapes)]
    return np.reshape(middles, (-1, 2))


def _move(package: Package, table: str, tables: UserTables, srs_id: int) -> None:
    crs = _crs_of(package, table)
    differs = crs and CRS.from_user_input(crs) != CRS.from_user_input(tables.crs)

    def move(points: Floats) -> Floats:
        return np.transpose(tables.change @ tuple(on_plan(points).T))

    def on_plan(points: Floats) -> Floats:
        return np.transpose(warp.transform(crs, tables.crs, *points.T)) if differs else points

    if tables.wanted and (shapes := package.shapes(table)):
        wanted = tables.wanted(shapely.points(on_plan(_middles(blob for _, blob in shapes))))
        others = [(row,) for (row, _), kept in zip(shapes, wanted, strict=True) if not kept]
        package.for_each("DELETE FROM {table} WHERE rowid = ?", others, table=table)
    package.move(table, move, srs_id)
