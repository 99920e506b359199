"""Open a file that has no record: a result of format 1, or layers that another program wrote or copied.

Format 1 noted each feature's values, and a checksum of its shape, in a column. Its scale and place show only
in the layers.
"""

import hashlib
import json
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
from rasterio import features
from rasterio.transform import Affine

from ..base import fields
from ..base.errors import FloorgraphError
from ..base.fields import AS_MADE
from ..base.schema import ASSEMBLED, DIVIDERS, EDGES, PAGE_PICTURE, REGIONS, ROOMS, SHEET, TEXTS, UNMATCHED
from ..geometry.arrays import Mask
from ..geometry.ground import moved
from ..geometry.layers import Layer
from ..geometry.plans import polygonal
from ..regions.corrections import is_checked
from ..rooms import scale as scales
from ..sources.reading import Plan, read_header
from ..sources.tone import grey
from .edits import SHAPE, added_fields, has_values, is_edited, marked, marks, of_unknown_origin
from .record import Record, Revision, Source
from .recutting import users_fields
from .result import Result

RESHAPED = 0.02  # the share by which a region's area may differ from the one that its hints were taken at
NOMINAL_COLUMNS = 1000  # for a picture that is gone; only its proportions matter
SAME_INK = 0.9  # the correlation of the regions' darkness with that in the picture that they came from
LEFT_OUT = 0.02  # of the sheet; less is what tracing leaves
INK_SAMPLES = 200_000


def migrated(result: Result, path: Path, digests: dict[str, str]) -> Result:
    layers = {name: with_edits(name, layer) for name, layer in result.layers.items()}
    result = replace(result, layers=layers)
    result = replace(result, record=_record(result, path.resolve().parent))
    result = _with_part_of_sheet(result)
    theirs = {(name, digests[name]) for name in (result.user_tables.names if result.user_tables else ())}
    work = {(name, summary) for name, layer in layers.items() if (summary := _work_on(name, layer))}
    return result.with_record(revisions=frozenset(Revision.found(*one, path) for one in theirs | work))


def _with_part_of_sheet(result: Result) -> Result:
    """Regions that do not cover their sheet were made within an area, or are those of one drawing."""
    if (sheet := result.record.outline) is None or REGIONS not in result:
        return result
    shapes = polygonal(result[REGIONS].geometry)
    if not 0 < shapely.area(shapes).sum() < (1 - LEFT_OUT) * sheet.area:
        return result
    covered = shapely.union_all(shapes)
    gaps = shapely.get_parts(covered.convex_hull - covered)
    gaps = Layer(gaps[shapely.area(gaps) > LEFT_OUT * sheet.area], crs=result.crs)
    area = covered.convex_hull if covered.convex_hull.area < (1 - LEFT_OUT) * sheet.area else None
    return replace(result, deleted={REGIONS: gaps}).with_settings(area=area)


def with_edits(name: str, layer: Layer) -> Layer:
    if name == REGIONS:
        return marked(layer, SHAPE, _reshaped_regions(layer))
    if name not in ASSEMBLED:
        return layer.without(AS_MADE)
    if AS_MADE not in layer:
        return of_unknown_origin(layer)
    notes = [json.loads(text or "{}") for text in layer.text(AS_MADE)]
    layer = of_unknown_origin(layer.without(AS_MADE))
    for field in (field for field in ASSEMBLED[name].fields if field in layer):
        typed = layer.text(field) != np.array([note.get(field) for note in notes], object)
        layer = marked(layer, field, np.where([field in note for note in notes], typed, is_edited(layer, field)))
    checksums = [zlib.crc32(shapely.get_coordinates(shape).tobytes()) for shape in layer.geometry]
    return marked(layer, SHAPE, np.array([note.get(SHAPE) for note in notes], object) != np.array(checksums, object))


def _reshaped_regions(regions: Layer) -> Mask:
    reshaped = np.zeros(len(regions), bool)
    for rows in regions.plans():
        hinted = regions.numbers(fields.HINT_AREA)[rows]
        ratios = shapely.area(regions.geometry[rows]) / np.where(hinted > 0, hinted, np.nan)
        if (ratios > 0).any():
            reshaped[rows] = np.abs(ratios / np.median(ratios[ratios > 0]) - 1) > RESHAPED
    return reshaped


def scale_of(rooms: Layer) -> scales.Scale:
    """As the rooms' areas tell it."""
    areas = shapely.area(rooms.geometry)
    known = (rooms.numbers("area_m2") > 0) & (areas > 0) & rooms.text("scale_source").astype(bool)
    if (measured := known & ~is_edited(rooms, "area_m2") & ~is_edited(rooms, SHAPE)).any():
        known = measured
    if not known.any():
        return scales.UNKNOWN
    ratio = np.median(rooms.numbers("area_m2")[known] / areas[known])
    return scales.Scale(float(ratio**0.5), rooms.text("scale_source")[known][0])


