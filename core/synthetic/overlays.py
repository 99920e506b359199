"""Lines and signs that cross rooms without dividing them."""

import numpy as np
import shapely

from .building import Building
from .canvas import Canvas, outlines
from .chance import Chance
from .style import Style, hue, shade
from .symbols import box, line, oval

GREEN, RED = (0, 145, 65), (220, 25, 25)
REMARKS = ("EXISTING WALL", "+21.35", "FIRE RATED 60", "see detail 4", "CH 2700", "New partition", "EI 30")


def draw_overlays(canvas: Canvas, chance: Chance, building: Building, style: Style) -> None:
    """Grid axes, roof and ceiling lines, escape routes, signs, tags and pen marks."""
    left, bottom, right, top = building.footprint.bounds
    if chance.happens(1.5 * style.clutter):
        _draw_grid(canvas, chance, building, style)
    for _ in range(2 * chance.happens(0.6 * style.clutter)):
        _draw_section_line(canvas, chance, building, style)
    if chance.happens(0.7 * style.clutter):
        _draw_tags(canvas, chance, building, style)
    if chance.happens(0.25 * style.clutter):
        _draw_services(canvas, chance, building, style)
    if chance.happens(style.clutter) and right - left < 20:
        ridge, hip = (bottom + top) / 2, min(top - bottom, right - left) / 2
        roof = [line((x, bottom), (x + way * hip, ridge), (x, top)) for x, way in ((left, 1), (right, -1))]
        canvas.stroke(
            [*roof, line((left, ridge), (right, ridge))], style.faint_ink, style.pen * 0.7, chance.choice([0, 0.2])
        )
    marks, colour = chance.happens(style.clutter), chance.choice([hue(chance, (0.3, 0.5), (0.7, 1)), shade(30)])
    if style.signs or chance.happens(0.2 * style.clutter):
        _draw_routes(canvas, chance, building, style.signs or 0.4)
    if style.signs:
        _draw_signs(canvas, chance, building, style)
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


def _draw_grid(canvas: Canvas, chance: Chance, building: Building, style: Style) -> None:
    """Axes through the columns and walls, which is where they look most like partitions."""
    bounds, overhang = np.reshape(building.footprint.bounds, (2, 2)), chance.uniform(1, 4)
    parts = shapely.get_parts(building.walls)
    columns = shapely.get_coordinates(shapely.centroid(parts[shapely.area(parts) < 0.35]))
    step, axes = chance.uniform(3, 7.5), []
    for axis in (0, 1):
        stops = np.arange(bounds[0, axis] + 0.15 - step * chance.happens(0.3), bounds[1, axis] + 0.2, step)
        if len(columns) > 3 and len(through := np.unique(columns[:, axis].round(1))) < 2 * len(stops):
            stops = np.r_[through, bounds[:, axis] + (0.15, -0.15)]
        ends = bounds[:, 1 - axis] + (-overhang, overhang)
        axes += [np.c_[[stop, stop], ends][:, :: 1 - 2 * axis] for stop in stops]
    dash = chance.choice([0, 0.4, -0.6, -1.2, -chance.uniform(1.5, 3)])
    ink, pen = chance.choice([(style.faint_ink, 0.7), (style.ink, 1)]) if dash else (style.faint_ink, 0.6)
    canvas.stroke(axes, ink, style.pen * pen, dash)
    if chance.happens(0.4):  # posts where the axes cross, outside the building
        crossings = shapely.get_coordinates(shapely.node(shapely.multilinestrings(axes)))
        posts, counts = np.unique(crossings, axis=0, return_counts=True)
        posts = posts[(counts > 2) & ~shapely.dwithin(building.footprint, shapely.points(posts), 0.5)]
        canvas.stroke([box(*post - 0.2, *post + 0.2) for post in posts], style.ink, style.pen * 1.5)
    radius = chance.uniform(0.25, 0.55)
    for number, (start, end) in enumerate(axes):
        bubble = end + radius * (end - start) / np.hypot(*(end - start))
        canvas.stroke([bubble + oval(0, 0, radius)], style.ink, style.pen)
        canvas.write(str(number + 1), bubble, 0.8 * radius, style.ink, style.font)


def _draw_section_line(canvas: Canvas, chance: Chance, building: Building, style: Style) -> None:
    axis, bounds = chance.randint(0, 1), np.reshape(building.footprint.bounds, (2, 2))
    at, jog = chance.uniform(*bounds[:, axis]), chance.choice([0, chance.uniform(-2, 2)])
    low, high = bounds[:, 1 - axis] + (-1.2, 1.2)
    turn = chance.uniform(low, high)
    path = line((at, low), (at, turn), (at + jog, turn), (at + jog, high))[:, :: 1 - 2 * axis]
    canvas.stroke([path], style.ink, style.pen * chance.choice([1, 2, 3]), -chance.uniform(0.5, 2))
    for end in path[[0, -1]]:
        canvas.fill_outline(end + line((0, -0.25), (0.5, 0), (0, 0.25))[:, :: 1 - 2 * axis], style.ink)


