"""A GeoPackage as the database that it is. What is done here leaves a table's fields exactly as they were."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.crs import CRS

from ..base import fields
from ..geometry.arrays import Floats
from . import blobs

STYLES = "layer_styles"
ABOUT_TABLES = {  # the tables that describe others, and the column that names those
    "gpkg_contents": "table_name",
    "gpkg_geometry_columns": "table_name",
    "gpkg_ogr_contents": "table_name",
    "gpkg_extensions": "table_name",
    "gpkg_data_columns": "table_name",
    STYLES: "f_table_name",
}
UNDEFINED = ("undefined", 'LOCAL_CS["Undefined', 'ENGCRS["Undefined')
BOUNDS = ("ST_MinX", "ST_MinY", "ST_MaxX", "ST_MaxY")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Package:
    """Names come from users, so they reach SQL only through `quoted`, and values only as parameters."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        # The triggers that keep a spatial index current call these.
        connection.create_function("ST_IsEmpty", 1, lambda blob: blob and not len(blobs.points_of(blob)))
        for index, name in enumerate(BOUNDS):
            connection.create_function(name, 1, lambda blob, index=index: _bounds(blobs.points_of(blob))[index])

    def rows(self, sql: str, *values: object, **names: str) -> list[Any]:
        """`sql` has a `?` for each value, and a `{key}` for each name."""
        return self.connection.execute(_with_names(sql, names), values).fetchall()

    def for_each(self, sql: str, rows: Any, **names: str) -> None:
        self.connection.executemany(_with_names(sql, names), rows)

    def has(self, table: str) -> bool:
        return bool(self.rows("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", table))

    def tables(self) -> list[str]:
        """The layers and the plain tables, without views and rasters."""
        listed = self.rows("SELECT table_name FROM gpkg_contents WHERE data_type IN ('features', 'attributes')")
        return [name for (name,) in listed if name != STYLES and self.has(name)]

    def columns(self, table: str) -> list[str]:
        return [name for (name,) in self.rows("SELECT name FROM pragma_table_info(?)", table)]

    def digest(self, table: str) -> str:
        """Of everything in it that a person could have changed."""
        shown = [name for name in self.columns(table) if not fields.is_hidden(name)]
        listed = ", ".join(f"{{c{index}}}" for index in range(len(shown)))
        rows = self.rows(f"SELECT {listed} FROM {{t}}", t=table, **{f"c{i}": n for i, n in enumerate(shown)})  # nosec B608
        digest = hashlib.sha256(repr(shown).encode())
        for row in rows:
            for value in row:
                digest.update(value if isinstance(value, bytes) else f"{value!r},".encode())
        return digest.hexdigest()[:16]

    def geometry_of(self, table: str) -> tuple[str, int] | None:
        """Its geometry's column and spatial reference id, unless it has no geometry."""
        found = self.rows("SELECT column_name, srs_id FROM gpkg_geometry_columns WHERE table_name = ?", table)
        return found[0] if found else None

    def crs(self, srs_id: int) -> str | None:
        [(authority, code, definition)] = self.rows(
            "SELECT organization, organization_coordsys_id, definition FROM gpkg_spatial_ref_sys WHERE srs_id = ?",
            srs_id,
        ) or [("", 0, UNDEFINED[0])]
        if authority.upper() == "EPSG":
            return CRS.from_epsg(code).to_wkt()
        return None if definition.startswith(UNDEFINED) else definition

    def shapes(self, table: str) -> list[tuple[int, bytes]]:
        """Each geometry, with its row's id."""
        geometry = self.geometry_of(table)
        sql = "SELECT rowid, {shape} FROM {table} WHERE {shape} NOT NULL"
        return self.rows(sql, table=table, shape=geometry[0]) if geometry else []

    def move(self, table: str, move: Callable[[Floats], Floats], srs_id: int) -> None:
        if (geometry := self.geometry_of(table)) is None:
            return
        moved = [(blobs.rewritten(blob, srs_id, move), row) for row, blob in self.shapes(table)]
        self.for_each("UPDATE {table} SET {shape} = ? WHERE rowid = ?", moved, table=table, shape=geometry[0])
        bounds = _bounds(np.concatenate([np.empty((0, 2)), *(blobs.points_of(blob) for blob, _ in moved)]))
        self.rows("UPDATE gpkg_geometry_columns SET srs_id = ? WHERE table_name = ?", srs_id, table)
        self.rows(
            "UPDATE gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ?, srs_id = ? WHERE table_name = ?",
            *(*bounds, srs_id, table),
        )

    def drop(self, table: str) -> None:
        for name in (*self._index_of(table), table):
            self.rows("DROP TABLE IF EXISTS {table}", table=name)
        for about, column in ABOUT_TABLES.items():
            if self.has(about):
                self.rows("DELETE FROM {about} WHERE {column} = ?", table, about=about, column=column)

    def take(self, other: "Package", table: str) -> None:
        """Copy a table from another package, with its index, its triggers and its styles."""
        self.drop(table)
        for name in (table, *other._index_of(table)):
            self._create(other, name)
            self._insert(name, other.columns(name), other.rows("SELECT * FROM {table}", table=name))
        for about, column in ABOUT_TABLES.items():
            if other.has(about):
                self._create(other, about)
                names, rows = (
                    other.columns(about),
                    other.rows("SELECT * FROM {about} WHERE {column} = ?", table, about=about, column=column),
                )
                self._insert(about, names, [(None, *row[1:]) for row in rows] if about == STYLES else rows)
        sql = "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND type IN ('index', 'trigger') AND sql NOT NULL"
        for (statement,) in other.rows(sql, table):
            self.connection.execute(statement)
        if geometry := other.geometry_of(table):
            self.move(table, lambda points: points, self._take_srs(other, geometry[1]))

    def _take_srs(self, other: "Package", srs_id: int) -> int:
        """Two files may number a custom CRS alike."""
        names = ["srs_name", "organization", "organization_coordsys_id", "definition", "srs_id"]
        sql = "SELECT srs_name, organization, organization_coordsys_id, definition, srs_id FROM gpkg_spatial_ref_sys"
        ours, [row] = self.rows(sql), [row for row in other.rows(sql) if row[-1] == srs_id]
        if same := [one[-1] for one in ours if one[1:4] == row[1:4] or one[1:3] == row[1:3] == ("EPSG", row[2])]:
            return srs_id if srs_id in same else same[0]
        taken = {one[-1] for one in ours}
        row = (*row[:-1], max(*taken, 100_000) + 1 if srs_id in taken else srs_id)
        if "definition_12_063" in self.columns("gpkg_spatial_ref_sys"):
            self._insert("gpkg_spatial_ref_sys", [*names, "definition_12_063"], [(*row, UNDEFINED[0])])
        else:
            self._insert("gpkg_spatial_ref_sys", names, [row])
        return row[-1]

    def _index_of(self, table: str) -> list[str]:
        geometry = self.geometry_of(table)
        return [name for name in [geometry and f"rtree_{table}_{geometry[0]}"] if name and self.has(name)]

    def _create(self, other: "Package", table: str) -> None:
        if not self.has(table):
            self.connection.execute(other.rows("SELECT sql FROM sqlite_master WHERE name = ?", table)[0][0])

    def _insert(self, table: str, columns: list[str], rows: list[Any]) -> None:
        listed, blanks = ", ".join(map(quoted, columns)), ", ".join("?" * len(columns))
        self.connection.executemany(f"INSERT INTO {quoted(table)} ({listed}) VALUES ({blanks})", rows)  # nosec B608


def _with_names(sql: str, names: dict[str, str]) -> str:
    return sql.format(**{key: quoted(name) for key, name in names.items()})


def _bounds(points: Floats) -> list[float | None]:
    return [*points.min(0).tolist(), *points.max(0).tolist()] if len(points) else [None] * 4


@contextmanager
def opened(path: Path) -> Iterator[Package]:
    """Whatever is changed within the block is one transaction."""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA synchronous = OFF")  # only drafts are changed
        connection.execute("BEGIN")
        yield Package(connection)


def copy_package(path: Path, draft: Path) -> None:
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(draft)) as copy:
        copy.execute("PRAGMA synchronous = OFF")
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
