"""Generate a plan: its picture and its exact labels."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely import Geometry, Polygon

from ..geometry.arrays import Geometries, Image, Names
from ..sources.tone import resized
from . import annotation, directory, drawing, layout
from .annotation import Caption
from .building import Building, Construction, build
from .canvas import Canvas
from .chance import Chance
from .furnishing import Fitting, furnish
from .genres import GENRES, HOME_GENRES, conventions_of
from .insets import draw_insets
from .overlays import draw_overlays
from .style import WHITE, Style
from .surroundings import draw_surroundings
from .surveyed import Survey, rebuilt
from .wear import as_occupancy_grid, worn

TRADES = {"home": 7, "office": 4, "school": 2.5, "hospital": 4, "hall": 1.3}  # and how often each is drawn
ROOM_CLASSES = {"porch": "porch", "lift": "lift", **dict.fromkeys(layout.VOIDS, "void")}
SMOOTHED_BELOW = 30  # px/m; coarser pictures are mostly drawn larger and shrunk, as exports are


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
    lettering: Geometries  # a box around each line of text
    genre: str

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
    genre: str | None = None,
    size: tuple[float, float] | None = None,
    pixels_per_metre: float | None = None,
    style: Style | None = None,
    degrees: float | None = None,
    wear: bool = True,
    survey: Survey | None = None,
) -> GeneratedPlan:
    """`trade` is one of `TRADES`, `genre` one of `GENRES`, and `size` is in metres. The seed decides the rest.

    With a `survey`, that layout is drawn instead of an invented one. A seed gives one building in any `style`.
    """
    chance, sheet_chance = Chance(seed), Chance(f"sheet {seed}")
    trade = trade or chance.weighted(TRADES)
    genre = genre or ("drawing" if style else sheet_chance.weighted(HOME_GENRES if trade == "home" else GENRES))
    conventions = conventions_of(genre, sheet_chance, trade == "home")
    scale = pixels_per_metre or conventions.pixels_per_metre
    construction, style = Construction() if style else conventions.construction, style or conventions.style
    building = _building(chance, trade, genre, size or _size(chance, trade, scale), construction, survey)
    fittings = furnish(chance, building, style.furniture) if genre != "directory" else []
    if degrees is None:
        degrees = chance.weighted({0.0: 7, chance.gauss(0, 1.2): 2, chance.uniform(-45, 45): 0.5}) * wear

    sheet, strip = _sheet(chance, building, style, wear)
    fineness = 2 if scale < SMOOTHED_BELOW and genre != "occupancy grid" and chance.happens(0.75) else 1
    canvas = Canvas(sheet, scale * fineness, degrees, style.backdrop or style.paper)
    canvas.bold, canvas.letter_width = style.bold, style.letter_width
    if genre != "occupancy grid":
        draw_surroundings(canvas, chance, building, sheet, style)
        if strip:
            draw_insets(canvas, chance, building, strip, style)
    if genre == "directory":
        captions = directory.draw_directory(canvas, chance, building, style)
    else:
        captions = _draw(canvas, chance, building, fittings, sheet, style)
    picture = resized(canvas.picture, 1 / fineness)
    if genre == "occupancy grid":
        picture = as_occupancy_grid(picture, chance)
    elif wear:
        picture = worn(picture, chance, scale, style.floors == "plain" and style.paper == WHITE and not style.backdrop)
    rows, columns = picture.shape[:2]
    shrunk = np.divide(picture.shape[1::-1], canvas.picture.shape[1::-1]) * (1, -1)

    def in_pixels(shape: Geometry) -> Geometry:
        placed = shapely.transform(shape, lambda points: canvas.pixels(points) * shrunk)
        return shapely.make_valid(placed, method="structure")

    return GeneratedPlan(
        picture,
        scale,
        [(shapely.box(0, -rows, columns, 0), "outside")]
        + [(in_pixels(shape), name) for shape, name in _painted(building, fittings, style) if not shape.is_empty],
        [
            LabelledRoom(in_pixels(room.shape), room.use, caption.name, caption.number)
            for room, caption in zip(building.rooms, captions, strict=True)
        ],
        in_pixels(building.footprint),
        shapely.polygons(np.reshape(canvas.lettering, (-1, 4, 2)) * shrunk),
        genre,
    )


def _size(chance: Chance, trade: str, pixels_per_metre: float) -> tuple[float, float]:
    """A coarse picture shows a whole floor."""
    if trade == "home":
        return chance.uniform(7, 16), chance.uniform(6, 12)
    extent = float(np.clip(20 / pixels_per_metre, 1, 1.7 if pixels_per_metre > 6 else 4))
    return extent * chance.uniform(16, 36), extent * chance.uniform(10, 26)


def _building(
    chance: Chance, trade: str, genre: str, size: tuple[float, float], construction: Construction, survey: Survey | None
) -> Building:
    if survey and genre != "directory":
        return rebuilt(chance, survey.part(chance, 1.3 * size[0], 1.3 * size[1]), construction, trade == "home")
    if trade == "home":
        cells = layout.flat(chance, *size)
    elif genre == "directory" and (trade == "hall" or size[0] * size[1] > 1500):
        cells = directory.mall(chance, *size)
    elif trade == "hall":
        cells = layout.hall(chance, *size)
    else:
        cells = layout.large_floor(chance, *size, trade)
    return directory.unbuilt(chance, cells) if genre == "directory" else build(chance, cells, construction)


def _sheet(chance: Chance, building: Building, style: Style, wear: bool) -> tuple[Polygon, Polygon | None]:
    """The paper, and on some sheets a strip of it that is free for insets."""
    left, bottom, right, top = shapely.total_bounds([building.footprint, *(room.shape for room in building.rooms)])
    margin = chance.uniform(1.8, 2.6) if style.dimensions or style.title_block else chance.uniform(0.2, 2)
    margin += chance.uniform(1, 5) * chance.happens(0.15 * wear)
    sheet = shapely.box(left - margin, bottom - margin - 1.4 * style.title_block, right + margin, top + margin)
    if not chance.happens(0.35 * wear):
        return sheet, None
    deep = chance.uniform(4, 9)
    beside = shapely.box(right + margin + 0.3, bottom, right + margin + deep, top)
    strip = beside if chance.happens(0.6) else shapely.box(left, top + margin + 0.3, right, top + margin + deep)
    return (sheet | strip.buffer(0.6)).envelope, strip


def _draw(
    canvas: Canvas, chance: Chance, building: Building, fittings: list[Fitting], sheet: Polygon, style: Style
) -> list[Caption]:
    if style.floors_on_top:
        drawing.draw_structure(canvas, chance, building, style)
    drawing.draw_floors(canvas, chance, building, style)
    if not style.furniture_on_top:
        drawing.draw_fittings(canvas, chance, fittings, style)
    if not style.floors_on_top:
        drawing.draw_structure(canvas, chance, building, style)
    elif style.swings_on_top:
        drawing.draw_openings(canvas, building, style)
    if style.furniture_on_top:
        drawing.draw_fittings(canvas, chance, fittings, style)
    captions = annotation.letter_rooms(canvas, chance, building.rooms, style)
    if style.dimensions:
        annotation.draw_dimensions(canvas, chance, building, style)
    if style.title_block:
        annotation.draw_title_block(canvas, chance, sheet, style)
    draw_overlays(canvas, chance, building, style)
    return captions


def _painted(building: Building, fittings: list[Fitting], style: Style) -> list[tuple[Geometry, str]]:
    swings = [Polygon(arc) for door in building.openings for arc in door.arcs(style.door_degrees)]
    swings *= style.swings_on_top or not style.floors_on_top
    painted = [(border.buffer(0.11, cap_style="flat"), "room") for border in building.open_borders]
    painted += [(room.shape, ROOM_CLASSES.get(room.use, "room")) for room in building.rooms]
    painted += [(fitting.shape, fitting.label) for fitting in fittings] + [(swing, "swing") for swing in swings]
    painted += [(building.railings, "railing"), (building.walls, "wall")]
    return painted + [(opening.shape, opening.kind) for opening in building.openings]
