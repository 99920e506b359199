"""Everything on a sheet that is not the building: lettering, dimensions, a title block and overlaid lines."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from shapely import Geometry

from .building import Building, Room
from .canvas import Canvas, outlines
from .chance import Chance
from .style import Style, hue, shade
from .symbols import box, line, oval

LANGUAGES = ("en", "fr", "de", "es", "fi")
NAMES = {
    "bedroom": ("Bedroom", "Chambre", "Schlafen", "Dormitorio", "MH"),
    "living": ("Living room", "Salon", "Wohnen", "Sala", "OH"),
    "kitchen": ("Kitchen", "Cuisine", "Kochen", "Cocina", "K"),
    "bathroom": ("Bath", "Bains", "Bad", "Ducha", "KPH"),
    "toilet": ("WC", "WC", "WC", "Aseo", "WC"),
    "storage": ("Store", "Cellier", "Lager", "Trastero", "VAR"),
    "hall": ("Hall", "Hall", "Diele", "Entrada", "ET"),
    "corridor": ("Corridor", "Couloir", "Flur", "Pasillo", "Aula"),
    "office": ("Office", "Bureau", "Arbeiten", "Oficina", "Toimisto"),
    "meeting": ("Meeting", "Salle", "Besprechung", "Reuniones", "Neuvottelu"),
    "open plan": ("Open office", "Bureaux", "Arbeiten", "Oficinas", "Toimisto"),
    "classroom": ("Classroom", "Classe", "Klasse", "Aula", "Luokka"),
    "ward": ("Ward", "Chambre", "Patient", "Consulta", "Potilashuone"),
    "garage": ("Garage", "Garage", "Garage", "Garaje", "Autotalli"),
    "porch": ("Balcony", "Terrasse", "Balkon", "Terraza", "Parveke"),
}


@dataclass(frozen=True)
class Caption:
    name: str | None = None
    number: str | None = None


def letter_rooms(canvas: Canvas, chance: Chance, rooms: list[Room], style: Style) -> list[Caption]:
    capitals, boxed, captions = chance.happens(0.6), chance.happens(0.1), []
    for index, room in enumerate(rooms):
        if style.lettering == "none" or room.use not in NAMES:
            captions.append(Caption())
            continue
        name = NAMES[room.use][LANGUAGES.index(style.language)]
        caption = Caption(
            None if style.lettering == "numbers" else name.upper() if capitals else name,
            str(101 + index) if style.lettering in ("numbers", "all") else None,
        )
        area = f"{room.shape.area:.1f} m2" if style.lettering in ("names and areas", "all") else None
        lines = [text for text in (caption.number, caption.name, area) if text]
        middle, edge = shapely.get_coordinates(shapely.maximum_inscribed_circle(room.shape, 0.1))
        clear = np.hypot(*(edge - middle))
        if room.shape.boundary.distance(room.shape.centroid) > 0.9 * clear and room.shape.contains(room.shape.centroid):
            middle = np.array(room.shape.centroid.coords[0])
        longest = max(map(len, lines))
        height = min(style.text_height, max(2.3 * clear / longest, 0.12, 0.8 * style.floors_on_top))
        for row, text in enumerate(lines):
            rise = 1.6 * height * ((len(lines) - 1) / 2 - row)
            canvas.write(
                text, middle + np.array([0, rise]), height * (0.8 if text == area else 1), style.ink, style.font
            )
        if boxed:
            half = np.array([0.5 * longest + 0.3, 0.9 * len(lines)]) * height
            canvas.stroke([box(*(middle - half), *(middle + half))], style.ink, style.pen)
        captions.append(caption)
    return captions


def draw_dimensions(canvas: Canvas, chance: Chance, building: Building, style: Style) -> None:
    corners, bounds = shapely.get_coordinates(building.walls), np.reshape(building.footprint.bounds, (2, 2))
    for axis in (0, 1):
        low, high = bounds[:, 1 - axis]
        rows = [high + 0.7, high + 1.15, low - 0.7, low - 1.15][: chance.randint(1, 4)]
        rows += [chance.uniform(low, high) for _ in range(4) if chance.happens(style.clutter)]
        for offset in rows:
            stops = [bounds[0, axis]]
            for stop in np.unique(corners[:, axis]):
                if stops[-1] + 0.9 < stop < bounds[1, axis] - 0.9 and chance.happens(0.4):
                    stops.append(stop)
            stops.append(bounds[1, axis])
            order = slice(None, None, 1 - 2 * axis)
            marks = [line((stops[0] - 0.2, offset), (stops[-1] + 0.2, offset))]
            marks += [line((x - 0.07, offset - 0.07), (x + 0.07, offset + 0.07)) for x in stops]
            marks += [line((x, offset - 0.25), (x, offset + 0.25)) for x in stops]
            canvas.stroke([mark[:, order] for mark in marks], style.faint_ink, style.pen * 0.7)
            for start, end in pairwise(stops):
                at = np.array([(start + end) / 2, offset + 0.16])[order]
                canvas.write(f"{end - start:.2f}", at, min(style.text_height, 0.17), style.ink, style.font, 90 * axis)


def draw_title_block(canvas: Canvas, chance: Chance, sheet: Geometry, style: Style) -> None:
    left, bottom, right, top = sheet.buffer(-0.2, join_style="mitre").bounds
    start = max(left, right - chance.uniform(5, 9))
    if chance.happens(0.7):
        canvas.stroke([box(left, bottom, right, top)], style.ink, style.pen * chance.choice([1, 2, 4]))
    middle = (start + right) / 2
    texts = [
        "GROUND FLOOR",
        f"Drawing A-{chance.randint(100, 999)}",
        "Not for construction",
        f"Rev. {chance.choice('ABCD')}",
    ]
    for index, text in enumerate(texts):
        x, y = (start, middle)[index % 2], bottom + 0.6 * (1 - index // 2)
        canvas.stroke([box(x, y, x + middle - start, y + 0.6)], style.ink, style.pen * 1.5)
        canvas.write(
            text, np.array([x + (middle - start) / 2, y + 0.3]), 0.28 if index == 0 else 0.16, style.ink, style.font
        )
    needle = line((0, 0.45), (0.16, -0.35), (0, -0.15), (-0.16, -0.35)) + np.array([left + 0.8, bottom + 0.8])
    canvas.fill_outline(needle, style.ink)
    canvas.stroke([oval(left + 0.8, bottom + 0.8, 0.5)], style.ink, style.pen)


def draw_surroundings(canvas: Canvas, chance: Chance, building: Building, sheet: Geometry, style: Style) -> None:
    """Paving, trees and site lines, none of which is a room or a wall."""
    left, bottom, right, top = sheet.bounds

    def somewhere() -> tuple[float, float]:
        return chance.uniform(left, right), chance.uniform(bottom, top)

    built = shapely.union_all([building.footprint, *(room.shape for room in building.rooms if room.use == "porch")])
    if chance.happens(style.clutter):
        patch = shapely.Point(somewhere()).buffer(chance.uniform(2, 6), cap_style="square") & sheet - built
        if chance.happens(0.4):
            canvas.fill(patch, hue(chance, (0.5, 0.9), (0, 0.5)))
        for degrees in chance.choice([[], [45], [0, 90], [45, 135]]):
            canvas.rule(patch, style.faint_ink, style.pen * 0.7, chance.choice([0.15, 0.5]), degrees)
    if chance.happens(style.clutter):
        eaves = building.footprint.buffer(chance.uniform(0.3, 1.2), join_style="mitre")
        canvas.stroke(outlines(eaves), style.faint_ink, style.pen * chance.choice([0.7, 1, 3]), chance.choice([0, 0.3]))
    for _ in range(12 * chance.happens(style.clutter)):
        if built.distance(shapely.Point(at := somewhere())) > 1:
            crown = oval(*at, chance.uniform(0.4, 0.9)) + chance.arrays().normal(0, 0.06, (21, 2))
            canvas.fill_outline(crown, hue(chance, (0.3, 1), (0, 0.5)))
            canvas.stroke([crown, *(line(at, point) for point in crown[::3])], style.faint_ink, style.pen)
    for _ in range(3 * chance.happens(0.5 * style.clutter)):
        x, y = somewhere()
        width, rows = chance.uniform(1, 4), chance.randint(1, 5)
        if built.distance(shapely.box(x, y, x + width, y + 0.45 * rows)) > 0.3:
            _draw_note(canvas, chance, box(x, y, x + width, y + 0.45 * rows), rows, style)
    if chance.happens(0.25 * style.clutter):  # the scanner's lid, or the shadow of a fold
        band = chance.choice(
            [box(left, bottom, right, bottom + 0.15), box(left, bottom, left + chance.uniform(0.05, 0.2), top)]
        )
        canvas.fill_outline(band, shade(chance.uniform(0, 120)))
    if chance.happens(0.3):
        words = chance.choice(["FIRST FLOOR PLAN", "Plan du niveau 1", "ERDGESCHOSS", "POHJAPIIRROS", "Planta baja"])
        heading = np.array([chance.uniform(left + 2, right - 2), top - 0.45])
        canvas.write(words, heading, chance.uniform(0.25, 0.55), style.ink, style.font)


def _draw_note(canvas: Canvas, chance: Chance, frame: np.ndarray, rows: int, style: Style) -> None:
    """A logo, a legend or a table."""
    (left, bottom), (right, top), logo = frame[0], frame[2], chance.happens(0.4)
    if logo:
        canvas.fill_outline(frame, hue(chance, (0.05, 0.55)))
    for low in np.linspace(bottom, top, rows + 1)[:-1]:
        canvas.stroke([box(left, low, right, low + 0.45)] * (not logo), style.ink, style.pen)
        text, at = chance.choice(chance.choice([*NAMES.values()])), np.array([(left + right) / 2, low + 0.22])
        canvas.write(text, at, 0.2, shade(255) if logo else style.ink, style.font)


def draw_overlays(canvas: Canvas, chance: Chance, building: Building, style: Style) -> None:
    """Grid axes, roof lines, escape routes, tags and pen marks, which cross rooms without dividing them."""
    left, bottom, right, top = building.footprint.bounds
    if chance.happens(style.clutter):
        step, dash = chance.uniform(3, 7), chance.choice([0, 0.4])
        axes = [line((x, bottom - 1), (x, top + 1.2)) for x in np.arange(left + 0.15, right, step)]
        axes += [line((right + 1, y), (left - 1.2, y)) for y in np.arange(bottom + 0.15, top, step)]
        canvas.stroke(axes, style.faint_ink, style.pen * 0.7, dash)
        canvas.stroke([oval(axis[1, 0], axis[1, 1], 0.25) for axis in axes], style.ink, style.pen)
    if chance.happens(style.clutter):
        ridge, hip = (bottom + top) / 2, min(top - bottom, right - left) / 2
        roof = [line((x, bottom), (x + way * hip, ridge), (x, top)) for x, way in ((left, 1), (right, -1))]
        canvas.stroke(
            [*roof, line((left, ridge), (right, ridge))], style.faint_ink, style.pen * 0.7, chance.choice([0, 0.2])
        )
    marks, colour = chance.happens(style.clutter), chance.choice([hue(chance, (0.3, 0.5), (0.7, 1)), shade(30)])
    for room in building.rooms:
        at = np.array(room.shape.point_on_surface().coords[0]) + chance.arrays().normal(0, 0.4, 2)
        if marks and chance.happens(0.35):
            arrow = line((-0.5, 0.05), (0.1, 0.05), (0.1, 0.16), (0.45, 0), (0.1, -0.16), (0.1, -0.05), (-0.5, -0.05))
            sign = chance.choice([arrow, arrow[:, ::-1], oval(0, 0, chance.uniform(0.15, 0.4)), box(0, 0, 0.4, 0.3)])
            canvas.fill_outline(at + sign, colour)
            canvas.write(chance.choice("123EF"), at, 0.2, shade(255), style.font)
        if chance.happens(style.clutter / 6):
            canvas.stroke([at + np.cumsum(chance.arrays().normal(0, 0.15, (10, 2)), axis=0)], colour, 0.025)
    for index, opening in enumerate(building.openings * chance.happens(style.clutter)):
        at = opening.at([(opening.width / 2, -opening.thickness / 2 - 0.25)])[0]
        canvas.write(f"{opening.kind[0].upper()}{index + 1}", at, 0.13, style.ink, style.font)
