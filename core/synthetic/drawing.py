"""Draw a building's floors, fittings, walls and openings in a style."""

from collections.abc import Sequence

import numpy as np
import shapely
from shapely import Geometry, affinity

from .building import PARTITION, Building, Opening, Room
from .canvas import Canvas, outlines
from .chance import Chance
from .furnishing import Fitting
from .layout import VOIDS
from .style import WHITE, Style, WallStyle, hue, shade
from .symbols import box, cross, line

WINDOW_LINES: dict[str, list[float]] = {  # across the wall, from -1 on its outer face to 1 on its inner one
    "one line": [0],
    "two lines": [-1, 1],
    "three lines": [-1, 0, 1],
    "four lines": [-1, -0.25, 0.25, 1],
    "pane": [-0.3, 0.3],
    "bar": [-1, -0.1, 0, 0.1, 1],
    "offset": [-1, 0.4, 0.7, 1],
    "casement": [-1, 0.5, 1],
}


def draw_floors(canvas: Canvas, chance: Chance, building: Building, style: Style) -> None:
    tint = hue(chance, (0.6, 0.94), (0, 0.6))
    lightness = {"vivid": (0.3, 0.75), "ruled": (0.35, 0.75), "dark": (0.04, 0.3)}.get(style.floors, (0.78, 0.95))
    palette = [hue(chance, lightness, (0.3, 1)) for _ in range(4)]
    palette += [WHITE, shade(chance.uniform(120, 230))] * (style.floors != "dark")
    if not style.floors_on_top:
        canvas.fill(building.footprint, {"tinted": tint, "dark": palette[0]}.get(style.floors, WHITE))
    for room in building.rooms:
        mixed = style.floors_on_top and chance.happens(0.35)
        if style.floors in ("pastel", "dark") or (
            style.floors in ("vivid", "ruled") and mixed != (style.floors == "vivid")
        ):
            canvas.fill(room.shape, chance.choice(palette), 0 if style.floors_on_top else -0.02)
        elif style.floors in ("vivid", "ruled"):
            colour, spacing = chance.choice(palette), chance.uniform(0.1, 0.6)
            turns = chance.choice([[45], [45], [135], [45, 135], [0, 90]])
            for degrees in turns:
                canvas.rule(room.shape, colour, spacing * chance.uniform(0.15, 0.55) / len(turns), spacing, degrees)
            if chance.happens(0.3):
                canvas.rule(room.shape, style.wall_ink, style.pen, spacing, turns[0])
        elif style.floors == "corridors" and (room.use in ("corridor", "open plan") or chance.happens(0.12)):
            canvas.fill(room.shape, palette[room.use != "corridor"], -0.02)
        elif style.floors == "boarded":
            _draw_boards(canvas, chance, room)
        if style.floors_on_top:
            canvas.stroke(outlines(room.shape), style.wall_ink, style.pen)
        _draw_covering(canvas, chance, room, style)
        if room.use in ("lift", *VOIDS):
            _draw_shaft(canvas, chance, room, style)
    for room in building.rooms if style.signs or chance.happens(0.15 * style.clutter) else []:
        if room.shape.area > 12 and chance.happens(0.15):  # a highlighted zone, or a change of flooring, parts nothing
            zone = room.shape.exterior.interpolate(chance.random(), normalized=True).buffer(
                room.shape.length / 8, cap_style="square"
            )
            canvas.fill(room.shape & zone, hue(chance, (0.7, 0.9), (0.3, 1)))
    if style.lettering not in ("numbers", "all") or chance.happens(0.5):  # two numbers alone may tell two rooms
        borders = [shapely.get_coordinates(border) for border in building.open_borders]
        canvas.stroke(borders, style.ink, style.pen, chance.uniform(0.08, 0.25))


def _draw_boards(canvas: Canvas, chance: Chance, room: Room) -> None:
    """Timber or stone, as estate agents render it."""
    ground = np.array(chance.choice([(200, 160, 110), (150, 105, 65), (225, 205, 170), (190, 190, 185)]))
    canvas.fill(room.shape, tuple(ground.tolist()), -0.02)
    degrees = chance.choice([0, 90])
    for _ in range(4):
        grain = (ground * chance.uniform(0.75, 1.12)).round().tolist()
        canvas.rule(room.shape, tuple(grain), chance.uniform(0.01, 0.1), chance.uniform(0.12, 0.45), degrees)


