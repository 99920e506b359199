"""When regions or rooms are made again, bring along what the user did to the earlier ones."""

import json
import zlib
from dataclasses import replace

import numpy as np
import shapely

from ..base import fields
from ..geometry.arrays import Integers, Mask
from ..geometry.layers import Layer, nulls
from ..geometry.overlap import SAME_SHAPE, best_pairs, majority, over_union, overlaps
from ..geometry.plans import polygonal, with_ids
from ..regions.corrections import is_checked

SAME_THING = 0.3
UNSTAMPED = ("plan", "room_id", fields.AS_MADE)
TYPED = ("name", "number", "type", "level")
SHAPE = "@shape"
REGION_FIELDS = ("plan", "region_id", "class", "predicted", "confidence", "checked", *fields.HINT_FIELDS)


def carry_regions(earlier: Layer, regions: Layer) -> tuple[Layer, Layer]:
    """One plan's new regions with the earlier corrections, ids and added columns, and what found no place."""
    shapes, checked = polygonal(earlier.geometry), is_checked(earlier) & earlier.classes().astype(bool)
    found = overlaps(regions.geometry, shapes[checked])
    typed = earlier.text("class")[checked]
    classes = majority(regions.geometry, found, typed)
    landed = np.bincount(found.second, found.area * (classes[found.first] == typed[found.second]), len(typed))
    lost = np.zeros(len(earlier), bool)
    lost[checked] = ~(landed > 0.5 * shapely.area(shapes[checked]))
    added = [name for name in earlier.columns if name not in REGION_FIELDS]
    carried, _, left = _carry(earlier, regions, "region_id", added)
    lost |= left & _has_values(earlier, added)
    return carried.having({"class": classes, "checked": classes.astype(bool)}), earlier.rows(lost)


def keep_corrections(earlier: Layer, regions: Layer) -> tuple[Layer, Layer]:
    """Regions with the corrections of the `earlier` ones of the same shape, and the corrected ones that are gone."""
    corrected = earlier.rows(is_checked(earlier) & earlier.classes().astype(bool))
    if not len(corrected):
        return regions, corrected
    shapes, old_shapes = polygonal(regions.geometry), polygonal(corrected.geometry)
    found = overlaps(shapes, old_shapes)
    plans, old_plans = regions.text("plan")[found.first], corrected.text("plan")[found.second]
    same_plan = (plans == old_plans) | ~plans.astype(bool) | ~old_plans.astype(bool)
    new, old = best_pairs(found, over_union(found, shapes, old_shapes) * same_plan, SAME_SHAPE)
    classes, checked = regions.text("class"), is_checked(regions)
    classes[new[~checked[new]]] = corrected.text("class")[old[~checked[new]]]
    checked[new] = True
    regions = regions.having({"class": classes, "checked": checked})
    kept = old[regions.classes()[new] == corrected.classes()[old]]
    return regions, corrected.rows(np.setdiff1d(np.arange(len(corrected)), kept))


def carry_features(earlier: Layer, made: Layer, id_field: str | None) -> tuple[Layer, Layer]:
    """One plan's `stamped` layer with the earlier ids, edits and added columns, and the edited features left over.

    A feature whose shape was edited is left over too: shapes come from the regions.
    """
    added = [name for name in earlier.columns if name not in made]
    notes = _notes(earlier)
    edits = {name: _edited(earlier, name, notes) for name in made.columns if name in earlier and name not in UNSTAMPED}
    reshaped = was_reshaped(earlier)
    valued = np.any([_has_values(earlier, added), *edits.values()], axis=0)
    if not (id_field or added or valued.any()):
        return made, earlier.rows(reshaped)
    carried, (new, old), left = _carry(earlier, made, id_field, added)
    for name, edited in edits.items():
        column, changed = carried[name].copy(), edited[old]
        if changed.any():
            column = column if column.dtype.kind in "Of" else np.ma.array(column)
            column[new[changed]] = earlier[name][old[changed]]
            carried = carried.having({name: column})
    return carried, earlier.rows(reshaped | (left & valued))


