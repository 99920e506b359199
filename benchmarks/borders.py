"""What the border network is worth: the same cells joined by it, by a threshold, and by the labels."""

import functools
from collections import Counter
from pathlib import Path

import numpy as np

from floorgraph.core.classify.borders import verdict_columns
from floorgraph.core.geometry.ground import moved
from floorgraph.core.geometry.layers import Layer
from floorgraph.core.graph.cells import CellGraph
from floorgraph.core.graph.graph import RegionGraph, build_graph
from floorgraph.core.results.storage import read_layer
from floorgraph.core.rooms.shapes import find_shapes
from training.borders import true_separation
from training.sets import LabelledPlan, pictures

from .bench import Bench, on_all_cores, table
from .buildings import folders

THRESHOLDS = (0.2, 0.35, 0.5, 0.65, 0.8)


def room_counts(bench: Bench, picture: Path, regions: Layer, graph: RegionGraph) -> Counter:
    """As `score.py` counts the rooms of these regions."""
    score, labels, counts = bench.script("score"), picture.parent.with_name("labels.gpkg"), Counter[tuple]()
    shapes = find_shapes(regions, graph, {}, np.array([], object))
    rooms = [{"geometry": room} for room in moved(shapes.rooms.geometry, ~shapes.frame)]
    truth, true_rooms = (score.read_layer(labels, layer, picture.stem) for layer in ("truth", "rooms"))
    score.count_rooms(counts, score.surveyed(rooms, truth), true_rooms, None)
    return counts


def joined_every_way(bench: Bench, picture: Path, regions: Layer) -> dict[str, Counter]:
    graph = build_graph(regions)
    cells = CellGraph(graph, regions.classes())
    true_rooms = bench.script("score").read_layer(picture.parent.with_name("labels.gpkg"), "rooms", picture.stem)
    rooms, nothing = np.array([row["geometry"].buffer(0) for row in true_rooms], object), np.array([], object)
    separate, weights = true_separation(
        cells, regions.geometry, LabelledPlan(picture, nothing, nothing.astype(int), 1, False, False, rooms)
    )
    ways = {"all joined": np.zeros(len(separate))}
    ways |= {f"threshold {level}": 0.5 + (cells.outline_strengths - level) / 2 for level in THRESHOLDS}
    ways["as the labels say"] = np.where(weights > 0, separate, cells.outline_strengths)
    judged = {way: regions.having(verdict_columns(cells, odds)) for way, odds in ways.items()} | {
        "graph network": regions
    }
    return {way: room_counts(bench, picture, layer, graph) for way, layer in judged.items()}


def _counted(bench: Bench, results: Path, picture: Path) -> dict[str, Counter]:
    return joined_every_way(bench, picture, read_layer(results / f"{picture.stem}.gpkg", "regions"))


def measure(bench: Bench) -> None:
    rows: dict[str, dict[str, object]] = {}
    for name, plans in (folders(bench) | {name: bench.folder(name) for name in ("cubicasa", "cvc-black")}).items():
        results = bench.digitized(plans, "default", "--edition", "default")
        counted = on_all_cores(functools.partial(_counted, bench, results), pictures(plans))
        for way in counted[0]:
            figures = bench.script("score").figures(sum((plan[way] for plan in counted), Counter()))
            rows.setdefault(way, {})[name] = f"{figures['room_f1']:.3f} / {figures.get('room_right', 0):.3f}"
    table("room_f1 / room_right of the same cells", rows)
