"""The paper's large-building experiment (section 4.5) on seven generated floors, since its own are not public."""

import functools
from pathlib import Path

import numpy as np

from floorgraph.core.base.choices import NETWORKS
from floorgraph.core.geometry.coverage import holder_of
from floorgraph.core.geometry.layers import Layer, stacked
from floorgraph.core.learning.labelled import labelled_graphs
from floorgraph.core.learning.train import Options, train
from floorgraph.core.regions.corrections import transfer_labels
from floorgraph.core.regions.vectorize import Settings, vectorize
from floorgraph.core.results.storage import read_layer, write_layers
from floorgraph.core.sources.reading import Plan
from floorgraph.core.synthetic.plans import generate
from floorgraph.core.synthetic.style import Style

from .bench import Bench, on_all_cores, table

EPOCHS = 120
COMPARED = ("gin-sum", "sage-pool", "dwgnn-sum")
CAD = Style(thresholds=2, lettering="none", dimensions=False, title_block=False, furniture="fitted")
# The paper's nine classes. Its X-rooms are crossed-out voids, and it has no class for the outside.
BY_CLASS = {"swing": "door", "railing": "wall", "porch": "room", "outside": None}
BY_USE = {"corridor": "corridor", "shaft": "x-room"}


def _floor(seed: int) -> Layer:
    plan = generate(seed, trade="school", size=(48, 26), pixels_per_metre=50, style=CAD, wear=False)
    shapes, classes = plan.truth()
    room = holder_of(
        np.array([room.shape for room in plan.rooms], object), np.array([shape.point_on_surface() for shape in shapes])
    )
    names = [
        BY_USE.get(plan.rooms[at].use, name) if name == "room" else BY_CLASS.get(name, name)
        for name, at in zip(classes, room, strict=True)
    ]
    regions = vectorize(Plan(str(seed), plan.picture), settings=Settings(buffered=True))
    return transfer_labels(regions, Layer(shapes, {"class": np.array(names, object)}))


def _seven_folds(path: Path, case: tuple[str, bool]) -> dict[str, float]:
    scores = train(labelled_graphs([read_layer(path, "regions")]), Options(case[0], "paper", EPOCHS, 7, case[1])).scores
    return dict(zip(scores.classes, scores.by_count.f1.tolist(), strict=True)) | {"micro F1": scores.by_count.micro_f1}


def measure(bench: Bench) -> None:
    path = bench.work / "floors.gpkg"
    write_layers(path, {"regions": stacked(on_all_cores(_floor, range(7)))})
    cases = [(network, augmented) for network in COMPARED for augmented in (False, True)]
    figures = on_all_cores(functools.partial(_seven_folds, path), cases)
    table(
        "Seven synthetic floors, seven folds, the paper's four features",
        {NETWORKS[n] + ", augmented" * a: row for (n, a), row in zip(cases, figures, strict=True)},
    )
