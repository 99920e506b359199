"""The layers that Floorgraph writes: their names, their geometry and what their fields mean."""

from collections.abc import Mapping
from dataclasses import dataclass, field

REGIONS, EDGES, NODES = "regions", "edges", "nodes"
ROOMS, WALLS, OPENINGS = "rooms", "walls", "openings"
WALL_LINES, ROUTES, PROBLEMS = "wall_lines", "routes", "problems"
TEXTS, DIVIDERS, SHEET, SEGMENTS = "texts", "dividers", "sheet", "segments"
UNMATCHED = "unmatched_"  # and a layer's name: the user's work on that layer which found no place
PAGE_PICTURE = ".page.tif"  # how the name of a result's own copy of its picture ends


@dataclass(frozen=True)
class Schema:
    geometry: str = "MultiPolygon"
    fields: tuple[str, ...] = ()  # those of an assembled layer that a user may type over; any others are the user's
    measures: Mapping[str, int] = field(default_factory=dict)  # fields in metres, to this power
    id_field: str | None = None
    kind_field: str | None = None  # tells apart features that lie in one place


ASSEMBLED = {
    ROOMS: Schema(
        fields=("name", "number", "type", "level", "area_m2", "scale_source", "class", "drawing"),
        measures={"area_m2": 2},
        id_field="room_id",
    ),
    WALLS: Schema(fields=("class", "drawing", "area_m2"), measures={"area_m2": 2}),
    OPENINGS: Schema(
        fields=("class", "width_m", "room_a", "room_b", "scale_source", "drawing"), measures={"width_m": 1}
    ),
    WALL_LINES: Schema("LineString", ("thickness_m", "exterior"), {"thickness_m": 1}),
    ROUTES: Schema("LineString", ("room_id", "length_m"), {"length_m": 1}),
    PROBLEMS: Schema("Point", ("problem", "detail", "room_id"), kind_field="problem"),
}
REMADE = {REGIONS: Schema(id_field="region_id"), EDGES: Schema("LineString"), **ASSEMBLED}
SCHEMAS = {**REMADE, TEXTS: Schema(), DIVIDERS: Schema("MultiLineString"), SHEET: Schema(), NODES: Schema("Point")}
OF_A_RESULT = (*REMADE, TEXTS, DIVIDERS, SHEET, *(UNMATCHED + name for name in REMADE))


def schema_of(name: str) -> Schema:
    return SCHEMAS.get(name.removeprefix(UNMATCHED), Schema())
