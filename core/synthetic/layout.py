"""Divide a storey into cells, in metres, bounded by the centre lines of its future walls."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import Polygon

from .chance import Chance

Box = tuple[float, float, float, float]
GRID = 0.05  # cells meet exactly because their corners lie on it
VOIDS = ("shaft", "atrium")
UNMERGED = ("porch", "lift", "stairs", *VOIDS)
ROW_USES = {
    "meeting": 1.5,
    "open plan": 1,
    "stairs": 1.3,
    "lift": 1,
    "services": 2.5,
    "suite": 1.5,
    "washroom": 1.2,
    "library": 0.4,
    "lecture": 0.5,
    "workshop": 0.6,
}


@dataclass(frozen=True)
class Cell:
    shape: Polygon
    use: str


def flat(chance: Chance, width: float, depth: float) -> list[Cell]:
    """A home: rooms of mixed sizes, perhaps a hall, a notch, a balcony and a cut or rounded corner."""
    whole = (0.0, 0.0, _on_grid(width), _on_grid(depth))
    if chance.happens(0.4) and depth > 7.5:
        low = _on_grid(chance.uniform(2.8, depth - 4.3))
        high, end = _on_grid(low + chance.uniform(1.1, 1.7)), _on_grid(width * chance.uniform(0.5, 0.7))
        wings = [(0, 0, end, low), (0, high, end, whole[3]), (end, 0, whole[2], whole[3])]
        cells = [Cell(shapely.box(0, low, end, high), "corridor")]
    else:
        wings, cells = [whole], []
    boxes = [box for wing in wings for box in _divided(chance, wing, chance.uniform(14, 34))]
    cells += [Cell(shapely.box(*box), _home_use(chance, box)) for box in boxes]
    cells = _merged(chance, _notched(chance, cells, whole), chance.randint(0, 3))
    if chance.happens(0.45):
        span = chance.uniform(2.5, min(width - 0.5, 7))
        start = _on_grid(chance.uniform(0, width - span))
        balcony = shapely.box(start, -_on_grid(chance.uniform(1.2, 3)), _on_grid(start + span), 0)
        if sum(shapely.intersection(cell.shape, balcony).length for cell in cells if cell.use != "porch") > 2:
            cells.append(Cell(balcony, "porch"))
    return _reshaped(chance, cells, whole)


def large_floor(chance: Chance, width: float, depth: float, trade: str) -> list[Cell]:
    """An office, school or hospital: rows of rooms along corridors that cross-corridors join."""
    bay = chance.uniform(*{"office": (2.6, 4.5), "school": (5, 8), "hospital": (2.8, 4.2)}[trade])
    bands = max(1, round(depth / chance.uniform(10, 15)))
    whole = (0.0, 0.0, _on_grid(width), _on_grid(depth))
    hall = _on_grid(chance.uniform(1.5, 3.0))
    crossings = max(bands > 1, round(width / 30 - 0.3))
    starts = [_on_grid((index + chance.uniform(0.3, 0.7)) * width / crossings) for index in range(crossings)]
    spans = list(zip([0.0, *(start + hall for start in starts)], [*starts, whole[2]], strict=True))
    cells = [Cell(shapely.box(start, 0, start + hall, whole[3]), "corridor") for start in starts]
    for band in range(bands):
        bottom, top = (_on_grid(depth * index / bands) for index in (band, band + 1))
        low = _on_grid((bottom + top - hall) / 2 + chance.uniform(-0.1, 0.1) * (top - bottom))
        for left, right in spans:
            cells.append(Cell(shapely.box(left, low, right, low + hall), "corridor"))
            for row, inner in (
                ((left, bottom, right, low), band > 0),
                ((left, low + hall, right, top), band < bands - 1),
            ):
                if inner and chance.happens(0.2):
                    cells.append(Cell(shapely.box(*row), "atrium"))
                elif len(spans) == 1 or not chance.happens(0.12):  # a row that is left out makes wings and courts
                    cells += _row(chance, row, bay, trade)
    cells = _merged(chance, _notched(chance, cells, whole), chance.randint(0, len(cells) // 7))
    if trade == "office" and chance.happens(0.3):  # one open floor, with the remaining rooms as islands
        cells = [
            Cell(cell.shape, "corridor") if cell.use not in UNMERGED and chance.happens(0.5) else cell for cell in cells
        ]
        return _reshaped(chance, _joined_corridors(chance, cells, "open plan", 1), whole)
    return _reshaped(chance, _joined_corridors(chance, cells, "corridor", chance.choice([1, 0.6])), whole)


def hall(chance: Chance, width: float, depth: float) -> list[Cell]:
    """A library, workshop or auditorium: one large room, with perhaps a few small ones along its sides."""
    whole = (0.0, 0.0, _on_grid(width), _on_grid(depth))
    cells: list[Cell] = []
    for _ in range(chance.choice([0, 0, 1, 2])):
        left, deep = _on_grid(chance.uniform(0, width / 2)), _on_grid(chance.uniform(2.5, depth / 3 + 1))
        bottom = 0 if cells else whole[3] - deep
        right = min(_on_grid(left + chance.uniform(4, width)), whole[2])
        cells += _row(chance, (left, bottom, right, bottom + deep), 3.2, "office")
    cells = _snapped(cells)
    rest = shapely.set_precision(shapely.box(*whole), GRID) - shapely.union_all([cell.shape for cell in cells])
    use = chance.choice(["library", "library", "lecture", "open plan", "workshop", "workshop"])
    return _reshaped(
        chance, cells + [Cell(part, use) for part in shapely.get_parts(rest or shapely.box(*whole))], whole
    )


def _on_grid(value: float) -> float:
    return round(value / GRID) * GRID


def _divided(chance: Chance, box: Box, largest: float, narrowest: float = 1.2) -> list[Box]:
    left, bottom, right, top = box
    width, depth = right - left, top - bottom
    longer = max(width, depth)
    small_enough = width * depth < largest * chance.uniform(0.25, 1.3) and longer < 2.6 * min(width, depth)
    if small_enough or longer < 2.2 * narrowest:
        return [box]
    cut = min(max(longer * chance.uniform(0.25, 0.75), narrowest), longer - narrowest)
    if width >= depth:
        halves = [(left, bottom, x := _on_grid(left + cut), top), (x, bottom, right, top)]
    else:
        halves = [(left, bottom, right, y := _on_grid(bottom + cut)), (left, y, right, top)]
    return [part for half in halves for part in _divided(chance, half, largest, narrowest)]


def _home_use(chance: Chance, box: Box) -> str:
    area = (box[2] - box[0]) * (box[3] - box[1])
    if area < 3:
        return chance.weighted({"toilet": 3, "storage": 3, "shaft": 0.5})
    if area < 7.5:
        return chance.weighted({"bathroom": 4, "storage": 1.5, "hall": 2, "kitchen": 1, "stairs": 1})
    if area < 16:
        return chance.weighted({"bedroom": 5, "kitchen": 2, "hall": 1, "office": 1, "stairs": 0.8})
    return chance.weighted({"living": 5, "bedroom": 1.5, "kitchen": 1.5, "garage": 0.7})


def _row(chance: Chance, box: Box, bay: float, trade: str) -> list[Cell]:
    left, bottom, right, top = box
    usual = {"office": "office", "school": "classroom", "hospital": "ward"}[trade]
    cells = []
    while left < right - GRID / 2:
        use = chance.weighted({usual: 14, **ROW_USES, "suite": 6 if trade == "hospital" else 1.5})
        spans = {"meeting": 1.7 * bay, "stairs": chance.uniform(2.4, 4), "lift": 2.2, "suite": chance.uniform(4, 10)}
        large = use in ("open plan", "library", "lecture", "workshop")
        span = chance.uniform(7, 15) if large else spans.get(use, bay)
        end = _on_grid(left + span * (chance.uniform(0.8, 1.3) if chance.happens(0.3) else 1))
        end = right if end > right - 2 else end
        if use == "services":
            parts = _divided(chance, (left, bottom, end, top), chance.uniform(4, 12), chance.uniform(0.95, 1.3))
            uses = {"toilet": 4, "storage": 3, "bathroom": 1, "hall": 1, "shaft": 1}
            cells += [Cell(shapely.box(*part), chance.weighted(uses)) for part in parts]
        elif use == "suite":
            parts = _divided(chance, (left, bottom, end, top), chance.uniform(10, 25), 1.5)
            cells += [Cell(shapely.box(*part), chance.choice([usual, usual, "storage", "hall"])) for part in parts]
        elif (
            use in ("ward", "office")
            and min(end - left, top - bottom) > 3.2
            and chance.happens(0.4 * (use == "ward") + 0.05)
        ):
            across, deep = (_on_grid(chance.uniform(1.2, 2.1)) for _ in range(2))
            low = chance.choice([bottom, top - deep])
            nook = shapely.set_precision(shapely.box(left, low, left + across, low + deep), GRID)
            around = shapely.set_precision(shapely.box(left, bottom, end, top), GRID) - nook
            cells += [Cell(nook, chance.choice(["bathroom", "toilet", "storage"])), Cell(around, use)]
        elif use == "lift" and top - bottom > 3.6 and end - left < 3:
            split = _on_grid(bottom + 2.2)
            cells += [
                Cell(shapely.box(left, bottom, end, split), use),
                Cell(shapely.box(left, split, end, top), "shaft"),
            ]
        else:
            cells.append(Cell(shapely.box(left, bottom, end, top), usual if use == "lift" else use))
        left = end
    return cells


def _snapped(cells: list[Cell]) -> list[Cell]:
    return [Cell(shapely.set_precision(cell.shape, GRID), cell.use) for cell in cells]


def _notched(chance: Chance, cells: list[Cell], whole: Box) -> list[Cell]:
    """Take corner cells away, or leave them as porches."""
    cells = _snapped(cells)
    for corner in chance.sample(list(shapely.points(shapely.box(*whole).exterior.coords[:4])), chance.randint(0, 2)):
        cell = min(cells, key=lambda cell: cell.shape.distance(corner))
        rest = [other for other in cells if other is not cell]
        indoors = shapely.union_all([other.shape for other in rest if other.use != "porch"])
        if len(rest) > 4 and cell.use != "corridor" and indoors.buffer(-0.6).geom_type == "Polygon":
            cells = rest + [Cell(cell.shape, "porch")] * chance.happens(0.35)
    return cells


def _merged(chance: Chance, cells: list[Cell], count: int) -> list[Cell]:
    """Join neighbours into L-shaped and open-plan rooms."""
    for _ in range(count):
        free = [cell for cell in cells if cell.use not in UNMERGED]
        first = chance.choice(free)
        shared = shapely.length(shapely.intersection(first.shape, [cell.shape for cell in free]))
        if neighbours := [
            cell for cell, length in zip(free, shared, strict=True) if length > 1.2 and cell is not first
        ]:
            pair = (first, chance.choice(neighbours))
            use = max(pair, key=lambda cell: (cell.use == "corridor", cell.shape.area)).use
            cells = [cell for cell in cells if cell not in pair] + [Cell(pair[0].shape | pair[1].shape, use)]
    return cells


def _joined_corridors(chance: Chance, cells: list[Cell], use: str, share: float) -> list[Cell]:
    """The corridors that are not joined get doors across them."""
    joined = [cell for cell in cells if cell.use == "corridor" and chance.happens(share)]
    corridors = shapely.get_parts(shapely.union_all([cell.shape for cell in joined]))
    return [cell for cell in cells if cell not in joined] + [Cell(part, use) for part in corridors]


def _reshaped(chance: Chance, cells: list[Cell], whole: Box) -> list[Cell]:
    """Slant or curve some walls. The lines are redrawn together, so that neighbours still share them."""
    width, depth = whole[2:]
    cells = _snapped(cells)
    outline = shapely.union_all([cell.shape for cell in cells])
    change = chance.weighted({"none": 11, "chamfer": 2, "round": 2, "bend": 1.5, "taper": 1.5, "kink": 1.5})
    if change in ("chamfer", "round"):
        reach = chance.uniform(1.5, 0.55 * min(width, depth))
        turn = np.linspace(0, np.pi / 2, 2 if change == "chamfer" else 20)
        edge = np.c_[width - reach + reach * np.cos(turn), depth - reach + reach * np.sin(turn)]
        outline -= Polygon([*edge, (width - reach, depth + 1), (width + 1, depth + 1), (width + 1, depth - reach)])
    inner = shapely.union_all([cell.shape.boundary for cell in cells]) & outline.buffer(0.01)
    lines = shapely.union_all([inner, outline.boundary], grid_size=1e-4)
    warp = _warp(chance, change, width, depth)
    if change in ("bend", "kink"):
        lines = shapely.segmentize(lines, 0.35)
    tree = shapely.STRtree([cell.shape for cell in cells])
    faces = [
        face for face in shapely.polygonize(shapely.get_parts(lines)).geoms if outline.contains(face.point_on_surface())
    ]
    faces = [face for face in faces if face.area > 0.8 and not face.buffer(-0.4).is_empty]
    return [Cell(shapely.transform(face, warp), cells[tree.nearest(face.point_on_surface())].use) for face in faces]


def _warp(chance: Chance, change: str, width: float, depth: float) -> Callable[[np.ndarray], np.ndarray]:
    strength, middle = chance.uniform(0.5, 1), width * chance.uniform(0.35, 0.65)

    def warp(points: np.ndarray) -> np.ndarray:
        x, y = points.T
        if change == "bend":
            radius = max(width / (1.3 * strength), 1.3 * depth)
            angle, reach = (x - width / 2) / radius, radius + y - depth / 2
            return np.c_[reach * np.sin(angle), reach * np.cos(angle)]
        if change == "taper":  # projective, which keeps walls straight
            return points / (1 + 0.3 * strength * (x / width - 0.5))[:, None]
        if change == "kink":
            return np.c_[x, y + 0.6 * strength * np.maximum(x - middle, 0)]
        return points

    return warp
