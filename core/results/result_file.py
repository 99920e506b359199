"""A result's GeoPackage: its layers, and two tables of Floorgraph's own that QGIS does not list."""

import json
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from ..base.errors import FloorgraphError
from ..base.files import UNDECODED, require_file, shortened, whole_file
from ..base.schema import ASSEMBLED, OF_A_RESULT, OPENINGS, PAGE_PICTURE, REGIONS, REMADE, ROOMS, SHEET, TEXTS, WALLS
from ..geometry.arrays import Image
from ..geometry.layers import Layer, filled
from . import format_1
from .edits import marks, noticed, with_marks
from .package import Package, copy_package, opened
from .pictures import write_raster
from .record import FORMAT, Record, Revision, picture_name
from .result import Result, UserTables
from .storage import has_content, in_crs, is_package, read_table, reading, write_tables, writing
from .user_tables import move_user_tables

# GDAL lists every table as a layer, unless its name starts like this.
RECORD, SNAPSHOTS = "gpkgext_floorgraph_record", "gpkgext_floorgraph_snapshots"


def read_result(path: Path) -> Result:
    """An empty result, if there is no such file yet."""
    if not is_package(path) or not has_content(path):
        return Result()
    with reading(path) as plain:
        with opened(plain) as package:
            digests = {name: package.digest(name) for name in package.tables() if name != SHEET}
            stored = package.rows("SELECT record, digests FROM {table}", table=RECORD) if package.has(RECORD) else []
            snapshots = package.rows("SELECT * FROM {table}", table=SNAPSHOTS) if stored else []
            names = _own_layers(package, {row[0] for row in snapshots} if stored else None)
        layers = {name: read_table(plain, name) for name in names}
    formats = [json.loads(row[0])["format"] for row in stored] + [
        *layers.get(SHEET, Layer(np.array([]))).numbers("format")
    ]
    if any(number > FORMAT for number in formats):
        raise FloorgraphError(f"{path.name} was made by a newer Floorgraph. Upgrade the plugin to use it.")
    crs, folder = Result(layers).crs, path.resolve().parent
    theirs = tuple(name for name in digests if name not in names)
    result = Result(
        {name: in_crs(layer, crs) for name, layer in layers.items()},
        user_tables=UserTables(path.resolve(), theirs, crs),
    )
    if not stored:
        return format_1.migrated(result, path, digests)
    record, written = Record.from_json(stored[0][0], folder), json.loads(stored[0][1])
    changed = {
        Revision.found(name, digest, path, written.get(name))
        for name, digest in digests.items()
        if written.get(name) != digest
    }
    result = replace(result, record=replace(record, revisions=record.revisions | changed))
    if record.source and result.layers.get(SHEET) and (picture := result[SHEET].text("picture")[0]):
        result = result.with_record(source=replace(record.source, picture=folder / picture))  # the user may mend it
    return _with_edits(
        result, {(name, bool(deleted)): _layer(shapes, cells, crs) for name, deleted, shapes, cells in snapshots}
    )


def _own_layers(package: Package, written: set[str] | None) -> list[str]:
    """A layer of the user's may happen to have one of a result's names. `written` are known to be the result's."""
    present = [name for name in OF_A_RESULT if package.geometry_of(name)]
    if written is None:
        written = set(present) if {REGIONS, ROOMS} <= set(present) else set()
    telling = dict.fromkeys(ASSEMBLED, "plan") | {TEXTS: "text", SHEET: "picture"}
    return [
        name for name in present if name in written or name not in telling or telling[name] in package.columns(name)
    ]


def _with_edits(result: Result, snapshots: Mapping[tuple[str, bool], Layer]) -> Result:
    layers, deleted = dict(result.layers), {}
    for name in (name for name in REMADE if name in result and (name, False) in snapshots):
        layers[name], deleted[name] = noticed(
            name, result[name], snapshots[name, False], snapshots[name, True], result.near
        )
    return replace(result, layers=layers, deleted=deleted)


def read_whole_result(path: Path) -> Result:
    """One plan's, with rooms."""
    require_file(path)
    result = read_result(path)
    if not {REGIONS, ROOMS, WALLS, OPENINGS} <= result.layers.keys():
        raise FloorgraphError(
            f"{path.name} is not a result with regions, rooms, walls and openings. Run digitize or assemble first."
        )
    if not (shapely.area(result[ROOMS].geometry) > 0).any():
        raise FloorgraphError(f"{path.name} has no rooms. Correct its regions, and assemble again.")
    if len(set(result[ROOMS].text("plan")) - {None}) > 1:
        raise FloorgraphError(f"{path.name} holds several plans. Assemble each into a result of its own.")
    return result


