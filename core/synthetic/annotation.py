"""Lettering, dimensions and a title block."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from shapely import Geometry

from .building import Building, Room
from .canvas import Canvas
from .chance import Chance
from .style import Style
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
    "washroom": ("Toilets", "Sanitaires", "WC Damen", "Aseos", "WC-tilat"),
    "library": ("Library", "Bibliotheque", "Bibliothek", "Biblioteca", "Kirjasto"),
    "lecture": ("Lecture hall", "Amphi", "Horsaal", "Auditorio", "Luentosali"),
    "workshop": ("Workshop", "Atelier", "Werkstatt", "Taller", "Paja"),
    "atrium": ("Open to below", "Vide", "Luftraum", "Vacio", "Aukko"),
    "garage": ("Garage", "Garage", "Garage", "Garaje", "Autotalli"),
    "porch": ("Balcony", "Terrasse", "Balkon", "Terraza", "Parveke"),
}


@dataclass(frozen=True)
class Caption:
    name: str | None = None
    number: str | None = None


def letter_rooms(canvas: Canvas, chance: Chance, rooms: list[Room], style: Style) -> list[Caption]:
    capitals, boxed, captions = chance.happens(0.6), chance.happens(0.1), []
    # Plain sheets number from 101; cluttered ones have the prefixes and points of real room lists.
    pattern = chance.choice(["{}", "{}", "2{}", "A{}", "B.{}", "C-{}", "{}A"]) if style.clutter else "{}"
    upright = style.overflowing and chance.happens(0.25)
    for index, room in enumerate(rooms):
        if style.lettering == "none" or room.use not in NAMES:
            captions.append(Caption())
            continue
        name = NAMES[room.use][LANGUAGES.index(style.language)]
        caption = Caption(
            None if style.lettering == "numbers" and room.use != "atrium" else name.upper() if capitals else name,
            pattern.format(101 + index) if style.lettering in ("numbers", "all") and room.use != "atrium" else None,
        )
        area = (
            f"{room.shape.area:.1f} m2"
            if style.lettering in ("names and areas", "all") and room.use != "atrium"
            else None
        )
        lines = [text for text in (caption.number, caption.name, area) if text]
        middle, edge = shapely.get_coordinates(shapely.maximum_inscribed_circle(room.shape, 0.1))
        clear = np.hypot(*(edge - middle))
        if room.shape.boundary.distance(room.shape.centroid) > 0.9 * clear and room.shape.contains(room.shape.centroid):
            middle = np.array(room.shape.centroid.coords[0])
        longest = max(map(len, lines))
        height = min(
            style.text_height,
            max(
                2.3 * clear / longest,
                0.12,
                min(0.8, max(0.2, 1.1 * clear / len(lines))) * (style.floors_on_top or style.overflowing),
            ),
        )
        half = np.array([0.5 * longest + 0.3, 0.9 * len(lines)]) * height
        corner = np.array(room.shape.bounds)[[0, 3]] + (half + 0.1) * (1, -1)
        if style.captions_in_corners and shapely.contains_xy(room.shape, *corner):
            middle = corner
        turned = upright and clear < half[0]
        if boxed and not turned:
            if style.overflowing:  # the tag hides what it lies on
                canvas.fill_outline(box(*(middle - half), *(middle + half)), style.paper)
            canvas.stroke([box(*(middle - half), *(middle + half))], style.ink, style.pen)
        for row, text in enumerate(lines):
            rise = 1.6 * height * ((len(lines) - 1) / 2 - row)
            at = middle + ((-rise, 0) if turned else (0, rise))
            canvas.write(text, at, height * (0.8 if text == area else 1), style.ink, style.font, 90 * turned)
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