def _draw_tags(canvas: Canvas, chance: Chance, building: Building, style: Style) -> None:
    """Codes and notes that lie across walls, some on leaders."""
    edge, height = building.walls.boundary, style.text_height * chance.uniform(0.6, 1)
    frame = chance.choice(
        [
            None,
            oval(0, 0, 2 * height, 1.2 * height),
            oval(0, 0, 1.8 * height, None, 0.5),
            box(-2 * height, -height, 2 * height, height),
        ]
    )
    opaque = chance.happens(0.5)
    for _ in range(0 if edge.is_empty else min(round(edge.length / chance.uniform(6, 25)), 80)):
        foot = np.array(edge.interpolate(chance.random(), normalized=True).coords[0])
        at = foot + chance.arrays().normal(0, chance.choice([0.1, 0.8]), 2)
        canvas.stroke([np.array([foot, at])], style.ink, style.pen * 0.7)
        if frame is not None:
            if opaque:
                canvas.fill_outline(frame + at, style.paper)
            canvas.stroke([frame + at], style.ink, style.pen)
        note = frame is None and chance.happens(0.5)
        text = chance.choice(REMARKS) if note else f"{chance.choice('ADFPW')}{chance.randint(1, 40)}"
        canvas.write(text, at, height, style.ink, style.font, chance.choice([0, 0, 0, 90]) * note)


def _draw_services(canvas: Canvas, chance: Chance, building: Building, style: Style) -> None:
    """Pipes and cables, which run through walls as if they were not there."""
    left, bottom, right, top = building.footprint.bounds
    colour = hue(chance, (0.35, 0.6), (0.6, 1))
    for _ in range(chance.randint(2, 8)):
        steps = chance.arrays().normal(0, 4, (6, 1)) * np.resize([(1, 0), (0, 1)], (6, 2))
        path = np.cumsum(steps, axis=0) + (chance.uniform(left, right), chance.uniform(bottom, top))
        canvas.stroke([path], colour, style.pen * chance.uniform(1, 2), chance.choice([0, 0.3]))


def _draw_routes(canvas: Canvas, chance: Chance, building: Building, size: float) -> None:
    """From the middle of rooms out through their doors, and along the corridors."""
    colour = chance.choice([GREEN, GREEN, RED, hue(chance, (0.25, 0.5), (0.7, 1))])
    width, dash, share = size * chance.uniform(0.05, 0.2), size * chance.choice([0, 0, 0.4]), chance.uniform(0.3, 1.3)
    rooms = shapely.STRtree([room.shape for room in building.rooms])
    paths = []
    for door in (opening for opening in building.openings if opening.kind == "door" and chance.happens(share)):
        ends = door.at([(door.width / 2, -0.95), (door.width / 2, 0.7)])
        middle = shapely.get_coordinates(rooms.geometries[rooms.nearest(shapely.Point(ends[1]))].point_on_surface())[0]
        paths.append(np.array([*ends, (ends[1, 0], middle[1]), middle][: chance.randint(3, 4)]))
    for room in building.rooms:
        if room.use == "corridor":
            spine = room.shape.buffer(
                -0.97 * shapely.maximum_inscribed_circle(room.shape, 0.1).length * chance.uniform(0.5, 0.9),
                join_style="mitre",
            )
            paths += [ring[: len(ring) // 2 + 1] for ring in outlines(spine)]
    canvas.stroke(paths, colour, width, dash)
    for path in paths if chance.happens(0.6) else []:
        along = (path[0] - path[1]) / max(np.hypot(*(path[0] - path[1])), 1e-6)
        head = line((0.5, 0), (0, 0.2), (0, -0.2)) * size @ [along, along[::-1] * (-1, 1)]
        canvas.fill_outline(path[0] + head, colour)


def _draw_signs(canvas: Canvas, chance: Chance, building: Building, style: Style) -> None:
    """Square pictograms for exits, extinguishers and lifts, in the open and against the walls."""
    colours = chance.choice([[GREEN, RED], [GREEN, GREEN, RED, (20, 80, 170), (240, 200, 0)], [shade(20), GREEN]])
    density, noise = chance.uniform(0.3, 1.6), chance.arrays()
    for room in building.rooms:
        for _ in range(min(int(density * room.shape.length / 14 + chance.random()), 12)):
            edge = room.shape.buffer(-style.signs * chance.choice([0, 0.55, 0.7, 1.5])).boundary
            if edge.is_empty:
                continue
            at = np.array(edge.interpolate(chance.random(), normalized=True).coords[0])
            half, colour = style.signs * np.array([chance.choice([0.5, 0.5, 0.9]), 0.5]), chance.choice(colours)
            canvas.fill_outline(at + half * chance.choice([box(-1, -1, 1, 1)] * 3 + [oval(0, 0, 1)]), colour)
            figures = [
                line((-0.6, 0), (0.5, 0.6), (0.5, -0.6)),
                noise.uniform(-0.75, 0.75, (7, 2)),
                box(-0.2, -0.7, 0.2, 0.6),
            ]
            canvas.fill_outline(at + half * chance.choice(figures), shade(255))
            if chance.happens(0.1):
                canvas.write(
                    chance.choice(["EXIT", "YOU ARE HERE"]),
                    at - (0, style.signs),
                    0.5 * style.signs,
                    colour,
                    style.font,
                )
