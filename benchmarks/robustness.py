"""The cubicasa test plans and their labels, turned, mirrored and resized."""

import functools
from pathlib import Path

import cv2
import numpy as np
from rasterio.transform import Affine

from floorgraph.core.geometry.ground import moved
from floorgraph.core.results.storage import layer_names, read_layer, write_layers
from floorgraph.core.sources.reading import PIXELS
from training.sets import pictures
from training.warping import warped

from .accuracy import FIGURES
from .bench import Bench, on_all_cores, table

CHANGES = {
    "turned by 90°": Affine.rotation(90),
    "turned by 17°": Affine.rotation(17),
    "mirrored": Affine.scale(-1, 1),
    "halved": Affine.scale(0.5),
    "doubled": Affine.scale(2),
}


def _change(folder: Path, changes: dict[str, Affine], path: Path) -> Affine:
    picture, applied = warped(cv2.imread(str(path), cv2.IMREAD_ANYCOLOR), changes[path.stem])
    cv2.imwrite(str(folder / f"{path.stem}.png"), picture)
    return PIXELS @ applied @ PIXELS


def changed_set(source: Path, folder: Path, changes: dict[str, Affine]) -> Path:
    """A copy of a test folder, with labels beside it. `changes` are by plan."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = pictures(source)
    applied = dict(
        zip(
            (path.stem for path in paths), on_all_cores(functools.partial(_change, folder, changes), paths), strict=True
        )
    )
    labels = source.with_name("labels.gpkg")
    layers = {name: read_layer(labels, name) for name in layer_names(labels)}
    layers = {name: layer.rows(np.isin(layer["plan"], [*applied])) for name, layer in layers.items()}
    for layer in layers.values():
        for rows in layer.plans():
            layer.geometry[rows] = moved(layer.geometry[rows], change := applied[layer["plan"][rows[0]]])
            if "pixels_per_metre" in layer:
                layer["pixels_per_metre"][rows] *= abs(change.determinant) ** 0.5
    write_layers(folder.with_name("labels.gpkg"), layers)
    return folder


def measure(bench: Bench) -> None:
    source = bench.folder("cubicasa")
    rows = {"as they are": bench.scored(source, bench.results("cubicasa"))}
    for index, (title, change) in enumerate(CHANGES.items()):
        plans = changed_set(
            source, bench.work / f"changed-{index}" / bench.split, {path.stem: change for path in pictures(source)}
        )
        rows[title] = bench.scored(plans, bench.digitized(plans, "changed"))
    table("cubicasa, changed", rows, FIGURES)