def _record(result: Result, folder: Path) -> Record:
    scale = scale_of(result[ROOMS]) if ROOMS in result and len(result.plans) < 2 else scales.UNKNOWN
    in_metres = scale.source != scales.GEOREFERENCING and abs(scale.metres - 1) < 0.001
    placed = scale.source in scales.PLACED or in_metres
    sheet = result.layers.get(SHEET)
    if not sheet or shapely.get_num_coordinates(sheet.geometry[0]) < 5:
        return Record(scale=scale, placed=placed, zoom=None if placed else 1.0)
    corner, right, _, below = shapely.get_coordinates(sheet.geometry[0])[:4]
    picture = folder / name if (name := sheet.text("picture")[0]) else None
    sides, zoom = np.hypot(*(right - corner)), 1.0
    try:
        size, dpi = read_header(picture) if picture else (None, None)
    except FloorgraphError:
        size, dpi = None, None
    if not (placed or result.crs or corner.any() or right[1] or sides % 1):
        size = (sides, -below[1])  # in pixels, and the file may since have been scanned again
    elif size is None:
        size, zoom = (NOMINAL_COLUMNS, NOMINAL_COLUMNS * np.hypot(*(below - corner)) / sides), None  # type: ignore[assignment]
    placed |= bool(result.crs and picture and picture.name.endswith(PAGE_PICTURE))
    transform = Affine(*np.c_[(right - corner) / size[0], (below - corner) / size[1], corner].ravel())
    source = Source((float(size[0]), float(size[1])), (), dpi, picture)
    return Record(source, transform, zoom, scale, placed, model=sheet.text("model")[0])


def _work_on(name: str, layer: Layer) -> str | None:
    """A digest of the user's work that is the same in a placed copy, or None if there is none."""
    if name in (REGIONS, EDGES):
        added = users_fields(layer)
        worked, shown = (
            has_values(layer, added) | ((is_checked(layer) | is_edited(layer, SHAPE)) & (name == REGIONS)),
            ["region_id", "class"],
        )
    elif name in ASSEMBLED:
        added = added_fields(layer, ASSEMBLED[name])
        worked = has_values(layer, added) | np.array([*map(bool, marks(layer))], bool)
        shown = sorted(frozenset().union(*marks(layer)))
    elif name == TEXTS:  # a corrected text left no trace, and one that was added has no confidence
        added, shown, worked = [], ["text"], np.isnan(layer.numbers("confidence"))
    else:
        added, shown, worked = [], [], np.full(len(layer), name == DIVIDERS or name.startswith(UNMATCHED))
    cells = [np.flatnonzero(worked).tolist(), *(layer.text(field)[worked].tolist() for field in (*shown, *added))]
    return hashlib.sha256(repr((added, cells)).encode()).hexdigest()[:16] if worked.any() or added else None


def could_come_from(result: Result, plan: Plan) -> bool:
    """Format 1 has no fingerprint of its picture. It has the picture's size, and how dark each region was."""
    record, (rows, columns) = result.record, plan.picture.shape[:2]
    if record.source is None or REGIONS not in result:
        return True
    stretch = np.divide((columns, rows), record.source.size)
    if record.zoom and not (plan.is_rendered or plan.crs) and np.abs(stretch - 1).max() > 1e-6:
        return False
    regions = result[REGIONS].rows(np.isfinite(result[REGIONS].numbers(fields.HINT_INK)))
    if len(regions) < 3:
        return True
    step = max(round((rows * columns / INK_SAMPLES) ** 0.5), 1)
    shades = grey(plan.picture[step // 2 :: step, step // 2 :: step])
    shapes = moved(regions.geometry, Affine.scale(*stretch / step) @ ~record.transform)
    owners = features.rasterize(
        zip(shapes, range(1, len(shapes) + 1), strict=True), shades.shape, dtype="int32"
    ).ravel()
    counts, sums = (np.bincount(owners, weights, len(shapes) + 1)[1:] for weights in (None, 255 - shades.ravel()))
    seen = counts > 0
    spread = np.cov(sums[seen] / counts[seen], regions.numbers(fields.HINT_INK)[seen], aweights=counts[seen] ** 0.5)
    return bool(spread[0, 1] >= SAME_INK * (spread[0, 0] * spread[1, 1]) ** 0.5)