def write_result(
    result: Result,
    path: Path,
    picture: Image | None = None,
    more: Mapping[str, Layer] | None = None,
    stale: Iterable[str] = (),
    last_check: Callable[[], None] = lambda: None,
) -> None:
    """Over whatever `path` holds, whose other tables stay unless `stale`. `picture` goes beside it, `more` into it."""
    tables, target = result.user_tables, path.resolve()
    start = target if has_content(target) else tables and tables.path
    with whole_file(path, last_check) as draft, writing(draft, path) as plain:
        result = _with_sheet(_with_picture(result, picture, draft, target), target.parent)
        if start:
            _start_from(start, plain, result, stale)
        write_tables(plain, {**result.layers, **(more or {})})
        with opened(plain) as package:
            if tables:
                result = result.with_record(site_layers=move_user_tables(package, tables, result.record.site_layers))
            _write_memory(package, result, target.parent)


def _start_from(start: Path, plain: Path, result: Result, stale: Iterable[str]) -> None:
    copy_package(start, plain)
    with opened(plain) as package:
        for name in stale:
            package.drop(name)
        if (tables := result.user_tables) and tables.path != start:
            with opened(tables.path) as origin:
                for name in tables.names:
                    package.take(origin, name)


def _with_picture(result: Result, picture: Image | None, draft: Path, target: Path) -> Result:
    """A result has a copy of its own of any picture that placing could change."""
    source, own = result.record.source, target.with_name(shortened(target.stem) + PAGE_PICTURE)
    if source is None:
        return result
    if picture is not None:
        write_raster(draft.with_name(own.name), picture, result.record.transform, result.crs)
    elif source.picture and source.is_own_copy(source.picture) and source.picture.is_file():
        if source.picture.resolve() != own.resolve():
            shutil.copyfile(source.picture, draft.with_name(own.name))
    else:
        return result
    return result.with_record(source=replace(source, picture=own))


def _with_sheet(result: Result, folder: Path) -> Result:
    record = result.record
    if record.source is None or not (result.is_assembled or SHEET in result):
        return result
    picture = picture_name(record.source.picture, folder)
    texts = {
        "plan": min(set(result[REGIONS].text("plan")) - {None}, default=None) if REGIONS in result else None,
        "picture": picture if picture and not UNDECODED.search(picture) else None,
        "model": record.model if record.model and not UNDECODED.search(record.model) else None,
    }
    columns = {name: filled(1, text) for name, text in texts.items()} | {"format": np.array([FORMAT])}
    sheet = result[SHEET].rows(np.arange(1)) if result.layers.get(SHEET) else Layer(np.array([]), crs=result.crs)
    return result.with_layers({SHEET: replace(sheet.having(columns), geometry=np.array([record.outline], object))})


def _write_memory(package: Package, result: Result, folder: Path) -> None:
    digests = {name: package.digest(name) for name in package.tables() if name != SHEET}
    for table, columns in {
        RECORD: "record TEXT, digests TEXT",
        SNAPSHOTS: "layer TEXT, deleted BOOLEAN, shapes BLOB, cells TEXT",
    }.items():
        package.rows("DROP TABLE IF EXISTS {table}", table=table)
        package.rows(f"CREATE TABLE {{table}} ({columns})", table=table)
    package.rows("INSERT INTO {table} VALUES (?, ?)", result.record.to_json(folder), json.dumps(digests), table=RECORD)
    rows = [
        (name, deleted, *_stored(name, layer))
        for name in REMADE
        if name in result
        for deleted, layer in enumerate((result[name], result.deleted.get(name, Layer(np.array([], object)))))
    ]
    package.for_each("INSERT INTO {table} VALUES (?, ?, ?, ?)", rows, table=SNAPSHOTS)


def _stored(name: str, layer: Layer) -> tuple[bytes, str]:
    """Its shapes as one collection, and as JSON its own fields and the edited ones of each row."""
    schema = REMADE[name]
    own = [field for field in ("plan", schema.id_field, *schema.fields) if field and field in layer]
    cells = {"values": {field: layer.text(field).tolist() for field in own}, "edited": [*map(sorted, marks(layer))]}
    shapes = np.where(shapely.is_missing(layer.geometry), shapely.Polygon(), layer.geometry)
    return shapely.GeometryCollection(shapes.tolist()).wkb, json.dumps(cells)


def _layer(shapes: bytes, cells: str, crs: str | None) -> Layer:
    values = json.loads(cells)
    collection, columns = shapely.from_wkb(shapes), {k: np.array(v, object) for k, v in values["values"].items()}
    layer = Layer(shapely.get_geometry(collection, np.arange(len(values["edited"]))), columns, crs)
    return with_marks(layer, [*map(frozenset, values["edited"])])
