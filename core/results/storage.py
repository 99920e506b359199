"""Layers to and from files."""

import sqlite3
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from rasterio.crs import CRS
from rasterio.warp import transform

from ..base import fields
from ..base.errors import FloorgraphError
from ..base.files import require_file, whole_file
from ..base.interface import LAYER_SEPARATOR
from ..base.styles import styles
from ..geometry.layers import Layer

GEOMETRY_TYPES = dict.fromkeys(("edges", "wall_lines", "routes"), "LineString") | dict.fromkeys(
    ("nodes", "problems"), "Point"
)
GEOMETRY_TYPES["dividers"] = "MultiLineString"
DRIVERS = {".gpkg": "GPKG", ".shp": "ESRI Shapefile", ".geojson": "GeoJSON"}
INDEXED_FROM = 1000
SHAPEFILE_NAMES = {name[:10]: name for name in fields.PUBLIC}
STYLE_TABLE = """CREATE TABLE IF NOT EXISTS layer_styles (
    id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, f_table_catalog TEXT(256), f_table_schema TEXT(256),
    f_table_name TEXT(256), f_geometry_column TEXT(256), styleName TEXT(30), styleQML TEXT, styleSLD TEXT,
    useAsDefault BOOLEAN, description TEXT, owner TEXT(30), ui TEXT(30), update_time DATETIME)"""


def layer_names(path: Path) -> list[str]:
    """Of the layers that have geometry."""
    require_file(path)
    with _explained(path):
        return [name for name, geometry_type in pyogrio.list_layers(path) if geometry_type]


def read_layer(source: str | Path, usual_name: str) -> Layer:
    """`source` is a file, or "FILE|layername=NAME". Of several layers, the one with the usual name is read."""
    location, _, name = str(source).partition(LAYER_SEPARATOR)
    path = Path(location)
    names = layer_names(path)
    name = name or (names[0] if len(names) == 1 else usual_name)
    if name not in names:
        choices = f"Choose one of {', '.join(names)} as in {path.name}{LAYER_SEPARATOR}NAME." if names else ""
        raise FloorgraphError(f"{path.name} has no layer called {name}. {choices}".strip())
    with _explained(path):
        meta, _, wkb, values = pyogrio.raw.read(path, layer=name, force_2d=True)
    columns = {
        SHAPEFILE_NAMES.get(field.lower(), field): _typed(column, dtype)
        for field, dtype, column in zip(meta["fields"], meta["dtypes"], values, strict=True)
        if field.lower()
        not in ("fid", "row_in_copy")  # a copy of another file's row number, which a GeoPackage would demand be unique
    }
    return Layer(shapely.from_wkb(wkb, on_invalid="fix"), columns, meta["crs"])


def _typed(column: np.ndarray, dtype: str) -> np.ndarray:
    """pyogrio turns whole numbers and booleans into reals where there is a NULL."""
    if column.dtype.kind != "f" or dtype.startswith("float"):
        return column
    return np.ma.array(np.nan_to_num(column).astype(dtype), mask=np.isnan(column))


def in_crs(layer: Layer, crs: str | None) -> Layer:
    """Layers without a CRS are taken as they are."""
    if not layer.crs or not crs or CRS.from_user_input(layer.crs) == CRS.from_user_input(crs):
        return Layer(layer.geometry, layer.columns, crs)
    shapes = shapely.transform(layer.geometry, lambda x, y: transform(layer.crs, crs, x, y), interleaved=False)
    return Layer(shapes, layer.columns, crs)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (DataSourceError, DataLayerError) as error:
        raise FloorgraphError(f"{path.name} is not a vector layer that can be read, or it is damaged.") from error


def read_region_layers(sources: Iterable[str | Path | None]) -> list[Layer]:
    """A folder stands for every GeoPackage in it that has regions."""
    found = []
    for source in filter(None, sources):
        if Path(source).is_dir():
            packages = sorted(path for path in Path(source).iterdir() if path.suffix.lower() == ".gpkg")
            found += [read_layer(path, "regions") for path in packages if "regions" in layer_names(path)]
        else:
            found.append(read_layer(source, "regions"))
    if not found:
        raise FloorgraphError("There are no regions to read. Give region layers, or a folder of results.")
    return found


def check_writable(path: Path, several: bool) -> None:
    suffixes = (".gpkg",) if several else tuple(DRIVERS)
    if path.suffix.lower() not in suffixes:
        raise FloorgraphError(f"Cannot write to {path.name}. Give a name that ends in {' or '.join(suffixes)}.")