def stamped(made: Layer) -> Layer:
    """Note what was made, so that a later run can tell what the user has edited."""
    names = [name for name in made.columns if name not in UNSTAMPED]
    rows = zip(*(made.text(name) for name in names), _shape_marks(made), strict=True)
    return made.having(
        {fields.AS_MADE: np.array([json.dumps(dict(zip([*names, SHAPE], row, strict=True))) for row in rows], object)}
    )


def restamped(before: Layer, after: Layer) -> Layer:
    """`after`, whose differences from `before` are not edits, with the user's own still showing as edits."""
    if fields.AS_MADE not in before:
        return after
    old, new = _notes(before), _notes(stamped(after))
    for name, edited in {
        SHAPE: was_reshaped(before),
        **{name: _edited(before, name, old) for name in before.columns},
    }.items():
        for row in np.flatnonzero(edited):
            new[row][name] = old[row].get(name)
    kept = [json.dumps({name: note.get(name) for name in earlier}) for note, earlier in zip(new, old, strict=True)]
    return after.having({fields.AS_MADE: np.array(kept, object)})


def has_edits(layer: Layer) -> Mask:
    notes = _notes(layer)
    return np.any([was_reshaped(layer), *(_edited(layer, name, notes) for name in layer.columns)], axis=0)


def was_reshaped(layer: Layer) -> Mask:
    marks = np.array([note.get(SHAPE) for note in _notes(layer)], object)
    return (marks != np.array(_shape_marks(layer), object)) & (fields.AS_MADE in layer)


def _shape_marks(layer: Layer) -> list[int]:
    return [zlib.crc32(shapely.get_coordinates(shape).tobytes()) for shape in layer.geometry]


def _notes(layer: Layer) -> list[dict]:
    return [json.loads(text or "{}") for text in layer.text(fields.AS_MADE)]


def _edited(layer: Layer, name: str, notes: list[dict]) -> Mask:
    """Where nothing was noted, as in rooms from elsewhere, only what a person would have typed counts."""
    edited = layer.text(name) != np.array([note.get(name) for note in notes], object)
    return edited & np.array(
        [
            name in note or (name in TYPED and value is not None)
            for note, value in zip(notes, layer.text(name), strict=True)
        ],
        bool,
    )


def _carry(
    earlier: Layer, made: Layer, id_field: str | None, added: list[str]
) -> tuple[Layer, tuple[Integers, Integers], Mask]:
    shapes, new_shapes = polygonal(earlier.geometry), made.geometry
    if len(made) and not shapely.area(new_shapes).any():  # lines and points match where they nearly coincide
        reach = 0.002 * np.ptp(shapely.get_coordinates(np.r_[new_shapes, earlier.geometry]), axis=0).max() or 1.0
        shapes, new_shapes = (shapely.buffer(part, reach, quad_segs=2) for part in (earlier.geometry, new_shapes))
    found = overlaps(new_shapes, shapes)
    new, old = best_pairs(found, over_union(found, new_shapes, shapes), SAME_THING)
    columns = {}
    for name in added:
        columns[name] = nulls(len(made), earlier[name].dtype)
        columns[name][new] = earlier[name][old]
    if id_field:
        old_ids = with_ids(replace(earlier, geometry=shapes), id_field)[id_field]
        # A new feature never takes the id of one that is gone, since other tables may still refer to it.
        ids, fresh = np.zeros(len(made), np.int64), np.setdiff1d(np.arange(len(made)), new)
        ids[new], ids[fresh] = old_ids[old], old_ids.max(initial=0) + 1 + np.arange(len(fresh))
        columns[id_field] = ids
    return made.having(columns), (new, old), ~np.isin(np.arange(len(earlier)), old)


def _has_values(layer: Layer, names: list[str]) -> Mask:
    return np.any([np.zeros(len(layer), bool), *(layer.text(name).astype(bool) for name in names)], axis=0)
