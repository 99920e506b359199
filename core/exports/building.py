"""The building that every format is written from. Its coordinates are metres, from a point near its middle."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import shapely
from rasterio.transform import Affine

from ..base.errors import FloorgraphError
from ..base.schema import OPENINGS, REGIONS, ROOMS, WALLS
from ..geometry.arrays import Floats, Geometries, Mask
from ..geometry.coverage import holder_of
from ..geometry.ground import local_frame, moved, unit_of
from ..geometry.layers import Layer
from ..geometry.overlap import overlaps
from ..geometry.plans import polygonal, with_ids
from ..results.result import Result
from ..results.storage import in_crs
from ..rooms.passages import Passages, find_passages
from ..rooms.routes import middles
from ..rooms.scale import ESTIMATE

IS_WINDOW = "@window"
SLAB_M, LEAF_M = 0.3, 0.04
DOOR_HEAD_M, SILL_M, WINDOW_HEAD_M = 2.1, 0.9, 2.1
SAME_SCALE = 1e-3  # less is the rounding of areas
STAIR_REACH_M = 0.75  # by which flights on successive storeys may miss each other


@dataclass(frozen=True)
class Room:
    key: str  # unique in the building, and fit for an XML id
    id: int
    shape: shapely.Geometry
    middle: Floats
    name: str | None
    number: str | None
    type: str | None
    kind: str  # its class: room, porch, lift or the user's own
    scale_source: str | None

    @property
    def label(self) -> str:
        return " ".join(filter(None, (self.number, self.name)))


@dataclass(frozen=True)
class Storey:
    level: int
    elevation: float
    height: float  # to the next floor
    rooms: list[Room]
    walls: Geometries
    openings: Geometries
    opening_classes: np.ndarray
    is_window: Mask  # of each opening
    passages: Passages
    stairs: Geometries

    @property
    def clear_height(self) -> float:
        return max(self.height - SLAB_M, 0.8 * self.height)

    @property
    def outline(self) -> shapely.Geometry:
        """To the outer faces of the walls, without porches."""
        shapes = [*self.walls, *self.openings, *(room.shape for room in self.rooms if room.kind != "porch")]
        return shapely.union_all(shapely.buffer(shapes, 1e-3, join_style="mitre")).buffer(-1e-3, join_style="mitre")

    @property
    def ways(self) -> list[int]:
        """The passages that can be walked through and that lead from a room."""
        walkable = np.r_[~self.is_window, np.ones(len(self.passages) - len(self.openings), bool)]
        return np.flatnonzero(walkable & (self.passages.rooms[:, 0] >= 0)).tolist()

    def leaf(self, opening: int) -> shapely.Geometry:
        """A thin panel along the middle of an opening."""
        face, (start, middle, _) = self.passages.faces[opening, 0], self.passages.points[opening]
        if face is None:
            return self.openings[opening]
        return shapely.transform(face, lambda points: points + middle - start).buffer(LEAF_M / 2, cap_style="flat")

    def hole(self, is_window: bool = False) -> tuple[float, float]:
        """The bottom and the top of an opening, above the floor."""
        low, high = (SILL_M, WINDOW_HEAD_M) if is_window else (0.0, DOOR_HEAD_M)
        return min(low, 0.4 * self.clear_height), min(high, 0.95 * self.clear_height)


@dataclass(frozen=True)
class Link:
    """Stairs or a lift between rooms on successive storeys."""

    kind: str
    lower: Room
    upper: Room
    rise: float


@dataclass(frozen=True)
class Building:
    name: str
    storeys: list[Storey]
    links: list[Link]
    crs: str | None
    to_map: Affine
    has_scale: bool  # without one, the coordinates are only roughly metres
    is_estimate: bool

    @property
    def scale_note(self) -> str:
        return "Sizes are estimated from door widths, not measured." if self.is_estimate else ""

    def require_scale(self, what: str) -> None:
        if not self.has_scale:
            raise FloorgraphError(
                f"{what} needs a scale, and the result has none. Give one to assemble or place first."
            )


def building_from(name: str, results: Sequence[Result], levels: Sequence[int], heights: Sequence[float]) -> Building:
    if levels and len(levels) != len(results):
        raise FloorgraphError(f"There are {len(results)} results and {len(levels)} LEVELS. Give one level for each.")
    crs = results[0].crs
    if any(bool(result.crs) != bool(crs) for result in results):
        raise FloorgraphError("Some of the results are on the map and some are not. Place them all.")
    scales = [result.record.scale for result in results]
    frame, on_map = local_frame(results[0][ROOMS].geometry, crs)
    parts: dict[int, list[dict[str, Layer]]] = {}
    for index, (result, scale) in enumerate(zip(results, scales, strict=True)):
        rough = (10 * len(result[ROOMS]) / np.nansum(shapely.area(result[ROOMS].geometry))) ** 0.5
        own = _true_to_scale(result) @ frame if on_map else Affine.scale(scale.metres if scale.source else rough)
        for level, part in _by_level(_in_frame(result, crs, own), levels[index] if levels else None, index):
            parts.setdefault(level, []).append(part)
    if len(heights) not in (1, len(parts)):
        raise FloorgraphError(
            f"There are {len(parts)} storeys and {len(heights)} HEIGHTS. Give one for all, or one for each."
        )
    ordered, heights = sorted(parts), list(heights) * (len(parts) // len(heights))
    rises = np.r_[0, np.cumsum(np.diff(ordered) * heights[:-1])]
    ground = int(np.argmin(np.abs(ordered)))
    elevations = rises - rises[ground] + ordered[ground] * heights[ground]
    storeys = [
        _storey(level, float(z), height, parts[level])
        for level, z, height in zip(ordered, elevations, heights, strict=True)
    ]
    links = [link for lower, upper in pairwise(storeys) for link in _links(lower, upper)]
    sources = {scale.source for scale in scales}
    return Building(
        name,
        storeys,
        links,
        crs if on_map else None,
        ~(_true_to_scale(results[0]) @ frame) if on_map else ~frame,
        on_map or None not in sources,
        ESTIMATE in sources,
    )


def _true_to_scale(result: Result) -> Affine:
    """From the map's metres to the user's, where they gave a scale that the map does not have."""
    factor = result.record.scale.metres / unit_of(result.frame)
    return Affine.scale(factor if abs(factor - 1) > SAME_SCALE else 1)


def _in_frame(result: Result, crs: str | None, frame: Affine) -> dict[str, Layer]:
    roles = result.record.settings.roles
    regions = result.layers.get(REGIONS, Layer(np.array([], object)))
    layers = {
        ROOMS: result[ROOMS],
        WALLS: result[WALLS],
        OPENINGS: result[OPENINGS].having(
            {IS_WINDOW: np.array([*map(roles.is_window, result[OPENINGS].classes())], bool)}
        ),
        "stairs": regions.rows(regions.classes() == "stair"),
    }
    layers = {
        name: replace(layer, geometry=moved(polygonal(in_crs(layer, crs).geometry), frame))
        for name, layer in layers.items()
    }
    layers[ROOMS] = with_ids(layers[ROOMS], "room_id")
    return {name: layer.rows(shapely.area(layer.geometry) > 0) for name, layer in layers.items()}


def _by_level(layers: dict[str, Layer], given: int | None, position: int) -> list[tuple[int, dict[str, Layer]]]:
    """Walls and openings go with the nearest room. A result with no levels takes its place in the list."""
    rooms = layers[ROOMS]
    levels, tree = (
        rooms.numbers("level") if given is None else np.full(len(rooms), given),
        shapely.STRtree(rooms.geometry),
    )
    known = np.flatnonzero(np.isfinite(levels))
    levels = (
        levels[known[shapely.STRtree(rooms.geometry[known]).nearest(shapely.point_on_surface(rooms.geometry))]]
        if len(known)
        else np.full(len(rooms), position)
    )
    of = {name: levels[tree.nearest(shapely.point_on_surface(layer.geometry))] for name, layer in layers.items()}
    return [
        (int(level), {name: layer.rows(of[name] == level) for name, layer in layers.items()})
        for level in np.unique(levels)
    ]


def _storey(level: int, elevation: float, height: float, parts: list[dict[str, Layer]]) -> Storey:
    def shapes(name: str) -> Geometries:
        return np.concatenate([part[name].geometry for part in parts])

    rooms = []
    for index, layer in enumerate(part[ROOMS] for part in parts):
        texts = [[_printable(text) for text in layer.text(name)] for name in ("name", "number", "type")]
        details = zip(
            layer["room_id"].tolist(),
            layer.geometry,
            middles(layer.geometry),
            *texts,
            layer.classes(),
            layer.text("scale_source"),
            strict=True,
        )
        prefix = f"L{level}{f'_{index}' if index else ''}"
        rooms += [Room(f"{prefix}_R{row[0]}", *row) for row in details]
    classes = np.concatenate([part[OPENINGS].classes() for part in parts])
    passages = find_passages(shapes(ROOMS), shapes(OPENINGS))
    flights = shapely.get_parts(shapely.union_all(shapes("stairs")))
    return Storey(
        level,
        elevation,
        height,
        rooms,
        shapely.get_parts(shapes(WALLS)),
        shapes(OPENINGS),
        classes,
        np.concatenate([part[OPENINGS][IS_WINDOW] for part in parts]),
        passages,
        flights,
    )


def _printable(text: str | None) -> str | None:
    """XML and spreadsheets cannot hold control characters."""
    return text and "".join(
        character if character >= " " and character not in "\ufffe\uffff" else " " for character in text
    )


def _links(lower: Storey, upper: Storey) -> list[Link]:
    found = {}
    for kind in ("stairs", "lift"):
        (below, from_room), (above, to_room) = (_shafts(storey, kind) for storey in (lower, upper))
        shared = overlaps(shapely.buffer(below, STAIR_REACH_M * (kind == "stairs")), above)
        for index in np.unique(shared.first):
            best = shared.second[np.where(shared.first == index, shared.area, 0).argmax()]
            found[from_room[index], to_room[best]] = kind
    return [
        Link(kind, lower.rooms[a], upper.rooms[b], upper.elevation - lower.elevation) for (a, b), kind in found.items()
    ]


def _shafts(storey: Storey, kind: str) -> tuple[Geometries, np.ndarray]:
    """Where a storey's stairs or lifts are, and the room that each is in."""
    rooms = np.array([room.shape for room in storey.rooms], object)
    flights = storey.stairs if kind == "stairs" else storey.stairs[:0]
    holding = holder_of(rooms, shapely.point_on_surface(flights))
    named = np.setdiff1d(
        [index for index, room in enumerate(storey.rooms) if kind in (room.type, room.kind)], holding
    ).astype(int)
    return np.r_[flights[holding >= 0], rooms[named]], np.r_[holding[holding >= 0], named]
