"""From a plan to its regions."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..geometry.arrays import Geometries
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
from .columns import cell_columns, mean_hints
from .cuts import cut, not_among, pasted
from .hinted import hinted_regions
from .room_cells import RoomCells
from .sheet import Sheet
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
        polygons, cells = _along_hints(Sheet(plan.picture, hints), settings)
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
        inside = shapely.point_on_surface(polygons)
        columns |= mean_hints(polygons, inside, plan, hints) | cell_columns(inside, cells)
    # Rounding can make a hair-thin neck cross itself.
    return Layer(polygonal(moved(polygons, plan.transform)), columns, plan.crs)


def _along_hints(sheet: Sheet, settings: Settings) -> tuple[Geometries, RoomCells]:
    scale = sheet.hints.pixels_per_metre
    thickness, area = settings.line_thickness, settings.min_area
    polygons, cells = hinted_regions(sheet, thickness and thickness / scale, area and area / scale**2)
    # Dividing by the same numbers puts the sheet's corners back exactly.
    size = np.array(sheet.picture.shape[1::-1])
    polygons, outlines = (
        shapely.transform(part, lambda points: points / sheet.size * size) for part in (polygons, cells.polygons)
    )
    # Where three lines cross they may leave a face so small that this rounding makes a point of it.
    polygons = polygonal(polygons)
    return shapely.coverage_simplify(polygons[shapely.area(polygons) > 0], IN_LINE), cells._replace(polygons=outlines)


def _along_ink(plan: Plan, settings: Settings) -> Geometries:
    ink = binarize(plan.picture)
    thickness = round(settings.line_thickness or line_thickness(ink))
    min_area = settings.min_area or max(paper.MIN_AREA, (2 * thickness) ** 2)
    faces = faces_of(trace_borders(ink_cells(without_text(ink), thickness, min_area)[0]))
    if shapely.area(faces).min() >= min_area:
        return faces
    return dissolved(faces, merged(faces, np.arange(len(faces)), np.zeros(len(faces), int), min_area))
