"""The user's edits. Each layer has a column, in memory only, that names the fields of each row which they have set.

QGIS writes straight into the layers. So a result's file also holds a snapshot of them as they were written, and
whatever differs from that when it is opened is marked as an edit. It stays one, even where a later run would agree.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import shapely

from ..base.schema import REGIONS, Schema, schema_of
from ..geometry.arrays import Geometries, Integers, Mask
from ..geometry.layers import Layer, stacked
from ..geometry.overlap import best_pairs, over_union, overlaps
from ..geometry.plans import polygonal

EDITED = "@edited"
SHAPE = "@shape"  # among a row's edited fields: it was reshaped, or drawn
SAME_THING = 0.3  # intersection over union
UNMOVED = 1e-6  # of a shape's area; snapping adds vertices that change no more than this
TYPED_BY_HAND = ("name", "number", "type", "level")


def marks(layer: Layer) -> list[frozenset[str]]:
    return [mark or frozenset() for mark in layer.columns.get(EDITED, [None] * len(layer))]


def is_edited(layer: Layer, field: str) -> Mask:
    return np.array([field in mark for mark in marks(layer)], bool)


def with_marks(layer: Layer, new: list[frozenset[str]]) -> Layer:
    return layer.having({EDITED: np.fromiter(new, object, len(layer))})


def marked(layer: Layer, field: str, rows: Mask) -> Layer:
    """With this field as an edit in these rows, and in no others."""
    return with_marks(
        layer, [mark | {field} if row else mark - {field} for mark, row in zip(marks(layer), rows, strict=True)]
    )


def unmarked(layer: Layer) -> Layer:
    return layer.without(EDITED)


def added_fields(layer: Layer, schema: Schema) -> list[str]:
    return [name for name in layer.columns if name not in (*schema.fields, schema.id_field, "plan", EDITED)]


def has_values(layer: Layer, names: list[str]) -> Mask:
    return np.any([np.zeros(len(layer), bool), *(layer.text(name).astype(bool) for name in names)], axis=0)


def as_areas(shapes: Geometries, near: float) -> Geometries:
    """Shapes that can be matched by overlap: lines and points reach out by `near`."""
    areas, thin = shapes.copy(), np.isin(shapely.get_dimensions(shapes), (0, 1))
    areas[thin] = shapely.buffer(shapes[thin], near, quad_segs=2)
    return polygonal(areas)


def share_covered(shapes: Geometries, cover: Geometries) -> np.ndarray:
    found = overlaps(shapes, cover)
    return np.bincount(found.first, found.area / shapely.area(shapes)[found.first], len(shapes))


def of_unknown_origin(layer: Layer) -> Layer:
    """Where there is no snapshot, as for rooms from elsewhere, what a person would have typed counts as theirs."""
    for field in TYPED_BY_HAND:
        layer = marked(layer, field, layer.text(field).astype(bool))
    return layer


def noticed(name: str, layer: Layer, snapshot: Layer, deleted: Layer, near: float) -> tuple[Layer, Layer]:
    """A layer with its edits marked, and all that has been deleted from it. `snapshot` has the earlier marks."""
    schema = schema_of(name)
    before, reshaped = _rows_before(layer, snapshot, schema, near)
    earlier, known = [*marks(snapshot), frozenset()], before >= 0
    layer = with_marks(layer, [earlier[row] for row in before])
    if name == REGIONS and reshaped.all():
        return unmarked(layer), deleted.rows(np.arange(0))  # other regions altogether
    layer = marked(layer, SHAPE, is_edited(layer, SHAPE) | reshaped)
    if name == REGIONS:
        changed = snapshot.rows(_others(snapshot, before[~reshaped]))
        return layer, _gaps(layer, changed, deleted) if reshaped.any() or len(changed) else deleted
    for field in (field for field in schema.fields if field in layer):
        values = layer.text(field)
        typed = is_edited(layer, field) | (values != np.r_[snapshot.text(field), [None]][before])
        typed &= (known & (field in snapshot)) | values.astype(bool)
        # Emptying a measure is the way to have it measured again.
        layer = marked(layer, field, typed & (values.astype(bool) | (field not in schema.measures)))
    gone = stacked([snapshot.rows(_others(snapshot, before)), deleted])
    # What was merged into another feature, or drawn anew, was not deleted.
    redrawn = share_covered(as_areas(gone.geometry, near), as_areas(layer.geometry[reshaped], near)) > 0.5
    return layer, gone.rows(~redrawn)


def _gaps(regions: Layer, changed: Layer, gaps: Layer) -> Layer:
    """What is deleted from regions is the gaps that were left between them."""
    shapes, before = polygonal(regions.geometry), polygonal(np.r_[changed.geometry, gaps.geometry])
    around = shapes[np.unique(shapely.STRtree(shapes).query(before)[1])]
    left = shapely.get_parts(shapely.union_all(before) - shapely.union_all(around))
    left = left[shapely.area(left) > UNMOVED * np.median(shapely.area(shapes))]
    return replace(gaps, geometry=left, columns={})


def _others(layer: Layer, rows: Integers) -> Integers:
    return np.setdiff1d(np.arange(len(layer)), rows)


def _rows_before(layer: Layer, snapshot: Layer, schema: Schema, near: float) -> tuple[Integers, Mask]:
    """For each row, the snapshot's row that it was, or -1, and whether its shape is new."""
    waiting = defaultdict(list)
    for row, key in reversed([*enumerate(_keys(snapshot, schema))]):
        waiting[key].append(row)
    before = np.array([waiting[key].pop() if waiting[key] else -1 for key in _keys(layer, schema)], int)
    reshaped, new, old = before < 0, np.flatnonzero(before < 0), _others(snapshot, before)
    shapes, old_shapes = as_areas(layer.geometry[new], near), as_areas(snapshot.geometry[old], near)
    found = overlaps(shapes, old_shapes)
    first, second = best_pairs(found, over_union(found, shapes, old_shapes), SAME_THING)
    change = shapely.area(shapely.symmetric_difference(shapes[first], old_shapes[second]))
    before[new[first]], reshaped[new[first]] = old[second], change > UNMOVED * shapely.area(shapes[first])
    return before, reshaped


def _keys(layer: Layer, schema: Schema) -> list[tuple]:
    points, counts = shapely.get_coordinates(layer.geometry), shapely.get_num_coordinates(layer.geometry)
    outlines = (points[end - count : end].tobytes() for end, count in zip(np.cumsum(counts), counts, strict=True))
    return list(zip(outlines, layer.text("plan"), layer.text(schema.kind_field or ""), strict=True))
