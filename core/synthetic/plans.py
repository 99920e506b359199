"""Generate a plan: its picture and its exact labels."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely import Geometry, Polygon

from ..arrays import Geometries, Image, Names
from . import annotation, drawing, layout
from .building import build
from .canvas import Canvas
from .chance import Chance
from .furnishing import furnish
from .overlays import draw_overlays
from .style import WHITE, Style, random_style
from .surroundings import draw_surroundings
from .wear import worn

TRADES = ("office", "school", "hospital")
ROOM_CLASSES = {"porch": "porch", "lift": "lift"}


@dataclass(frozen=True)
class LabelledRoom:
    shape: Polygon
    use: str
    name: str | None
    number: str | None


@dataclass(frozen=True)
class GeneratedPlan:
    """Shapes are in pixels, with x = column and y = -row."""

    picture: Image
    pixels_per_metre: float
    painted: list[tuple[Geometry, str]]  # classed shapes, each on top of the ones before it
    rooms: list[LabelledRoom]
    footprint: Geometry

    def shapes(self, *classes: str) -> list[tuple[Geometry, str]]:
        return [(shape, name) for shape, name in self.painted if name in classes]

    def truth(self) -> tuple[Geometries, Names]:
        """Classed polygons that cover the sheet once."""
        shapes, owners = shapely.get_parts([shape for shape, _ in self.painted], return_index=True)
        shapes = shapely.intersection(shapes, shapes[0])
        below, above = shapely.STRtree(shapes).query(shapes)
        hidden = [shapely.union_all(shapes[above[(below == index) & (above > index)]]) for index in range(len(shapes))]
        parts, sources = shapely.get_parts(shapely.difference(shapes, hidden), return_index=True)
        solid = shapely.area(parts) > 1e-6
        return parts[solid], np.array([name for _, name in self.painted], object)[owners[sources[solid]]]


def generate(
    seed: int,
    *,
    trade: str | None = None,
    size: tuple[float, float] | None = None,
    pixels_per_metre: float | None = None,
    style: Style | None = None,
    degrees: float | None = None,
    wear: bool = True,
) -> GeneratedPlan:
    """`trade` is "home" or one of `TRADES`, and `size` is in metres. Whatever is left out is drawn from the seed."""
    chance = Chance(seed)
    trade = trade or ("home" if chance.happens(0.62) else chance.choice(TRADES))
    if trade == "home":
        cells = layout.flat(chance, *size or (chance.uniform(7, 16), chance.uniform(6, 12)))
    else:
        cells = layout.large_floor(chance, *size or (chance.uniform(18, 34), chance.uniform(11, 23)), trade)
    building = build(chance, cells)
    # The building comes first, so that one seed draws the same one in any style.
    style = style or random_style(chance)
    fittings = furnish(chance, building, style.furniture)
    scale = pixels_per_metre or chance.uniform(
        *(50, 100) if trade == "home" else chance.choice([(20, 35), (35, 65), (35, 65)])
    )
    if degrees is None:
        degrees = chance.weighted({0.0: 7, chance.gauss(0, 1.2): 2, chance.uniform(-45, 45): 0.5}) * wear

    left, bottom, right, top = shapely.total_bounds([building.footprint, *(cell.shape for cell in cells)])
    margin = chance.uniform(1.8, 2.6) if style.dimensions or style.title_block else chance.uniform(0.2, 2)
    margin += chance.uniform(1, 5) * chance.happens(0.15 * wear)
    sheet = shapely.box(left - margin, bottom - margin - 1.4 * style.title_block, right + margin, top + margin)
    canvas = Canvas(sheet, scale, degrees, style.paper)
    draw_surroundings(canvas, chance, building, sheet, style)
    if style.floors_on_top:
        drawing.draw_structure(canvas, chance, building, style)
    drawing.draw_floors(canvas, chance, building, style)
    drawing.draw_fittings(canvas, fittings, style)
    if not style.floors_on_top:
        drawing.draw_structure(canvas, chance, building, style)
    elif style.swings_on_top:
        drawing.draw_openings(canvas, building, style)
    captions = annotation.letter_rooms(canvas, chance, building.rooms, style)
    if style.dimensions:
        annotation.draw_dimensions(canvas, chance, building, style)
    if style.title_block:
        annotation.draw_title_block(canvas, chance, sheet, style)
    draw_overlays(canvas, chance, building, style)

    def in_pixels(shape: Geometry) -> Geometry:
        return shapely.make_valid(
            shapely.transform(shape, lambda points: canvas.pixels(points) * (1, -1)), method="structure"
        )

    swings = [Polygon(arc) for door in building.openings for arc in door.arcs(style.door_degrees)]
    swings *= style.swings_on_top or not style.floors_on_top
    painted = [(room.shape, ROOM_CLASSES.get(room.use, "room")) for room in building.rooms]
    painted += [(fitting.shape, fitting.label) for fitting in fittings] + [(swing, "swing") for swing in swings]
    painted += [(building.railings, "railing"), (building.walls, "wall")]
    painted += [(opening.shape, opening.kind) for opening in building.openings]
    rows, columns = canvas.picture.shape[:2]
    return GeneratedPlan(
        worn(canvas.picture, chance, scale, style.floors == "plain" and style.paper == WHITE)
        if wear
        else canvas.picture,
        scale,
        [(shapely.box(0, -rows, columns, 0), "outside")]
        + [(in_pixels(s), name) for s, name in painted if not s.is_empty],
        [
            LabelledRoom(in_pixels(room.shape), room.use, caption.name, caption.number)
            for room, caption in zip(building.rooms, captions, strict=True)
        ],
        in_pixels(building.footprint),
    )
