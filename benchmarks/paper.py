"""Song and Yu's Table 1, on their own polygons and split, and the default network beside it."""

import functools
import zipfile
from pathlib import Path

import numpy as np

from floorgraph.core.base.choices import NETWORKS
from floorgraph.core.geometry.layers import Layer
from floorgraph.core.learning.labelled import labelled_graphs
from floorgraph.core.learning.scores import scores_of
from floorgraph.core.results.storage import read_layer, write_layers
from training.sets import pictures

from .bench import Bench, floorgraph, on_all_cores, table

EPOCHS, LSTM_EPOCHS = 100, 40  # the paper has 1000 and 300
COLUMNS = ("object", "wall", "window", "door", "stair", "room", "porch", "outside", "micro F1")
TABLE_1 = {
    "gin-mean": (0.9001, 0.8009, 0.9176, 0.8029, 0.5453, 0.8092, 0.6719, 0.7879, 0.8577),
    "gcn": (0.9113, 0.8118, 0.9142, 0.8154, 0.5398, 0.8325, 0.54, 0.7453, 0.8658),
    "gin-max": (0.9241, 0.8842, 0.9454, 0.8816, 0.5968, 0.8833, 0.75, 0.7849, 0.9025),
    "dwgnn-mean": (0.9392, 0.8485, 0.9367, 0.8942, 0.7653, 0.903, 0.6982, 0.9038, 0.9137),
    "dwgnn-max": (0.9429, 0.8571, 0.9456, 0.898, 0.7854, 0.9133, 0.7215, 0.9048, 0.9201),
    "dwgnn-sum": (0.9441, 0.8648, 0.9428, 0.9054, 0.7612, 0.9164, 0.7268, 0.9119, 0.9214),
    "gin-sum": (0.9445, 0.8991, 0.9783, 0.9063, 0.6572, 0.9067, 0.7352, 0.8664, 0.9283),
    "dwgnn-lstm": (0.9597, 0.9224, 0.971, 0.94, 0.7913, 0.9313, 0.7849, 0.9233, 0.9471),
    "sage-pool": (0.9586, 0.9157, 0.9765, 0.941, 0.7675, 0.9377, 0.8449, 0.9289, 0.9478),
    "sage-lstm": (0.9708, 0.9466, 0.9896, 0.9557, 0.8341, 0.9617, 0.8832, 0.9625, 0.9651),
}


def halves(bench: Bench) -> Path:
    """A folder with train.gpkg, and the test half as truth.gpkg and, without its classes, test.gpkg."""
    folder = bench.work / "authors"
    with zipfile.ZipFile(bench.shared / "plans/song-yu/authors.gpkg.zip") as archive:
        authors = read_layer(archive.extract("authors.gpkg", folder), "authors")
    training = np.isin(authors["plan"], [path.stem for path in pictures(bench.folder("song-yu", "train"))])
    test = authors.rows(~training)
    for name, layer in {
        "train": authors.rows(training),
        "truth": test,
        "test": Layer(test.geometry, {"plan": test["plan"]}),
    }.items():
        write_layers(folder / f"{name}.gpkg", {"regions": layer})
    return folder


def trained(folder: Path, network: str) -> dict[str, object]:
    model, classified = folder / f"{network}.safetensors", folder / f"{network}.gpkg"
    epochs = () if network == "default" else ("--epochs", LSTM_EPOCHS if network.endswith("lstm") else EPOCHS)
    cost = floorgraph("train", folder / "train.gpkg", "--network", network, *epochs, "--output", model)
    floorgraph("classify", folder / "test.gpkg", "--model", model, "--output", classified)
    found = read_layer(classified, "regions")
    scores = scores_of(
        labelled_graphs([read_layer(folder / "truth.gpkg", "regions")]),
        [found["class"][rows] for rows in found.plans()],
    )
    overall = {"micro F1": scores.by_count.micro_f1, "macro F1": scores.by_count.macro_f1, "seconds": round(cost.cpu)}
    return dict(zip(scores.classes, scores.by_count.f1.tolist(), strict=True)) | overall


def measure(bench: Bench) -> None:
    networks, rows = [*TABLE_1, "default"], {}
    for network, ours in zip(networks, on_all_cores(functools.partial(trained, halves(bench)), networks), strict=True):
        if network in TABLE_1:
            rows[f"{NETWORKS[network]}, paper"] = dict(zip(COLUMNS, TABLE_1[network], strict=True))
        rows[f"{NETWORKS[network]}, ours"] = ours
    table("F1 by count on the authors' polygons", rows, (*COLUMNS, "macro F1", "seconds"))
