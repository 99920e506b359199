"""Layers to and from files."""

import os
import sqlite3
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from rasterio.crs import CRS
from rasterio.warp import transform

from ..base import fields
from ..base.errors import FloorgraphError
from ..base.files import STAGING, plainly_named, require_file, whole_file
from ..base.locations import Location, layer_in
from ..base.schema import schema_of
from ..base.styles import styles
from ..geometry.layers import Layer
from .edits import unmarked
from .package import Package, copy_package, opened, quoted

PACKAGE = ".gpkg"
DRIVERS = {PACKAGE: "GPKG", ".shp": "ESRI Shapefile", ".geojson": "GeoJSON"}
URL_SYNTAX = "!;?\t\r\n"  # pyogrio takes a path with these for a URL, and opens another file
INDEXED_FROM = 1000  # features; a spatial index on fewer costs more to write than it ever saves
EXACT_AS_REAL = 2**53
BINARY, DATE, DATE_TIME = "OFTBinary", "OFTDate", "OFTDateTime"
NO_ZONE, UTC_ZONE, ZONE_STEP = 0, 100, timedelta(minutes=15)  # how GDAL counts time zones
ROW_NUMBERS = ("fid", "row_in_copy")  # copies of another file's, which a GeoPackage would demand be unique
SHAPEFILE_NAMES = {name[:10]: name for name in fields.PUBLIC}
STYLE_TABLE = """CREATE TABLE IF NOT EXISTS layer_styles (
    id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, f_table_catalog TEXT(256), f_table_schema TEXT(256),
    f_table_name TEXT(256), f_geometry_column TEXT(256), styleName TEXT(30), styleQML TEXT, styleSLD TEXT,
    useAsDefault BOOLEAN, description TEXT, owner TEXT(30), ui TEXT(30), update_time DATETIME)"""


def is_package(path: Path) -> bool:
    return path.suffix.lower() == PACKAGE


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """The file under a name that pyogrio takes, and its faults as messages."""
    require_file(path)
    try:
        with plainly_named(path, URL_SYNTAX) as plain, warnings.catch_warnings(action="ignore"):
            yield plain
    except (DataSourceError, DataLayerError, sqlite3.Error) as error:
        raise FloorgraphError(f"{path.name} is not a vector layer that can be read, or it is damaged.") from error


def layer_names(path: Path) -> list[str]:
    """Of the layers that have geometry."""
    with reading(path) as plain:
        return [name for name, geometry_type in pyogrio.list_layers(plain) if geometry_type]


def layer_name(location: Location, usual_name: str) -> str:
    """Of several layers, the one with the usual name is meant."""
    names, file = layer_names(location.path), location.path.name
    name = location.layername or (names[0] if len(names) == 1 else usual_name)
    if name not in names:
        choices = f"Choose one of {', '.join(names)} as in {layer_in(file, 'NAME')}." if names else ""
        raise FloorgraphError(f"{file} has no layer called {name}. {choices}".strip())
    return name


def read_layer(source: str | Path | Location, usual_name: str) -> Layer:
    """`source` is a file, or "FILE|layername=NAME"."""
    location = Location.parse(source)
    name = layer_name(location, usual_name)
    with reading(location.path) as plain:
        return read_table(plain, name)


def read_table(plain: Path, name: str) -> Layer:
    """Within `reading`."""
    meta, _, wkb, values = pyogrio.raw.read(plain, layer=name, force_2d=True, datetime_as_string=True)
    columns: dict[str, np.ndarray] = {}
    types: dict[str, str] = {}
    for field, dtype, kind, column in zip(meta["fields"], meta["dtypes"], meta["ogr_types"], values, strict=True):
        if field.lower() not in ROW_NUMBERS:
            whole = SHAPEFILE_NAMES.get(field.lower(), field)
            was_widened = column.dtype.kind == "f" and not dtype.startswith("float")
            columns[whole] = _with_nulls(plain, name, field, column, dtype) if was_widened else column
            types |= {whole: kind} if kind in (BINARY, DATE, DATE_TIME) else {}
    return Layer(shapely.from_wkb(wkb, on_invalid="fix"), columns, meta["crs"], types)


def _with_nulls(plain: Path, name: str, field: str, reals: np.ndarray, dtype: str) -> np.ndarray:
    """pyogrio turns whole numbers and booleans into reals where there is a NULL, which rounds the large ones."""
    column, present = np.ma.masked_all(len(reals), dtype), ~np.isnan(reals)
    column.data[:] = 0
    if (np.abs(reals[present]) < EXACT_AS_REAL).all():
        column[present] = reals[present]
    else:
        asked = {"columns": [field], "where": f"{quoted(field)} IS NOT NULL", "read_geometry": False}
        _, rows, _, [exact] = pyogrio.raw.read(plain, layer=name, return_fids=True, **asked)
        column[present] = exact[np.argsort(rows)]
    return column


def in_crs(layer: Layer, crs: str | None) -> Layer:
    """Layers without a CRS are taken as they are."""
    if not layer.crs or not crs or layer.crs == crs or CRS.from_user_input(layer.crs) == CRS.from_user_input(crs):
        return replace(layer, crs=crs)
    shapes = shapely.transform(layer.geometry, lambda x, y: transform(layer.crs, crs, x, y), interleaved=False)
    return replace(layer, geometry=shapes, crs=crs)


def check_writable(path: Path, several: bool) -> None:
    suffixes = (PACKAGE,) if several else tuple(DRIVERS)
    if path.suffix.lower() not in suffixes:
        raise FloorgraphError(f"Cannot write to {path.name}. Give a name that ends in {' or '.join(suffixes)}.")