def _draw_covering(canvas: Canvas, chance: Chance, room: Room, style: Style) -> None:
    wet = room.use in ("bathroom", "toilet", "kitchen", "hall", "corridor")
    if chance.happens(0.55 if room.use == "porch" else style.tiles * (0.8 if wet else 0.25)):
        boards = chance.happens(0.15 if wet else 0.65)
        spacing, turn = (
            chance.uniform(0.09, 0.22) if boards else chance.uniform(0.15, 0.6),
            chance.choice([0, 0, 90, 45]),
        )
        colour = chance.choice([style.faint_ink, shade(chance.uniform(130, 215))])
        for degrees in [turn] if boards else [turn, turn + 90]:
            canvas.rule(room.shape, colour, style.pen * 0.6, spacing, degrees)


def _draw_shaft(canvas: Canvas, chance: Chance, room: Room, style: Style) -> None:
    cabin = shapely.oriented_envelope(room.shape).buffer(-0.18 if room.use == "lift" else 0, join_style="mitre")
    if cabin.is_empty:
        return
    corners = outlines(cabin)[0]
    marks = [corners[[0, 2]], corners[[1, 3]]]
    if room.use == "lift":
        canvas.stroke([corners, *marks * chance.happens(0.8)], style.ink, style.pen)
        return
    bent = np.array([corners[0], 0.75 * corners[1] + 0.25 * corners[3], corners[2]])
    inside = shapely.MultiLineString(chance.choice([marks, marks, marks[:1], [bent]])) & room.shape
    lines = [shapely.get_coordinates(part) for part in shapely.get_parts(inside) if part.length]
    if chance.happens(0.25):
        canvas.fill(room.shape, chance.choice([style.paper, shade(chance.uniform(150, 230))]))
    canvas.stroke(lines, style.ink, style.pen, chance.choice([0, 0.3, -0.8]) * (room.use == "atrium"))


def draw_fittings(canvas: Canvas, chance: Chance, fittings: list[Fitting], style: Style) -> None:
    for fitting in fittings:
        is_stair = fitting.label == "stair"
        slip = np.array([chance.gauss(0, 0.04), chance.gauss(0, 0.04)]) * style.furniture_on_top
        for solid in fitting.solids:
            if (fill := WHITE if is_stair else style.furniture_fill) and not style.furniture_on_top:
                canvas.fill_outline(solid, fill)
            canvas.stroke([solid + slip], style.faint_ink, style.pen)
        canvas.stroke([detail + slip for detail in fitting.details], style.faint_ink, style.pen * 0.8)


def draw_structure(canvas: Canvas, chance: Chance, building: Building, style: Style) -> None:
    if style.shadow:
        canvas.fill(affinity.translate(building.walls, style.shadow, -style.shadow), shade(150 + 300 * style.shadow))
    canvas.fill(building.railings, style.ink)
    if chance.happens(0.7):
        canvas.fill(building.railings, WHITE, min(style.pen, 0.018))
    walls = building.walls
    if not building.partitions.is_empty:
        lines = [shapely.get_coordinates(line) for line in shapely.get_parts(building.partitions)]
        canvas.stroke(lines, chance.choice([style.wall_ink, style.wall_ink, style.opening_ink]), style.wall_pen)
        walls = walls.buffer(-0.52 * PARTITION, join_style="mitre").buffer(0.52 * PARTITION, join_style="mitre")
    _draw_walls(canvas, walls, style.inner_walls, style)
    if style.outer_walls != style.inner_walls and not walls.is_empty:
        _draw_walls(canvas, building.outer_walls, style.outer_walls, style)
    draw_openings(canvas, building, style)


def draw_openings(canvas: Canvas, building: Building, style: Style) -> None:
    for opening in building.openings:
        (_draw_door if opening.kind == "door" else _draw_window)(canvas, opening, style)


def _draw_walls(canvas: Canvas, walls: Geometry, wall: WallStyle, style: Style) -> None:
    if wall.notation == "solid":
        canvas.fill(walls, wall.colour)
        return
    pen = max(style.wall_pen, 1 / canvas.scale)
    canvas.fill(walls, style.wall_ink)
    core = walls.buffer(-pen, join_style="mitre")
    canvas.fill(core, wall.colour if wall.notation == "filled" else WHITE)
    for degrees in {"hatched": [45], "crossed": [45, 135]}.get(wall.notation, []):
        canvas.rule(core, style.ink, style.pen * 0.8, wall.spacing, degrees)
    if wall.notation == "stippled":
        canvas.rule(core, style.ink, style.pen, 0.035, 30, dash=1)
    if wall.notation == "layered":
        filling = core.buffer(-0.06, join_style="mitre")
        canvas.stroke(outlines(filling), style.ink, style.pen * 0.8)
        if wall.spacing < 0.11:
            canvas.rule(filling, style.faint_ink, style.pen * 0.8, wall.spacing, 60)


