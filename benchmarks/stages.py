"""What each stage is worth: the same regions classed by a vote of the hints, by the graph network, and by the truth."""

import functools
from pathlib import Path

import numpy as np
import shapely

from floorgraph.core.base import fields
from floorgraph.core.base.classes import CLASSES
from floorgraph.core.geometry.layers import Layer
from floorgraph.core.geometry.overlap import overlaps
from floorgraph.core.results.storage import read_layer, write_layers
from floorgraph.core.rooms.assemble import assemble
from training.regions import true_classes
from training.sets import LabelledPlan

from .accuracy import FIGURES
from .bench import Bench, on_all_cores, table


def _reclassed(results: Path, into: Path, by_truth: bool, plan: LabelledPlan) -> None:
    regions = read_layer(results / f"{plan.path.stem}.gpkg", "regions")
    votes = np.array(CLASSES, object)[np.column_stack([regions[name] for name in fields.HINTS]).argmax(1)]
    regions = regions.having({"class": true_classes(regions, plan) if by_truth else votes})
    regions = regions.having({"predicted": regions["class"]})
    layers = assemble(regions)
    write_layers(
        into / f"{plan.path.stem}.gpkg",
        {"regions": regions} | {name: layers[name] for name in ("rooms", "walls", "openings")},
    )


def _areas(results: Path, plan: LabelledPlan) -> np.ndarray:
    """(true class, found class), where the truth is one class."""
    regions: Layer = read_layer(results / f"{plan.path.stem}.gpkg", "regions")
    certain = plan.allowed & (plan.allowed - 1) == 0
    found = overlaps(regions.geometry, shapely.make_valid(plan.shapes[certain]))
    areas = np.zeros((len(CLASSES),) * 2)
    np.add.at(
        areas,
        (
            np.log2(plan.allowed[certain][found.second]).astype(int),
            [CLASSES.index(n) for n in regions["class"][found.first]],
        ),
        found.area,
    )
    return areas


def measure(bench: Bench) -> None:
    rows, by_area = {}, {}
    for name in ("cubicasa", "cvc-black"):
        plans, results = bench.labelled(name), bench.results(name)
        folders = {
            "vote of the hints": bench.work / "vote" / name,
            "graph network": results,
            "ceiling": bench.work / "ceiling" / name,
        }
        for way, folder in folders.items():
            if folder != results:
                on_all_cores(functools.partial(_reclassed, results, folder, way == "ceiling"), plans)
            rows[f"{name}, {way}"] = bench.scored(bench.folder(name), folder)
            if name == "cubicasa":
                areas = sum(on_all_cores(functools.partial(_areas, folder), plans))
                f1 = 2 * areas.diagonal() / np.maximum(areas.sum(0) + areas.sum(1), 1)
                by_area[way] = {
                    label: float(value) for label, value, true in zip(CLASSES, f1, areas.sum(1), strict=True) if true
                }
    table("Three ways to class the same regions", rows, FIGURES)
    table("F1 by area on cubicasa", by_area)
