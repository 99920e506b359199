"""Directory maps: coloured units that meet along a hairline, with no walls or doors."""

import numpy as np
import shapely
from shapely import LineString, Polygon, affinity

from .annotation import Caption
from .building import Building, Room
from .canvas import Canvas, outlines
from .chance import Chance
from .layout import Cell
from .style import Style, hue, shade

SMALLEST_UNIT_M2 = 6.0
SYLLABLES = ("ka", "lo", "mer", "tis", "on", "bel", "ra", "vi", "sun", "ex", "dor", "ply", " ", "&", "wa")


def mall(chance: Chance, width: float, depth: float) -> list[Cell]:
    """Shops of very mixed sizes along winding walkways, with kiosks among them."""
    noise, size = chance.arrays(), np.array([width, depth])
    outline = shapely.convex_hull(shapely.multipoints(noise.random((14, 2)) * size))
    outline = shapely.box(0, 0, width, depth) if chance.happens(0.3) else outline
    paths = [noise.uniform(0.1, 0.9, (chance.randint(2, 4), 2)) * size for _ in range(chance.randint(1, 3))]
    walkways = shapely.union_all([LineString(path).buffer(chance.uniform(1, 4), quad_segs=3) for path in paths])
    rounding = chance.choice([0.01, 1.5, 4])
    blocks = (outline - walkways).buffer(-rounding, quad_segs=4).buffer(rounding, quad_segs=4).simplify(0.05)
    units = [
        unit
        for block in shapely.get_parts(blocks)
        if block.area
        for unit in _subdivided(chance, block, chance.uniform(60, 400))
    ]
    for _ in range(len(units) // 3):  # stores, stairs and kiosks that take a bite out of their hosts
        host = chance.choice(units)
        at = host.exterior.interpolate(chance.random(), normalized=True) if chance.happens(0.7) else host.centroid
        bite = shapely.box(at.x, at.y, at.x + chance.uniform(2.5, 8), at.y + chance.uniform(2.5, 6))
        bite = affinity.rotate(bite, _bearing(chance, host), at, use_radians=True)
        units = [unit for unit in units if unit is not host] + _parts(host - bite) + _parts(host & bite)
    cells = [Cell(unit, "shop") for unit in units]
    return cells + [Cell(part, "corridor") for part in _parts(outline - blocks) if part.area > 40]


def _parts(shape: shapely.Geometry) -> list[Polygon]:
    return [part for part in shapely.get_parts(shape) if part.area > SMALLEST_UNIT_M2]


def _bearing(chance: Chance, shape: Polygon) -> float:
    """Of one of its sides, the longer the likelier."""
    sides = np.diff(shapely.get_coordinates(shape.exterior), axis=0) @ [1, 1j]
    return float(np.angle(chance.choices(sides, np.abs(sides) ** 2)[0]))


def _subdivided(chance: Chance, block: Polygon, usual_area: float) -> list[Polygon]:
    if block.area < usual_area * chance.lognormvariate(0, 0.9):
        return _parts(block)
    along = np.exp(1j * _bearing(chance, block))
    local = shapely.get_coordinates(block) @ [1, 1j] / along
    if np.ptp(local.imag) > np.ptp(local.real):
        along, local = along * 1j, local / 1j
    at, jog = (
        local.real.min() + np.ptp(local.real) * chance.uniform(0.3, 0.7),
        chance.choice([0, 0, chance.uniform(-4, 4)]),
    )
    middle, far = local.imag.mean(), 1e4
    knife = along * np.array(
        [at - far * 1j, at + middle * 1j, at + jog + middle * 1j, at + jog + far * 1j, -far + far * 1j, -far - far * 1j]
    )
    half = Polygon(np.c_[knife.real, knife.imag])
    halves = _parts(block & half) + _parts(block - half)
    return halves if len(halves) < 2 else [unit for part in halves for unit in _subdivided(chance, part, usual_area)]


def unbuilt(chance: Chance, cells: list[Cell]) -> Building:
    """On some maps the walkways are bare paper, and so no rooms."""
    bare = chance.happens(0.45) and any(cell.use != "corridor" for cell in cells)
    rooms = [Room(cell.shape, "corridor" if cell.use == "corridor" else "shop") for cell in cells]
    rooms = [room for room in rooms if not (bare and room.use == "corridor")]
    return Building(Polygon(), Polygon(), Polygon(), [], rooms, shapely.union_all([cell.shape for cell in cells]))


def draw_directory(canvas: Canvas, chance: Chance, building: Building, style: Style) -> list[Caption]:
    lightness = chance.choice([(0.75, 0.92), (0.75, 0.92), (0.4, 0.8)])
    palette = [hue(chance, lightness, (0.2, 1)) for _ in range(chance.choice([1, 1, 3, 6, 30]))]
    darker = tuple(round(part * chance.uniform(0.55, 0.85)) for part in palette[0])
    edge = chance.choice([darker, darker, shade(255), shade(chance.uniform(40, 160))])
    walkway = chance.choice([shade(chance.uniform(215, 245)), hue(chance, (0.85, 0.95))])
    for room in building.rooms:
        canvas.fill(room.shape, walkway if room.use == "corridor" else chance.choice(palette), -0.5 / canvas.scale)
    if len(palette) < 30 or chance.happens(0.5):
        rings = [ring for room in building.rooms for ring in outlines(room.shape)]
        canvas.stroke(rings, edge, style.pen * chance.uniform(1, 2.2))  # type: ignore[arg-type]
    numbered, share, ink = chance.happens(0.4), chance.choice([0, 0.5, 0.8, 1]), shade(chance.uniform(0, 120))
    captions = []
    for index, room in enumerate(building.rooms):
        name = "".join(chance.choices(SYLLABLES, k=chance.randint(2, 5))).strip() or "shop"
        caption = Caption(number=str(101 + index)) if numbered else Caption(chance.choice([name.upper(), name.title()]))
        if room.use == "corridor" or not chance.happens(share):
            caption = Caption()
        else:
            at = np.array(room.shape.point_on_surface().coords[0])
            canvas.write(caption.name or caption.number or "", at, style.text_height, ink, style.font)
        captions.append(caption)
    return captions
