"""The labelled sets, with what their labels really say."""

import tomllib
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyogrio
import shapely

from floorgraph.core.base.classes import CLASSES
from floorgraph.core.geometry.arrays import Geometries, Integers
from floorgraph.core.hints.examples import ANYTHING, bits

RECIPE = tomllib.loads(Path(__file__).with_name("sets.toml").read_text(encoding="utf-8"))
GENERATED = "generated"
FLOOR = bits(["room", "object", "stair", "swing", "lift"])
OUTDOORS = bits(["outside", "porch", "railing", "object", "stair", "swing"])
DOOR_WIDTH_M = 0.8
WALL_LENGTH_M = 55.0  # of a usual flat: a rough scale for the sets that label nothing but walls


@dataclass(frozen=True)
class LabelledPlan:
    path: Path
    shapes: Geometries  # in pixels, y = -row; later ones lie on top
    allowed: Integers  # `bits` of the classes that each shape could be
    pixels_per_metre: float
    scale_is_known: bool
    held_out: bool
    loose_doorways: bool = False  # a doorway may lie partly in what is labelled as its swing


def pictures(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in (".png", ".jpg"))


def validation_plans(folder: Path) -> list[Path]:
    """One in six of a `train` folder, drawn by name, so that sets that share buildings hold out the same ones."""
    ranked = sorted(pictures(folder), key=lambda path: zlib.crc32(path.stem.encode()))
    return sorted(ranked[: len(ranked) // 6]) if folder.with_name("test").exists() else []


def labelled_plans(plans: Path, name: str, split: str = "train") -> list[LabelledPlan]:
    options = RECIPE["sets"].get(name, {})
    labels = plans / name / "labels.gpkg"
    meta, _, wkb, values = pyogrio.raw.read(labels, layer="truth")
    columns, shapes = dict(zip(meta["fields"], values, strict=True)), shapely.from_wkb(wkb)
    meaning = _meaning(set(columns["class"]), options)
    found, held_out = [], validation_plans(plans / name / "train")
    for path in pictures(plans / name / split):
        own = columns["plan"] == path.stem
        truth, classes = shapes[own], columns["class"][own]
        scale = options.get("pixels_per_metre") or _scale_from_doors(truth[classes == "door"])
        rough_scale = shapely.length(truth[classes == "wall"]).sum() / 2 / WALL_LENGTH_M
        allowed = np.array([meaning[label] for label in classes])
        if options.get("openings_include_swings"):
            rooms = shapely.from_wkb(pyogrio.raw.read(labels, layer="rooms", where=f"plan = '{path.stem}'")[2])
            truth, allowed = _doorways_apart(truth, classes, allowed, rooms, scale or rough_scale)
        loose = options.get("openings_include_swings", False)
        found.append(
            LabelledPlan(path, truth, allowed, scale or rough_scale, scale is not None, path in held_out, loose)
        )
    return found


def _meaning(labels: set[str], options: dict) -> dict[str, int]:
    meaning = {name: bits([name]) for name in CLASSES}
    meaning |= {"floor": FLOOR, "unlabelled": ANYTHING, "other": ANYTHING ^ bits(labels & set(CLASSES))}
    if "swing" not in labels:
        meaning["porch"] |= bits(["swing", "object", "stair"])
        meaning["outside"] |= bits(["swing"]) if "porch" in labels else OUTDOORS
    if options.get("railings_are_walls"):
        meaning["wall"] |= bits(["railing"])
        meaning["window"] |= bits(["railing"])
    return meaning


def _scale_from_doors(doors: Geometries) -> float | None:
    if not len(doors):
        return None
    corners = shapely.get_coordinates(shapely.oriented_envelope(doors)).reshape(-1, 5, 2)
    return float(np.median(np.linalg.norm(np.diff(corners, axis=1), axis=2).max(1))) / DOOR_WIDTH_M


def _doorways_apart(
    truth: Geometries, classes: np.ndarray, allowed: Integers, rooms: Geometries, scale: float
) -> tuple[Geometries, Integers]:
    """Split openings that were outlined with their swings and sills: only the part between the jambs is certain."""
    walls, indoors = (shapely.union_all(shapely.make_valid(part)) for part in (truth[classes == "wall"], rooms))
    near_walls = walls.buffer(0.06 * scale, join_style="mitre")
    storey = indoors.buffer(0.17 * scale, join_style="mitre").buffer(-0.17 * scale, join_style="mitre")
    between_rooms = storey - indoors.buffer(0.002 * scale) - near_walls
    shapes, meanings = list(truth), list(allowed)
    for index in np.flatnonzero(np.isin(classes, ["door", "window"])):
        opening, kind = shapely.make_valid(truth[index]), classes[index]
        unroofed = opening.buffer(0.04 * scale) - indoors
        doorway = (walls & unroofed).convex_hull & unroofed - walls
        gaps = shapely.get_parts(between_rooms & opening.buffer(0.15 * scale, join_style="mitre"))
        joining = shapely.dwithin(gaps[:, None], shapely.get_parts(indoors), 0.01 * scale).sum(1) > 1
        doorway |= shapely.union_all(gaps[joining])
        # Slivers between a wall and its loosely outlined room are no part of it.
        doorway = doorway.buffer(0)
        doorway &= (doorway - near_walls).buffer(0.09 * scale, join_style="mitre")
        # Widened a little, since the rooms were outlined loosely and leave some doorways a hair wide.
        doorway = doorway.buffer(0.02 * scale, join_style="mitre") - walls
        shapes[index] = opening - indoors - doorway
        meanings[index] |= bits(["swing", "outside", "porch"])
        shapes += [opening & indoors - doorway, doorway]
        meanings += [bits(["swing"]) if kind == "door" else FLOOR, bits([kind])]
    areas = shapely.buffer(shapes, 0)
    return areas[~shapely.is_empty(areas)], np.array(meanings)[~shapely.is_empty(areas)]
