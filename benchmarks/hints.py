"""The hint network alone, with no scale given: each pixel takes its likeliest class, and is traced as it is."""

import functools
from pathlib import Path

import cv2
import numpy as np
import shapely
from rasterio import features
from rasterio.transform import Affine

from floorgraph.core.base.choices import EDITIONS
from floorgraph.core.base.classes import CLASSES
from floorgraph.core.geometry.layers import Layer, filled, stacked
from floorgraph.core.hints.hints import STRUCTURE
from floorgraph.core.results.storage import write_layers
from floorgraph.core.sources.reading import read_plan
from training.sets import pictures

from .bench import SETS, Bench, on_all_cores, table, with_cvc_mean

SMALLEST_ROOM_M2, SMALLEST_OPENING_M2 = 0.5, 0.05


def _trace(edition: str, results: Path, path: Path) -> None:
    from floorgraph.core.classify.model import load_model

    plan = read_plan(path)
    hints = load_model(edition).reader.hints(plan.picture)
    likeliest = np.argmax([cv2.resize(layer, None, fx=2, fy=2) for layer in hints.probabilities], axis=0)
    pixels = plan.transform @ Affine.scale(*np.divide(plan.picture.shape[1::-1], likeliest.shape[::-1]))

    def among(*classes: str) -> np.ndarray:
        return np.isin(likeliest, [CLASSES.index(name) for name in classes])

    def traced(mask: np.ndarray, name: str, least_m2: float) -> Layer:
        shapes = np.array(
            [shapely.geometry.shape(s) for s, _ in features.shapes(mask.view(np.uint8), mask, transform=pixels)], object
        )
        shapes = shapes[shapely.area(shapes) >= least_m2 * hints.pixels_per_metre**2]
        return Layer(shapes, {"class": filled(len(shapes), name)})

    spaces = cv2.connectedComponents((~among(*STRUCTURE)).view(np.uint8), connectivity=4)[1]
    indoors = np.bincount(spaces.ravel(), among("outside", "porch").ravel()) < 0.5 * np.bincount(spaces.ravel())
    layers = {
        "walls": traced(among("wall"), "wall", 0),
        "rooms": traced(indoors[spaces] & (spaces > 0), "room", SMALLEST_ROOM_M2),
        "openings": stacked([traced(among(name), name, SMALLEST_OPENING_M2) for name in ("door", "window")]),
    }
    write_layers(results / f"{path.stem}.gpkg", layers)


def measure(bench: Bench) -> None:
    for edition in EDITIONS:
        figures = {}
        for name in SETS[:-1]:
            results = bench.work / f"hints-{edition}" / name
            on_all_cores(functools.partial(_trace, edition, results), pictures(bench.folder(name)))
            figures[name] = bench.scored(bench.folder(name), results)
        table(
            f"The hint network alone, {edition} edition", with_cvc_mean(figures), ("wall_iou", "room_f1", "opening_f1")
        )
