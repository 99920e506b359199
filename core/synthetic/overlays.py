"""Lines and signs that cross rooms without dividing them."""

import numpy as np
import shapely

from .building import Building
from .canvas import Canvas, outlines
from .chance import Chance
from .style import Style, hue, shade
from .symbols import box, line, oval


def draw_overlays(canvas: Canvas, chance: Chance, building: Building, style: Style) -> None:
    """Grid axes, roof and ceiling lines, escape routes, signs, tags and pen marks."""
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
    if chance.happens(0.35 * style.clutter):
        _draw_routes(canvas, chance, building)
    for room in building.rooms:
        if room.shape.area > 15 and chance.happens(style.clutter / 4):
            ceiling = room.shape.buffer(-chance.uniform(0.5, 1.5), join_style="mitre")
            canvas.stroke(outlines(ceiling), style.ink, style.pen, chance.uniform(0.1, 0.3))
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


def _draw_routes(canvas: Canvas, chance: Chance, building: Building) -> None:
    """From the middle of each room out through its doors."""
    colour, width, dash = hue(chance, (0.25, 0.5), (0.7, 1)), chance.uniform(0.03, 0.1), chance.choice([0, 0, 0.2])
    rooms = shapely.STRtree([room.shape for room in building.rooms])
    for door in (opening for opening in building.openings if opening.kind == "door"):
        ends = door.at([(door.width / 2, -0.7), (door.width / 2, 0.7)])
        middle = shapely.get_coordinates(rooms.geometries[rooms.nearest(shapely.Point(ends[1]))].point_on_surface())[0]
        canvas.stroke([np.array([*ends, (middle[0], ends[1, 1]), middle])], colour, width, dash)
