"""Rooms, walls, openings and what follows from them, from classified regions."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from ..base.errors import FloorgraphError
from ..base.roles import Roles
from ..geometry.arrays import Floats, Geometries, Integers
from ..geometry.coverage import holder_of
from ..geometry.ground import moved
from ..geometry.layers import Layer, filled, stacked
from ..geometry.plans import each_plan, polygonal
from ..graph.graph import RegionGraph, build_graph
from ..results.carrying import stamped
from ..results.result import carried_over, of_plan
from ..results.storage import in_crs
from ..sheet.captions import Caption, captions, kind_of
from ..sheet.vocabulary import Vocabulary, load_vocabulary
from . import scale as scales
from .centre_lines import centre_lines
from .passages import Passages, find_passages
from .problems import find_problems
from .routes import find_routes
from .scale import Scale
from .shapes import Shapes, find_shapes

TEXT_MARGIN_M = 0.5


@dataclass(frozen=True)
class Options:
    roles: Roles = field(default_factory=Roles)
    units_per_metre: float | None = None  # the user's scale, in the layer's coordinates
    levels: Sequence[int] = ()  # by drawing
    vocabulary: Vocabulary = field(default_factory=load_vocabulary)
    # Given an area and the length of a metre, both in the layer's coordinates, it reads the texts there.
    read_texts: Callable[[shapely.Geometry, float], Layer] | None = None


def assemble(
    regions: Layer,
    options: Options | None = None,
    earlier: dict[str, Layer] | None = None,
    graph: RegionGraph | None = None,
) -> dict[str, Layer]:
    """`earlier` layers pass on edits, texts and dividers. `graph` saves building it again, where there is one plan."""
    if not any(regions.classes()):
        raise FloorgraphError("No region has a class. Run classify first, or fill in the `class` column.")
    plans = [_Assembly(plan, options or Options(), earlier or {}, graph).layers for _, plan in each_plan(regions)]
    return {
        name: stacked([plan[name] for plan in plans if name in plan])
        for name in dict.fromkeys(n for plan in plans for n in plan)
    }


class _Assembly:
    """One plan's layers. Each is finished, with the user's edits, before those that depend on it are made."""

    def __init__(self, regions: Layer, options: Options, earlier: dict[str, Layer], graph: RegionGraph | None) -> None:
        self.plan, self.crs, self.options = regions.text("plan")[0], regions.crs, options
        self.earlier = {name: in_crs(of_plan(layer, self.plan), self.crs) for name, layer in earlier.items()}
        self.layers: dict[str, Layer] = {}
        dividers = self.earlier["dividers"].geometry if "dividers" in earlier else np.array([], object)
        self.shapes: Shapes = find_shapes(
            regions,
            graph or build_graph(regions),
            options.roles.by_class,
            dividers[~shapely.is_missing(dividers)],
            options.units_per_metre,
        )
        texts, said = self._texts()
        self.scale = self._scale(said)
        self.rooms = self._rooms(said)
        self._add("texts", texts.having({"room_id": self._room_ids(texts["room_id"])}), carried=False)
        passages = find_passages(self.rooms.geometry, self.shapes.openings.geometry)
        walls, openings = self._walls(), self._openings(passages)
        self._wall_lines(np.r_[walls.geometry, openings.geometry])
        walkable = np.r_[
            np.array([not options.roles.is_window(name) for name in openings.classes()], bool),
            np.ones(len(passages) - len(openings), bool),
        ]
        lines, room = find_routes(self.rooms.geometry, passages, walkable)
        self._add(
            "routes", Layer(lines, {"room_id": self._room_ids(room), "length_m": self._metres(shapely.length(lines))})
        )
        measured = self.scale.source not in (None, scales.ESTIMATE)
        self._add("problems", find_problems(self.rooms, said, passages, walkable, self.shapes.outdoors, measured))

    def _add(self, name: str, layer: Layer, carried: bool = True) -> Layer:
        """Keep a layer that is in the shapes' frame, and return it, still in that frame, with the user's edits."""
        shapes = moved(layer.geometry, ~self.shapes.frame)
        shapes = (
            polygonal(shapes) if shapely.area(shapes).any() else shapes
        )  # rounding can make a thin neck cross itself
        made = Layer(shapes, {"plan": filled(len(layer), self.plan)} | layer.columns, self.crs)
        self.layers |= carried_over(name, stamped(made), self.earlier) if carried else {name: made}
        return replace(self.layers[name], geometry=layer.geometry)

    def _metres(self, lengths: Floats) -> Floats:
        return (lengths * self.scale.metres).round(3)

    def _room_ids(self, rows: Integers) -> np.ndarray:
        return np.ma.array(np.r_[self.rooms["room_id"], 0][rows], mask=rows < 0)

    def _texts(self) -> tuple[Layer, list[Caption]]:
        """Texts are read once. After that they are the user's, who may correct, add or delete them."""
        shapes, vocabulary = self.shapes, self.options.vocabulary
        texts = self.earlier.get("texts", Layer(np.array([], object)))
        built = np.r_[shapes.rooms.geometry, shapes.walls.geometry]
        if self.options.read_texts and not len(texts) and len(built):
            area = shapely.box(*shapely.total_bounds(built)).buffer(TEXT_MARGIN_M, join_style="mitre")
            texts = self.options.read_texts(
                moved(np.array([area]), ~shapes.frame)[0], abs(shapes.frame.determinant) ** -0.5
            )
        texts = texts.rows(texts.text("text").astype(bool) & (shapely.area(texts.geometry) > 0))
        boxes, words = moved(texts.geometry, shapes.frame), texts.text("text")
        pairs = zip(words, texts.text("kind"), strict=True)
        kinds = np.array([kind_of(word, kind == "dimension", vocabulary) for word, kind in pairs], object)
        room = holder_of(shapes.rooms.geometry, shapely.centroid(boxes))
        columns = {"text": words, "kind": kinds, "confidence": texts.numbers("confidence"), "room_id": room}
        return Layer(boxes, texts.columns | columns), captions(len(shapes.rooms), boxes, words, kinds, room, vocabulary)

    def _scale(self, said: list[Caption]) -> Scale:
        shapes, unit = self.shapes, abs(self.shapes.frame.determinant) ** -0.5
        if self.options.units_per_metre:
            return Scale(unit / self.options.units_per_metre, scales.USER)
        if (before := self.earlier.get("rooms")) and (given := scales.kept(before, shapes.frame)):
            return given
        if shapes.true_metres:
            return Scale(shapes.true_metres, scales.GEOREFERENCING)
        estimate = scales.estimated(
            shapes.openings["width"][shapes.openings["class"] == "door"], 1.0 if shapes.hinted else None
        )
        printed = np.array([caption.areas[0] if len(caption.areas) == 1 else np.nan for caption in said])
        return (
            scales.from_world_file(unit, estimate)
            or scales.from_printed_areas(shapely.area(shapes.rooms.geometry), printed, estimate.metres)
            or estimate
        )

    def _rooms(self, said: list[Caption]) -> Layer:
        rooms, count = self.shapes.rooms, len(self.shapes.rooms)
        usual_types = {"porch": "outdoor", "lift": "lift"}
        columns = {
            "room_id": np.arange(1, count + 1),
            "name": np.array([" / ".join(caption.names) or None for caption in said], object),
            "number": np.array([" / ".join(caption.numbers) or None for caption in said], object),
            "type": np.array(
                [one.type or usual_types.get(name) for one, name in zip(said, rooms["class"], strict=True)], object
            ),
            "level": self._levels(rooms["drawing"]),
            "area_m2": (shapely.area(rooms.geometry) * self.scale.metres**2).round(3),
            "scale_source": filled(count, self.scale.source),
        }
        return self._add("rooms", Layer(rooms.geometry, columns | rooms.columns))

    def _levels(self, drawings: Integers) -> np.ndarray:
        levels, count = list(self.options.levels), drawings.max(initial=1)
        if len(levels) not in (0, 1, count):
            raise FloorgraphError(
                f"LEVELS has {len(levels)} levels, and the sheet has {count} separate drawings. Give one for each."
            )
        if levels:
            return np.ma.array(levels * (count // len(levels)))[drawings - 1]
        # Without LEVELS, a drawing keeps the level that most of its rooms had.
        found = np.ma.masked_all(len(drawings), int)
        if before := self.earlier.get("rooms"):
            inside = moved(shapely.point_on_surface(self.shapes.rooms.geometry), ~self.shapes.frame)
            had = np.r_[before.numbers("level"), np.nan][holder_of(polygonal(before.geometry), inside)]
            for drawing in np.unique(drawings[np.isfinite(had)]):
                found[drawings == drawing] = statistics.mode(had[(drawings == drawing) & np.isfinite(had)])
        return found

    def _walls(self) -> Layer:
        walls = self.shapes.walls
        return self._add(
            "walls", walls.having({"area_m2": (shapely.area(walls.geometry) * self.scale.metres**2).round(4)})
        )

    def _openings(self, passages: Passages) -> Layer:
        openings, sides = self.shapes.openings, passages.rooms[: passages.openings]
        columns = {
            "class": openings["class"],
            "width_m": self._metres(openings["width"]),
            "room_a": self._room_ids(sides[:, 0]),
            "room_b": self._room_ids(sides[:, 1]),
            "scale_source": filled(len(openings), self.scale.source),
            "drawing": openings["drawing"],
        }
        return self._add("openings", Layer(openings.geometry, columns))

    def _wall_lines(self, solids: Geometries) -> None:
        lines, thickness = centre_lines(shapely.union_all(shapely.buffer(solids, 1e-4, join_style="mitre")))
        ends = shapely.get_coordinates(lines).reshape(-1, 2, 2)
        across = (ends[:, 1] - ends[:, 0])[:, ::-1] * (1, -1) / shapely.length(lines)[:, None]
        beside = (
            ends.mean(1)[:, None] + np.array([-1, 1])[:, None] * (across * (thickness / 2 + 0.08)[:, None])[:, None]
        )
        open_air = np.r_[self.shapes.outdoors, self.rooms.geometry[self.rooms["class"] == "porch"]]
        exterior = holder_of(open_air, shapely.points(beside.reshape(-1, 2))).reshape(-1, 2).max(1) >= 0
        self._add("wall_lines", Layer(lines, {"thickness_m": self._metres(thickness), "exterior": exterior}))
