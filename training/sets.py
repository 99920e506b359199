"""The labelled sets, with what their labels really say."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyogrio
import shapely

from floorgraph.core.base.classes import CLASSES
from floorgraph.core.geometry.arrays import Geometries, Integers
from floorgraph.core.learning.examples import ANYTHING, bits
from floorgraph.core.results.storage import layer_names

from .recipe import RECIPE

FLOOR = bits(["room", "object", "stair", "swing", "lift"])
OUTDOORS = bits(["outside", "porch", "railing", "object", "stair", "swing", "void"])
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
    rooms: Geometries | None = None  # enclosures, where the set tells them
    loose_doorways: bool = False  # a doorway may lie partly in what is labelled as its swing


def pictures(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in (".png", ".jpg"))


def validation_plans(folder: Path) -> list[Path]:
    """About one in six of a `train` folder, drawn by name, so that sets that share buildings hold out the same ones."""
    options, plans = RECIPE["sets"].get(folder.parent.name, {}), pictures(folder)

    def building(path: Path) -> str:
        return path.stem.partition("-")[0] if options.get("named_by_building") else path.stem

    ranked = sorted({building(path) for path in plans}, key=lambda name: zlib.crc32(name.encode()))
    held_out = ranked[: options.get("held_out", len(ranked) // 6)] if folder.with_name("test").exists() else []
    return [path for path in plans if building(path) in held_out]


def label_layer(plans: Path, name: str, layer: str) -> dict[str, np.ndarray]:
    """Its columns, and `shape`. Empty if the set has no such layer."""
    labels = plans / name / "labels.gpkg"
    if layer not in layer_names(labels):
        return {}
    meta, _, wkb, values = pyogrio.raw.read(labels, layer=layer)
    return dict(zip(meta["fields"], values, strict=True)) | {"shape": shapely.from_wkb(wkb)}


def labelled_plans(plans: Path, name: str, split: str = "train") -> list[LabelledPlan]:
    options = RECIPE["sets"].get(name, {})
    truths, enclosures, sheets = (label_layer(plans, name, layer) for layer in ("truth", "rooms", "sheets"))
    meaning, scales = (
        _meaning(set(truths["class"]), options),
        dict(zip(sheets.get("plan", []), sheets.get("pixels_per_metre", []), strict=True)),
    )
    found, held_out = [], validation_plans(plans / name / "train")
    for path in pictures(plans / name / split):
        truth, classes = (truths[column][truths["plan"] == path.stem] for column in ("shape", "class"))
        scale = options.get("pixels_per_metre") or scales.get(path.stem) or _scale_from_doors(truth[classes == "door"])
        rough_scale = shapely.length(truth[classes == "wall"]).sum() / 2 / WALL_LENGTH_M
        allowed = np.array([meaning[label] for label in classes])
        rooms = None
        if enclosures:
            rooms = shapely.make_valid(enclosures["shape"][enclosures["plan"] == path.stem], method="structure")
        elif "floor" in classes:
            rooms = shapely.get_parts(truth[np.isin(classes, ["floor", "porch"])])
        if loose := options.get("openings_include_swings", False):
            truth, allowed = _doorways_apart(truth, classes, allowed, rooms, scale or rough_scale)
        if "outline_slack_m" in options:  # only the middle of each room is surely floor
            truth = shapely.buffer(rooms, -options["outline_slack_m"] * scale, join_style="mitre")
            allowed = np.full(len(truth), FLOOR)
        if options.get("bare_paper_is_outside"):
            paper = shapely.union_all(truths["shape"][truths["plan"] == path.stem]).envelope
            paper -= shapely.union_all(shapely.buffer(rooms, 2 * options["outline_slack_m"] * scale))
            truth, allowed = np.r_[[paper], truth], np.r_[bits(["outside"]), allowed]
        found.append(
            LabelledPlan(path, truth, allowed, scale or rough_scale, scale is not None, path in held_out, rooms, loose)
        )
    return found


def _meaning(labels: set[str], options: dict) -> dict[str, int]:
    meaning = {name: bits([name]) for name in CLASSES}
    meaning |= {"floor": FLOOR, "unlabelled": ANYTHING, "other": ANYTHING ^ bits(labels & set(CLASSES))}
    meaning["barrier"] = bits(["wall", "window", "door", "railing"])
    meaning["outside"] |= bits(["void"])
    if "swing" not in labels:
        meaning["porch"] |= bits(["swing", "object", "stair"])
        meaning["outside"] |= bits(["swing"]) if "porch" in labels else OUTDOORS
    if options.get("railings_are_walls"):
        meaning["wall"] |= bits(["railing"])
        meaning["window"] |= bits(["railing"])
    if options.get("glazing_is_wall"):
        meaning["wall"] |= bits(["window"])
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
