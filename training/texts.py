"""Texts for the graph networks to learn from: read from real plans, and made up with errors for generated ones."""

from pathlib import Path

import numpy as np
import shapely

from floorgraph.core.geometry.coverage import holder_of
from floorgraph.core.geometry.layers import Layer
from floorgraph.core.sheet.recognition import read_texts
from floorgraph.core.sheet.vocabulary import load_vocabulary
from floorgraph.core.sources.reading import read_plan
from floorgraph.core.synthetic.plans import GeneratedPlan

from .caches import cached
from .sets import LabelledPlan

LEGIBLE_PIXELS = 5  # the height of lettering below which nothing is read


def texts_of(plan: LabelledPlan, work: Path) -> Layer:
    def read() -> Layer:
        area = shapely.box(*shapely.total_bounds(plan.rooms)).buffer(2 * plan.pixels_per_metre)
        return read_texts(read_plan(plan.path), area, plan.pixels_per_metre, load_vocabulary())

    (work / "texts").mkdir(exist_ok=True)
    return cached(work / "texts" / f"{plan.path.parents[1].name}.{plan.path.stem}.texts", read)


def misread_captions(plan: GeneratedPlan, rng: np.random.Generator) -> Layer:
    """Some captions are missed, and some other lettering passes for a name or a number."""
    corners = shapely.get_coordinates(plan.lettering).reshape(-1, 5, 2)
    boxes = plan.lettering[np.hypot(*(corners[:, 2] - corners[:, 1]).T) > LEGIBLE_PIXELS]
    room = holder_of(np.array([room.shape for room in plan.rooms], object), shapely.centroid(boxes))
    unwritten = [[text for text in (room.number, room.name and "Office") if text] for room in plan.rooms] + [[]]
    missed, mistaken, texts = rng.uniform(0.02, 0.4), rng.choice([0, 0.05, 0.2]), []
    for index, owner in enumerate(room):
        stray = str(rng.choice([str(500 + index), "Office"])) if rng.random() < mistaken else ""
        texts.append(unwritten[owner].pop(0) * (rng.random() > missed) if unwritten[owner] else stray)
    return Layer(boxes, {"text": np.array(texts, object)}).rows(np.array(texts, object).astype(bool))
