"""From a plan to its regions."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from rasterio import features
from rasterio.transform import Affine

from ..base import fields
from ..geometry.arrays import Floats, Geometries
from ..geometry.coverage import dissolved, faces_of, merged
from ..geometry.ground import moved
from ..geometry.layers import Layer, filled
from ..geometry.plans import polygonal
from ..hints.hints import Hints
from ..sheet.ink import binarize, line_thickness
from ..sheet.lettering import without_text
from ..sources.reading import Plan
from ..sources.tone import grey
from . import paper
from .cells import ink_cells
from .cuts import cut, not_among, pasted
from .hinted import hinted_regions
from .sheet import Sheet
from .sums import sums_by_label
from .tracing import trace_borders

IN_LINE = 0.05  # pixels; a vertex that strays less than this from its neighbours' line adds nothing


@dataclass(frozen=True)
class Settings:
    """In the plan's pixels. Whatever is None is found from the plan."""

    line_thickness: float | None = None
    min_area: float | None = None
    buffered: bool = False  # the paper's own method


def vectorize(
    plan: Plan,
    hints: Hints | None = None,
    settings: Settings | None = None,
    cuts: Geometries | None = None,
    corrected: Geometries | None = None,
    drawn: Geometries | None = None,
) -> Layer:
    """Polygons that cover the sheet, cut along `cuts` and `corrected` outlines. Each `drawn` shape is one of them."""
    settings = settings or Settings()
    if hints is not None:
        polygons = _along_hints(Sheet(plan.picture, hints), settings)
    elif settings.buffered:
        ink = without_text(grey(plan.picture) <= paper.WHITE_ABOVE)
        polygons = paper.buffered_regions(
            ink, settings.line_thickness or paper.LINE_THICKNESS, settings.min_area or paper.MIN_AREA
        )
    else:
        polygons = _along_ink(plan, settings)
    if cuts is not None and len(cuts):
        polygons = cut(polygons, moved(cuts, ~plan.transform))
    if corrected is not None and len(lacking := not_among(moved(corrected, ~plan.transform), polygons)):
        polygons = cut(polygons, lacking)
    if drawn is not None and len(drawn):
        polygons = pasted(polygons, polygonal(moved(drawn, ~plan.transform)))
    left, top = shapely.bounds(polygons)[:, :2].T
    polygons = polygons[np.lexsort((left, top.round()))]
    count = len(polygons)
    columns = {
        "plan": filled(count, plan.name),
        "region_id": np.arange(1, count + 1),
        "class": filled(count, None),
        "predicted": filled(count, None),
        "confidence": np.full(count, np.nan),
        "checked": np.zeros(count, bool),
    }
    if hints is not None:
        columns |= mean_hints(polygons, plan, hints)
    # Rounding can make a hair-thin neck cross itself.
    return Layer(polygonal(moved(polygons, plan.transform)), columns, plan.crs)


def _along_hints(sheet: Sheet, settings: Settings) -> Geometries:
    scale = sheet.hints.pixels_per_metre
    thickness, area = settings.line_thickness, settings.min_area
    polygons = hinted_regions(sheet, thickness and thickness / scale, area and area / scale**2)
    # Dividing by the same numbers puts the sheet's corners back exactly.
    size = np.array(sheet.picture.shape[1::-1])
    return shapely.coverage_simplify(shapely.transform(polygons, lambda points: points / sheet.size * size), IN_LINE)


def _along_ink(plan: Plan, settings: Settings) -> Geometries:
    ink = binarize(plan.picture)
    thickness = round(settings.line_thickness or line_thickness(ink))
    min_area = settings.min_area or max(paper.MIN_AREA, (2 * thickness) ** 2)
    faces = faces_of(trace_borders(ink_cells(without_text(ink), thickness, min_area)[0]))
    if shapely.area(faces).min() >= min_area:
        return faces
    return dissolved(faces, merged(faces, np.arange(len(faces)), np.zeros(len(faces), int), min_area))


def mean_hints(polygons: Geometries, plan: Plan, hints: Hints) -> dict[str, Floats]:
    """The hint columns, for polygons in (column, row)."""
    shape = hints.probabilities.shape[1:]
    to_plan = Affine.scale(plan.picture.shape[1] / shape[1], plan.picture.shape[0] / shape[0])
    owners = features.rasterize(
        zip(polygons, range(1, len(polygons) + 1), strict=True), shape, transform=to_plan, dtype="int32"
    )
    # One sample more, from inside each region, gives a value to those that hold no pixel's centre.
    inside = shapely.get_coordinates(moved(shapely.point_on_surface(polygons), ~to_plan)).astype(int)
    columns, rows = np.clip(inside, 0, np.array(shape[::-1]) - 1).T
    layers = [*hints.probabilities, 255 - cv2.resize(grey(plan.picture), shape[::-1], interpolation=cv2.INTER_AREA)]
    counts, sums = sums_by_label(owners, len(polygons) + 1, layers)
    means = (sums[:, 1:] + [layer[rows, columns] for layer in layers]) / (counts[1:] + 1) / 255
    values = [*np.round(means, 4), shapely.area(polygons) / hints.pixels_per_metre**2]
    return dict(zip(fields.HINT_FIELDS, values, strict=True))