def write_outputs(outputs: Iterable[tuple[Path | None, str, Layer]]) -> None:
    """Layers by destination and name. Those with no destination are not wanted."""
    by_file: dict[Path, dict[str, Layer]] = {}
    for path, name, layer in outputs:
        if path:
            by_file.setdefault(path, {})[name] = layer
    for path, layers in by_file.items():
        check_writable(path, several=len(layers) > 1)
    for path, layers in by_file.items():
        write_layers(path, layers)


def write_layers(path: Path, layers: Mapping[str, Layer]) -> None:
    """A GeoPackage keeps its other layers and gets styles. Any other format takes a single layer."""
    check_writable(path, several=len(layers) > 1)
    packaged = path.suffix.lower() == ".gpkg"
    pyogrio.set_gdal_config_options(
        {"OGR_SQLITE_SYNCHRONOUS": "OFF", "OGR_SQLITE_JOURNAL": "MEMORY"}
    )  # it is only a draft
    with whole_file(path) as draft:
        try:
            if packaged and path.exists() and path.stat().st_size:
                _copy_package(path, draft)
            for name, layer in layers.items():
                _write(draft, name, layer)
            if packaged:
                _save_styles(draft, layers)
        except (DataSourceError, DataLayerError, sqlite3.Error) as error:
            raise FloorgraphError(f"Cannot write {path}: {error}.") from error


def _copy_package(path: Path, draft: Path) -> None:
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(draft)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
    # SQLite removes its write-ahead log when the last reader leaves. Replacing a file under a reader corrupts it.
    if path.with_name(f"{path.name}-wal").exists():
        raise FloorgraphError(f"{path.name} is open in another program. Close it there, or run this inside that QGIS.")


def _write(path: Path, name: str, layer: Layer) -> None:
    geometry_type = GEOMETRY_TYPES.get(name.removeprefix("unmatched_"), "MultiPolygon")
    with warnings.catch_warnings(action="ignore"):  # that there is no CRS, or that a Shapefile shortens names
        pyogrio.raw.write(
            path,
            shapely.to_wkb(layer.geometry),
            [np.ascontiguousarray(np.ma.getdata(values)) for values in layer.columns.values()],
            list(layer.columns),
            field_mask=[np.ma.getmaskarray(v) if np.ma.isMA(v) else None for v in layer.columns.values()],
            layer=name,
            geometry_type=geometry_type,
            promote_to_multi=geometry_type.startswith("Multi"),
            crs=layer.crs,
            driver=DRIVERS[path.suffix.lower()],
            **(_package_options(layer) if path.suffix.lower() == ".gpkg" else {}),
        )


def _package_options(layer: Layer) -> dict[str, dict[str, str]]:
    # A spatial index on a small layer costs more to write than it ever saves.
    return {
        "dataset_options": {"VERSION": "1.3"},
        "layer_options": {"SPATIAL_INDEX": "YES" if len(layer) > INDEXED_FROM else "NO"},
    }


def _save_styles(path: Path, layers: Mapping[str, Layer]) -> None:
    """QGIS shows a layer in the default style of this table. One that the user has saved there stays the default."""
    with closing(sqlite3.connect(path)) as package, package:
        package.execute("PRAGMA synchronous = OFF")
        package.execute(STYLE_TABLE)
        package.execute(
            "INSERT OR IGNORE INTO gpkg_contents (table_name, data_type, identifier, srs_id) "
            "VALUES ('layer_styles', 'attributes', 'layer_styles', 0)"
        )
        for name, layer in layers.items():
            package.execute("DELETE FROM layer_styles WHERE f_table_name = ? AND owner = 'floorgraph'", [name])
            theirs = package.execute(
                "SELECT 1 FROM layer_styles WHERE f_table_name = ? AND useAsDefault", [name]
            ).fetchone()
            package.executemany(
                "INSERT INTO layer_styles (f_table_catalog, f_table_schema, f_table_name, f_geometry_column, "
                "styleName, styleQML, useAsDefault, description, owner) VALUES ('', '', ?, 'geom', ?, ?, ?, ?, "
                "'floorgraph')",
                [
                    (name, title, qml, index == 0 and not theirs, title)
                    for index, (title, qml) in enumerate(
                        styles(name, list(layer.columns), set(layer.text("class"))).items()
                    )
                ],
            )