def require_closed(path: Path) -> None:
    """SQLite removes its write-ahead log when the last reader leaves. Replacing a file under a reader corrupts it."""
    target = path.resolve()
    if target not in (STAGING.get() or {}) and os.path.lexists(f"{target}-wal"):
        raise FloorgraphError(f"{path.name} is open in another program. Close it there, or run this inside that QGIS.")


def write_layers(path: Path, layers: Mapping[str, Layer]) -> None:
    """A GeoPackage keeps its other layers and gets styles. Any other format takes a single layer."""
    check_writable(path, several=len(layers) > 1)
    with whole_file(path, lambda: require_closed(path)) as draft, writing(draft, path) as plain:
        if is_package(path) and has_content(path):
            copy_package(path, plain)
        write_tables(plain, layers)


@contextmanager
def writing(draft: Path, path: Path) -> Iterator[Path]:
    """The draft of `path` under a name that pyogrio takes, and its faults as messages."""
    pyogrio.set_gdal_config_options({"OGR_SQLITE_SYNCHRONOUS": "OFF", "OGR_SQLITE_JOURNAL": "MEMORY"})
    try:
        # The warnings are that there is no CRS, or that a Shapefile shortens names.
        with plainly_named(draft, URL_SYNTAX, writing=True) as plain, warnings.catch_warnings(action="ignore"):
            yield plain
    except (DataSourceError, DataLayerError, sqlite3.Error) as error:
        raise FloorgraphError(f"Cannot write {path}: {error}.") from error


def write_tables(plain: Path, layers: Mapping[str, Layer]) -> None:
    """Within `writing`."""
    layers = {name: unmarked(layer) for name, layer in layers.items()}
    for name, layer in layers.items():
        _write(plain, name, layer)
    if is_package(plain):
        with opened(plain) as package:
            for name, layer in layers.items():
                _write_bytes(package, name, layer)
            _save_styles(package, layers)


def _write(path: Path, name: str, layer: Layer) -> None:
    geometry_type, columns, zones = schema_of(name).geometry, dict(layer.columns), {}
    for field, kind in ((field, kind) for field, kind in layer.types.items() if field in columns):
        if kind == DATE_TIME:
            columns[field], zones[field] = _moments(layer[field])
        elif kind == DATE:
            columns[field] = layer[field].astype("datetime64[D]")
        elif is_package(path):
            del columns[field]
        else:
            columns[field] = np.array([value and bytes(value).hex() for value in layer[field]], object)
    options = {
        "dataset_options": {"VERSION": "1.3"},
        "layer_options": {"SPATIAL_INDEX": "YES" if len(layer) > INDEXED_FROM else "NO"},
    }
    pyogrio.raw.write(
        path,
        shapely.to_wkb(layer.geometry),
        [np.ascontiguousarray(np.ma.getdata(values)) for values in columns.values()],
        list(columns),
        field_mask=[np.ma.getmaskarray(values) if np.ma.isMA(values) else None for values in columns.values()],
        layer=name,
        geometry_type=geometry_type,
        promote_to_multi=geometry_type.startswith("Multi"),
        crs=layer.crs,
        driver=DRIVERS[path.suffix.lower()],
        gdal_tz_offsets=zones,
        **(options if is_package(path) else {}),
    )


def _moments(texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The clock's time and its zone, from ISO 8601."""
    moments = [datetime.fromisoformat(text) if text else None for text in texts]
    offsets = [moment.utcoffset() if moment else None for moment in moments]
    return (
        np.array([moment and moment.replace(tzinfo=None) for moment in moments], "datetime64[ms]"),
        np.array([NO_ZONE if offset is None else UTC_ZONE + offset // ZONE_STEP for offset in offsets], int),
    )


def _write_bytes(package: Package, name: str, layer: Layer) -> None:
    """pyogrio reads a BLOB, and cannot write one."""
    for field in (field for field, kind in layer.types.items() if kind == BINARY and field in layer):
        package.rows("ALTER TABLE {table} ADD COLUMN {field} BLOB", table=name, field=field)
        rows = zip(layer[field], range(1, len(layer) + 1), strict=True)
        package.for_each("UPDATE {table} SET {field} = ? WHERE rowid = ?", rows, table=name, field=field)


def _save_styles(package: Package, layers: Mapping[str, Layer]) -> None:
    """QGIS shows a layer in the default style of this table. One that the user has saved there stays the default."""
    package.rows(STYLE_TABLE)
    package.rows(
        "INSERT OR IGNORE INTO gpkg_contents (table_name, data_type, identifier, srs_id) "
        "VALUES ('layer_styles', 'attributes', 'layer_styles', 0)"
    )
    for name, layer in layers.items():
        package.rows("DELETE FROM layer_styles WHERE f_table_name = ? AND owner = 'floorgraph'", name)
        theirs = package.rows("SELECT 1 FROM layer_styles WHERE f_table_name = ? AND useAsDefault", name)
        ours = styles(name, list(layer.columns), set(layer.text("class")))
        package.for_each(
            "INSERT INTO layer_styles (f_table_catalog, f_table_schema, f_table_name, f_geometry_column, styleName, "
            "styleQML, useAsDefault, description, owner) VALUES ('', '', ?, 'geom', ?, ?, ?, ?, 'floorgraph')",
            [(name, title, qml, not (index or theirs), title) for index, (title, qml) in enumerate(ours.items())],
        )
