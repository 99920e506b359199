"""Rooms, walls, openings and what follows from them, from classified regions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from ..base.errors import FloorgraphError
from ..base.roles import Roles
from ..base.schema import OPENINGS, PROBLEMS, ROOMS, ROUTES, TEXTS, WALL_LINES, WALLS
from ..geometry.arrays import Floats, Geometries, Integers
from ..geometry.coverage import holder_of
from ..geometry.ground import local_frame, moved, unit_of
from ..geometry.layers import Layer, filled, stacked
from ..geometry.plans import each_plan, polygonal
from ..graph.graph import RegionGraph, build_graph
from ..sheet.captions import Caption, captions, kinds_of
from ..sheet.vocabulary import Vocabulary, load_vocabulary
from . import scale as scales
from .centre_lines import centre_lines
from .passages import find_passages
from .problems import find_problems
from .routes import find_routes
from .scale import Scale
from .shapes import Shapes, find_shapes

TEXT_MARGIN_M = 0.5

# Given the texts so far, an area and the length of a metre, in the layer's coordinates, it returns all the texts.
TextReader = Callable[[Layer, shapely.Geometry, float], Layer]
# Given a layer's name and the layer as it was made, it returns the layer as it is to be.
Finisher = Callable[[str, Layer], Layer]


def _nothing() -> Layer:
    return Layer(np.array([], object))


@dataclass(frozen=True)
class Options:
    roles: Roles = field(default_factory=Roles)
    units_per_metre: float | None = None  # a scale that holds whatever the plan says, in the layer's coordinates
    levels: Sequence[int] = ()  # by drawing
    vocabulary: Vocabulary = field(default_factory=load_vocabulary)
    read_texts: TextReader | None = None
    scale_source: str = scales.USER  # of `units_per_metre`
    may_be_lengths: bool = True  # whether coordinates without a CRS could be metres or feet
    degrees: float = 0.0  # turning by this puts the sheet upright
    texts: Layer = field(default_factory=_nothing)
    dividers: Layer = field(default_factory=_nothing)
    corrected_edges: Layer = field(default_factory=_nothing)  # lines between regions, and whether those are `separate`


def assemble(regions: Layer, options: Options | None = None) -> dict[str, Layer]:
    require_classes(regions)
    plans = [Assembly(plan, options or Options()).layers for _, plan in each_plan(regions)]
    return {name: stacked([plan[name] for plan in plans]) for name in plans[0]}


def require_classes(regions: Layer) -> None:
    if not any(regions.classes()):
        raise FloorgraphError("No region has a class. Run classify first, or fill in the `class` column.")


class Assembly:
    """One plan's layers. Each goes through `finish` before those that depend on it are made."""

    def __init__(
        self,
        regions: Layer,
        options: Options,
        graph: RegionGraph | None = None,
        finish: Finisher = lambda name, layer: layer,
    ) -> None:
        self.regions, self.options, self.finish = regions, options, finish
        self.graph = graph or build_graph(regions)
        self.layers: dict[str, Layer] = {}
        local, self.on_map = local_frame(regions.geometry, regions.crs)
        self.local_unit = unit_of(local)
        given = Scale(1 / options.units_per_metre, options.scale_source) if options.units_per_metre else None
        mapped = Scale(self.local_unit, scales.GEOREFERENCING) if self.on_map else None
        known = given or mapped
        self.shapes = self._shapes(known)
        self.texts = self._texts()
        self.scale, self.notes = scales.chosen(given, mapped, *self._scales_on_the_plan())
        if known is None and self.scale.is_measured:
            self.shapes = self._shapes(self.scale)
        self.metre = self.scale.metres / unit_of(self.shapes.frame)  # in a unit of the shapes' frame
        self._make_layers()

    def _shapes(self, scale: Scale | None) -> Shapes:
        options, dividers = self.options, self.options.dividers.geometry
        true = 1 / scale.metres if scale and scale.is_measured else None
        lines = dividers[~shapely.is_missing(dividers)]
        return find_shapes(
            self.regions, self.graph, options.roles.by_class, lines, true, options.degrees, options.corrected_edges
        )

    def _make_layers(self) -> None:
        self.rooms = self._rooms()
        holders, said = self._captions(self.rooms.geometry)
        self.layers[TEXTS] = self._of_plan(self.texts.having({"room_id": self._room_ids(holders)}))
        walls, openings = self._walls(), self._openings()
        # A door that the user has taken out leaves no gap in the wall's line.
        self._wall_lines(np.r_[walls.geometry, self.shapes.openings.geometry])
        passages = find_passages(self.rooms.geometry, openings.geometry)
        windows = np.array([self.options.roles.is_window(name) for name in openings.classes()], bool)
        walkable = np.r_[~windows, np.ones(len(passages) - len(openings), bool)]
        lines, room = find_routes(self.rooms.geometry, passages, walkable)
        columns = {"room_id": self._room_ids(room), "length_m": self._metres(shapely.length(lines))}
        self._add(ROUTES, Layer(lines, columns))
        outdoors, measured = self.shapes.outdoors, self.scale.is_measured
        self._add(PROBLEMS, find_problems(self.rooms, said, passages, walkable, outdoors, measured))

    def _of_plan(self, layer: Layer) -> Layer:
        plan = {"plan": filled(len(layer), self.regions.text("plan")[0])}
        return replace(layer, columns=plan | layer.without("plan").columns, crs=self.regions.crs)

    def _add(self, name: str, layer: Layer) -> Layer:
        """Keep a layer that is in the shapes' frame, and return it, finished, in that frame."""
        shapes = moved(layer.geometry, ~self.shapes.frame)
        if shapely.area(shapes).any():
            shapes = polygonal(shapes)  # rounding can make a thin neck cross itself
        self.layers[name] = finished = self.finish(name, self._of_plan(replace(layer, geometry=shapes)))
        return replace(finished, geometry=moved(finished.geometry, self.shapes.frame))

    def _metres(self, lengths: Floats) -> Floats:
        return (lengths * self.metre).round(3)

    def _room_ids(self, rows: Integers) -> np.ndarray:
        return np.ma.array(np.r_[self.rooms["room_id"], 0][rows], mask=rows < 0)

    def _texts(self) -> Layer:
        shapes, texts = self.shapes, self.options.texts
        built = np.r_[shapes.rooms.geometry, shapes.walls.geometry]
        if self.options.read_texts and len(built):
            area = shapely.box(*shapely.total_bounds(built)).buffer(TEXT_MARGIN_M, join_style="mitre")
            texts = self.options.read_texts(texts, moved(np.array([area]), ~shapes.frame)[0], 1 / unit_of(shapes.frame))
        texts = texts.rows(texts.text("text").astype(bool) & (shapely.area(texts.geometry) > 0))
        kinds = kinds_of(texts.text("text"), texts.text("kind") == "dimension", self.options.vocabulary)
        return texts.having({"text": texts.text("text"), "kind": kinds, "confidence": texts.numbers("confidence")})

    def _captions(self, rooms: Geometries) -> tuple[Integers, list[Caption]]:
        """The room that holds each text, and what the texts say of each room."""
        texts, boxes = self.texts, moved(self.texts.geometry, self.shapes.frame)
        holders = holder_of(rooms, shapely.centroid(boxes))
        return holders, captions(len(rooms), boxes, texts["text"], texts["kind"], holders, self.options.vocabulary)

    def _scales_on_the_plan(self) -> tuple[Scale | None, Scale | None, Scale]:
        """From coordinates that are lengths, from printed areas and from door widths, for the layer's unit."""
        shapes, unit, hinted = self.shapes, unit_of(self.shapes.frame), self.graph.units_per_metre
        doors = shapes.openings["width"][shapes.openings["class"] == "door"] / unit
        estimate = scales.estimated(doors, hinted and self.local_unit / hinted)
        said = self._captions(shapes.rooms.geometry)[1]
        printed = np.array([caption.areas[0] if len(caption.areas) == 1 else np.nan for caption in said])
        return (
            scales.from_world_file(estimate) if self.options.may_be_lengths and not self.on_map else None,
            scales.from_printed_areas(shapely.area(shapes.rooms.geometry) / unit**2, printed, estimate.metres),
            estimate,
        )

    def _rooms(self) -> Layer:
        rooms, count = self.shapes.rooms, len(self.shapes.rooms)
        said, usual_types = self._captions(rooms.geometry)[1], {"porch": "outdoor", "lift": "lift"}
        columns = {
            "room_id": np.arange(1, count + 1),
            "name": np.array([" / ".join(caption.names) or None for caption in said], object),
            "number": np.array([" / ".join(caption.numbers) or None for caption in said], object),
            "type": np.array(
                [one.type or usual_types.get(name) for one, name in zip(said, rooms["class"], strict=True)], object
            ),
            "level": self._levels(rooms["drawing"]),
            "area_m2": (shapely.area(rooms.geometry) * self.metre**2).round(3),
            "scale_source": filled(count, self.scale.source),
        }
        return self._add(ROOMS, Layer(rooms.geometry, columns | rooms.columns))

    def _levels(self, drawings: Integers) -> np.ndarray:
        levels, count = list(self.options.levels), drawings.max(initial=1)
        if len(levels) not in (0, 1, count):
            raise FloorgraphError(
                f"LEVELS has {len(levels)} levels, and the sheet has {count} separate drawings. Give one for each."
            )
        if levels:
            return np.ma.array(levels * (count // len(levels)))[drawings - 1]
        return np.ma.masked_all(len(drawings), int)

    def _walls(self) -> Layer:
        walls = self.shapes.walls
        return self._add(WALLS, walls.having({"area_m2": (shapely.area(walls.geometry) * self.metre**2).round(4)}))

    def _openings(self) -> Layer:
        openings = self.shapes.openings
        passages = find_passages(self.rooms.geometry, openings.geometry)
        sides = passages.rooms[: passages.openings]
        columns = {
            "class": openings["class"],
            "width_m": self._metres(openings["width"]),
            "room_a": self._room_ids(sides[:, 0]),
            "room_b": self._room_ids(sides[:, 1]),
            "scale_source": filled(len(openings), self.scale.source),
            "drawing": openings["drawing"],
        }
        return self._add(OPENINGS, Layer(openings.geometry, columns))

    def _wall_lines(self, solids: Geometries) -> None:
        lines, thickness = centre_lines(shapely.union_all(shapely.buffer(solids, 1e-4, join_style="mitre")))
        ends = shapely.get_coordinates(lines).reshape(-1, 2, 2)
        across = (ends[:, 1] - ends[:, 0])[:, ::-1] * (1, -1) / shapely.length(lines)[:, None]
        beside = (
            ends.mean(1)[:, None] + np.array([-1, 1])[:, None] * (across * (thickness / 2 + 0.08)[:, None])[:, None]
        )
        open_air = np.r_[self.shapes.outdoors, self.rooms.geometry[self.rooms["class"] == "porch"]]
        exterior = holder_of(open_air, shapely.points(beside.reshape(-1, 2))).reshape(-1, 2).max(1) >= 0
        self._add(WALL_LINES, Layer(lines, {"thickness_m": self._metres(thickness), "exterior": exterior}))
