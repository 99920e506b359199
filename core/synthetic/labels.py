"""Generated plans as a labelled set: FOLDER/SPLIT/NAME.png, with their labels in FOLDER/labels.gpkg."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from ..geometry.layers import Layer, filled, stacked
from ..results.storage import write_layers
from .layout import VOIDS
from .plans import GeneratedPlan


def label_layers(name: str, plan: GeneratedPlan) -> dict[str, Layer]:
    def layer(shapes: Iterable, **columns: Iterable) -> Layer:
        geometry = np.array(list(shapes), object)
        values = {
            field: np.array(list(column), bool if field == "optional" else object) for field, column in columns.items()
        }
        return Layer(geometry, {"plan": filled(len(geometry), name), **values})

    shapes, classes = plan.truth()
    openings, rooms = plan.shapes("door", "window"), [room for room in plan.rooms if room.use not in VOIDS]
    return {
        "truth": layer(shapes, **{"class": classes}),
        "openings": layer((shape for shape, _ in openings), **{"class": (kind for _, kind in openings)}),
        "rooms": layer(
            (room.shape for room in rooms),
            optional=(room.use == "porch" for room in rooms),
            **{field: [getattr(room, field) for room in rooms] for field in ("use", "name", "number")},
        ),
    }


def write_set(folder: Path, plans: Iterable[tuple[str, GeneratedPlan]]) -> None:
    """`plans` are named like "train/7"."""
    labels = []
    for name, plan in plans:
        path = folder / f"{name}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(plan.picture).save(path, compress_level=1)
        labels.append(label_layers(path.stem, plan))
    write_layers(folder / "labels.gpkg", {name: stacked([one[name] for one in labels]) for name in labels[0]})
