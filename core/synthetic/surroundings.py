"""What lies around the building on a sheet."""

import numpy as np
import shapely
from shapely import Geometry

from .annotation import NAMES
from .building import Building
from .canvas import Canvas, outlines
from .chance import Chance
from .style import Style, hue, shade
from .symbols import box, line, oval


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
    if chance.happens(0.4 * style.clutter):  # a boundary line, heavier than any wall's
        plot = built.convex_hull.buffer(chance.uniform(0.15, 1), join_style="mitre")
        canvas.stroke(outlines(plot), style.ink, chance.uniform(0.05, 0.12), chance.uniform(0.3, 1))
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
    for _ in range(5 * chance.happens(0.4)):
        (x, y), height = somewhere(), chance.uniform(0.3, 1.5)
        if built.distance(shapely.box(x - 4 * height, y - height, x + 4 * height, y + height)) > 0:
            words = chance.choice(["Block B", "Floor 2", "NORD 08", "Level -1", "ANNEXE"])
            for shift in np.linspace(0, height * chance.choice([0, 0.1]), 3):  # struck again, it is bold
                canvas.write(words, np.array([x + shift, y + shift / 2]), height, style.ink, style.font)
    if chance.happens(0.7 if style.floors_on_top else 0.1):
        _draw_legend(canvas, chance, built, np.array(somewhere()), style)
    if chance.happens(0.3):
        words = chance.choice(["FIRST FLOOR PLAN", "Plan du niveau 1", "ERDGESCHOSS", "POHJAPIIRROS", "Planta baja"])
        heading = np.array([chance.uniform(left + 2, right - 2), top - 0.45])
        canvas.write(words, heading, chance.uniform(0.25, 0.55), style.ink, style.font)


def _draw_legend(canvas: Canvas, chance: Chance, built: Geometry, corner: np.ndarray, style: Style) -> None:
    size = chance.uniform(0.3, 1.0)
    for row in range(chance.randint(3, 9)):
        swatch = box(0, 0, 1.8 * size, size) + corner + (0, 1.3 * size * row)
        if built.distance(shapely.Polygon(swatch)) > 6 * size:
            canvas.fill_outline(swatch, hue(chance, (0.2, 0.9)))
            canvas.stroke([swatch], style.ink, style.pen)
            name = chance.choice(chance.choice([*NAMES.values()]))
            canvas.write(name, swatch[1] + (3 * size, size / 2), 0.6 * size, style.ink, style.font)


def _draw_note(canvas: Canvas, chance: Chance, frame: np.ndarray, rows: int, style: Style) -> None:
    """A logo or a table."""
    (left, bottom), (right, top), logo = frame[0], frame[2], chance.happens(0.4)
    if logo:
        canvas.fill_outline(frame, hue(chance, (0.05, 0.55)))
    for low in np.linspace(bottom, top, rows + 1)[:-1]:
        canvas.stroke([box(left, low, right, low + 0.45)] * (not logo), style.ink, style.pen)
        text, at = chance.choice(chance.choice([*NAMES.values()])), np.array([(left + right) / 2, low + 0.22])
        canvas.write(text, at, 0.2, shade(255) if logo else style.ink, style.font)
