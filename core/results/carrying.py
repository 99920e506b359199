"""When rooms and the layers that follow from them are made again, bring along the user's edits."""

import statistics
from dataclasses import replace

import numpy as np
import shapely

from ..base.schema import Schema
from ..geometry.arrays import Geometries, Integers, Mask
from ..geometry.coverage import holder_of
from ..geometry.layers import Layer, nulls, stacked
from ..geometry.overlap import Overlaps, best_pairs, over_union, overlaps
from ..geometry.plans import polygonal, with_ids
from .edits import SAME_THING, SHAPE, added_fields, as_areas, has_values, is_edited, marks, share_covered, with_marks

STILL_DELETED = 0.6  # the share of a new shape that lies where one was deleted
NOT_ALONE = 0.1  # with more than this share on a feature that was kept, it has joined that one and stays

Pairs = tuple[Integers, Integers]  # rows of the new layer, and of the earlier one


def carry_features(made: Layer, earlier: Layer, deleted: Layer, schema: Schema, near: float) -> tuple[Layer, Layer]:
    """One plan's new layer with the earlier ids, edits and added columns, and the edited features left over.

    A feature whose shape was edited is left over too: shapes come from the regions.
    """
    added, reshaped = added_fields(earlier, schema), is_edited(earlier, SHAPE)
    if len(deleted):
        made = made.rows(~_is_deleted(made, earlier, deleted, schema, near))
    elif not (schema.id_field or added or any(marks(earlier))):
        return made, earlier.rows(reshaped)
    new, old = pairs = _pairs(made, earlier, schema, near)
    made = with_added(made, earlier, pairs, added)
    if schema.id_field:
        made = with_earlier_ids(made, earlier, pairs, schema.id_field, deleted)
    for field in (field for field in schema.fields if field in made and field in earlier):
        if (typed := is_edited(earlier, field)[old]).any():
            made = made.having({field: _overwritten(made[field], new[typed], earlier[field][old[typed]])})
    kept = dict(zip(new.tolist(), marks(earlier.rows(old)), strict=True))
    made = with_marks(made, [kept.get(row, frozenset()) - {SHAPE} for row in range(len(made))])
    valued = has_values(earlier, added) | np.array([*map(bool, marks(earlier))], bool)
    return made, earlier.rows(reshaped | (valued & ~np.isin(np.arange(len(earlier)), old)))


def _overwritten(column: np.ndarray, rows: Integers, values: np.ndarray) -> np.ndarray:
    if values.dtype.kind != column.dtype.kind:  # the user has given the column another type
        column, values = (np.array(one.tolist(), object) for one in (column, values))
    column = column.copy() if column.dtype.kind in "Of" else np.ma.array(column, copy=True)
    column[rows] = values
    return column


def with_added(made: Layer, earlier: Layer, pairs: Pairs, added: list[str]) -> Layer:
    columns = {name: nulls(len(made), earlier[name].dtype) for name in added}
    for name, column in columns.items():
        column[pairs[0]] = earlier[name][pairs[1]]
    return replace(made.having(columns), types={**earlier.types, **made.types})


def with_earlier_ids(made: Layer, earlier: Layer, pairs: Pairs, field: str, deleted: Layer | None = None) -> Layer:
    """A new feature never takes the id of one that is gone, since other tables may still refer to it."""
    old_ids = with_ids(replace(earlier, geometry=polygonal(earlier.geometry)), field)[field]
    last = int(np.nanmax(np.r_[0, old_ids, deleted.numbers(field) if deleted else []]))
    ids, fresh = np.zeros(len(made), np.int64), np.setdiff1d(np.arange(len(made)), pairs[0])
    ids[pairs[0]], ids[fresh] = old_ids[pairs[1]], last + 1 + np.arange(len(fresh))
    return made.having({field: ids})


def overlapping_pairs(shapes: Geometries, earlier: Geometries) -> Pairs:
    found = overlaps(shapes, earlier)
    return best_pairs(found, over_union(found, shapes, earlier), SAME_THING)


def _pairs(made: Layer, earlier: Layer, schema: Schema, near: float) -> Pairs:
    if schema.kind_field is None:
        return overlapping_pairs(as_areas(made.geometry, near), as_areas(earlier.geometry, near))
    # A problem's marker moves when its room changes, so it is the nearest of its kind in that room.
    kinds, rooms = (made.text(name)[:, None] == earlier.text(name) for name in (schema.kind_field, "room_id"))
    distances = shapely.distance(made.geometry[:, None], earlier.geometry)
    new, old = np.nonzero(kinds & ((rooms & earlier.text("room_id").astype(bool)) | (distances < 2 * near)))
    return best_pairs(Overlaps(new, old, distances[new, old]), near / (near + distances[new, old]), 0)


def _is_deleted(made: Layer, earlier: Layer, deleted: Layer, schema: Schema, near: float) -> Mask:
    if schema.geometry != "MultiPolygon":
        new, old = _pairs(made, stacked([earlier, deleted]), schema, near)
        return np.isin(np.arange(len(made)), new[old >= len(earlier)])
    gone, kept = (share_covered(made.geometry, polygonal(layer.geometry)) for layer in (deleted, earlier))
    return (gone > STILL_DELETED) & (kept < NOT_ALONE)


def with_earlier_levels(rooms: Layer, earlier: Layer) -> Layer:
    """A drawing keeps its level. One that was typed is that room's alone, unless all the rooms have it."""
    before = holder_of(polygonal(earlier.geometry), shapely.point_on_surface(rooms.geometry))
    levels, typed = earlier.numbers("level"), is_edited(earlier, "level")
    found = np.ma.masked_all(len(rooms), int)
    for drawing in np.unique(rooms["drawing"]):
        rows = np.unique(before[(rooms["drawing"] == drawing) & (before >= 0)])
        given = levels[rows[~typed[rows]]]
        shared = levels[rows] if len(rows) > 1 and np.ptp(levels[rows]) == 0 else given[np.isfinite(given)]
        if len(shared):
            found[rooms["drawing"] == drawing] = statistics.mode(shared)
    return rooms.having({"level": found})


def superseded(earlier: Layer, now: Layer, schema: Schema) -> Layer:
    """The edited features whose edits `now` lacks."""
    new, old = overlapping_pairs(polygonal(now.geometry), polygonal(earlier.geometry))
    lacking = is_edited(earlier, SHAPE)
    for field in (*schema.fields, *added_fields(earlier, schema)):
        theirs = is_edited(earlier, field) if field in schema.fields else has_values(earlier, [field])
        theirs[old[now.text(field)[new] == earlier.text(field)[old]]] = False
        lacking |= theirs
    return earlier.rows(lacking)