def _along(opening: Opening, offsets: Sequence[float], style: Style) -> list[np.ndarray]:
    """Lines that follow the wall, so that an opening in a curved wall is curved."""
    reach = opening.side * (opening.thickness - style.pen) / 2
    if len(opening.centre_line.coords) == 2:
        return [opening.at([(x, offset * reach * opening.side) for x in (0, opening.width)]) for offset in offsets]
    return [shapely.get_coordinates(opening.centre_line.offset_curve(offset * reach)) for offset in offsets]


def _draw_door(canvas: Canvas, door: Opening, style: Style) -> None:
    ink, pen, width, face = style.opening_ink, style.pen, door.width, door.thickness / 2
    canvas.stroke(_along(door, [1, -1][: style.thresholds], style), ink, pen)
    if style.frames:
        canvas.stroke([door.at(box(x, -face, x + 0.04, face)) for x in (0, width - 0.04)], ink, pen)
    for points in door.arcs(style.door_degrees):
        hinge, arc = points[0], points[1:]
        if style.door_arc == "filled":
            canvas.fill_outline(points, WHITE if style.floors != "plain" else shade(222))
        if style.door_arc != "none":
            path = arc[[0, -1]] if style.door_arc == "chord" else arc
            canvas.stroke([path], ink, pen * 0.7, 0.06 * (style.door_arc == "dashed"))
        leaf = np.array([hinge, arc[-1]])
        if style.thick_leaves:
            sideways = (arc[-2] - arc[-1]) / np.hypot(*(arc[-2] - arc[-1])) * 0.04
            leaf = np.array([hinge, arc[-1], arc[-1] + sideways, hinge + sideways, hinge])
        canvas.stroke([leaf], ink, pen * 1.2)
    arrow = line((0.75 * width, face + 0.2), (0.3 * width, face + 0.2), (0.45 * width, face + 0.25))
    sliders = {
        "two leaves": [box(0, 0, 0.55 * width, 0.035), box(0.45 * width, -0.035, width, 0)],
        "one line": [box(0, -0.01, width, 0.01), arrow],
        "pocket": [box(0.8 * width, -0.015, 1.6 * width, 0.015), line((0, 0), (0.8 * width, 0))],
        "surface": [box(-0.3 * width, face + 0.02, 0.8 * width, face + 0.05), arrow],
    }
    leaves = {
        "sliding": sliders[style.slider],
        "folding": [np.c_[np.linspace(0, width, 5), np.resize([0, 0.22], 5)]],
        "garage": [box(0, face - 0.05, width, face)],
    }
    canvas.stroke([door.at(outline) for outline in leaves.get(door.leaf, [])], ink, pen)
    if door.leaf == "garage":
        canvas.stroke(
            [door.at(path) for path in [box(0, face, width, 1.8), *cross(0, face, width, 1.8)]], ink, pen * 0.7, 0.15
        )


def _draw_window(canvas: Canvas, window: Opening, style: Style) -> None:
    ink, pen, width, face = style.opening_ink, style.pen, window.width, window.thickness / 2
    canvas.fill(window.shape, style.glass)
    offsets = WINDOW_LINES[style.window]
    canvas.stroke(_along(window, offsets, style), ink, pen)
    panes = max(1, round(width / 0.75)) if style.mullions else 1
    posts = np.linspace(0.025, width - 0.025, panes + 1)[slice(None) if style.frames else slice(1, -1)]
    canvas.stroke([window.at(box(x - 0.025, -0.4 * face, x + 0.025, 0.4 * face)) for x in posts], ink, pen)
    if style.sills:
        sill = [(-0.04, -face), (-0.04, -face - 0.06), (width + 0.04, -face - 0.06), (width + 0.04, -face)]
        canvas.stroke([window.at(sill)], ink, pen * 0.8)
    if style.radiators:
        canvas.stroke(
            [window.at(box(0.15 * width, face + 0.05, 0.85 * width, face + 0.13))], style.faint_ink, pen * 0.8
        )
    if style.window == "casement" and width < 1.7:
        sashes = Opening("window", "double", window.centre_line, window.thickness, window.side, window.shape)
        canvas.stroke([np.r_[points[1:], points[:1]] for points in sashes.arcs(35)], ink, pen * 0.7)
