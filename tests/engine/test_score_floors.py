"""The shipped models on generated plans that no training has seen. Each floor lies a few rooms under today's score."""

import numpy as np
import pytest

from drawn import indoor_rooms, matched
from floorgraph.core.classify.classify import classify
from floorgraph.core.classify.model import load_model
from floorgraph.core.geometry.ground import moved
from floorgraph.core.graph.graph import build_graph
from floorgraph.core.regions.vectorize import vectorize
from floorgraph.core.rooms.shapes import find_shapes
from floorgraph.core.sources.reading import Plan
from floorgraph.core.sources.tone import dark_on_light
from floorgraph.core.synthetic.plans import generate

FIRST_SEED, PLANS = 900_000_000, 6
KINDS = {  # trade, genre, and the floors of room F1 and of the share that is right, for the default and open editions
    "homes": ("home", "drawing", (0.9, 0.82), (0.86, 0.78)),
    "record drawings": ("school", "as-built", (0.34, 0.51), (0.76, 0.65)),
    "coarse hospitals": ("hospital", "thumbnail", (0.7, 0.52), (0.65, 0.43)),
    "campus maps": ("office", "campus map", (0.6, 0.67), (0.82, 0.72)),
    "line maps": ("office", "line map", (0.67, 0.65), (0.77, 0.65)),
    "escape plans": ("school", "escape plan", (0.4, 0.36), (0.44, 0.43)),
    "directories": ("office", "directory", (0.63, 0.39), (0.57, 0.33)),
}


@pytest.mark.parametrize("edition", ["default", "open"])
@pytest.mark.parametrize("kind", KINDS)
def test_rooms_are_found_no_worse_than_before(kind, edition):
    trade, genre, *floors = KINDS[kind]
    least_f1, least_right = floors[edition == "open"]
    model, counts = load_model(edition), np.zeros(4)
    for seed in range(FIRST_SEED, FIRST_SEED + PLANS):
        plan = generate(seed, trade=trade, genre=genre, size=(11, 9) if trade == "home" else (24, 14))
        picture = dark_on_light(plan.picture)
        regions = classify(vectorize(Plan("", picture), model.reader.hints(picture)), model)
        shapes = find_shapes(regions, build_graph(regions), {}, np.array([], object))
        found = moved(shapes.rooms.geometry[shapes.rooms["class"] != "porch"], ~shapes.frame)
        true = indoor_rooms(plan)
        counts += (matched(found, true, 0.5), matched(found, true, 0.8), len(found), len(true))
    hits, right, found, true = counts
    assert 2 * hits / (found + true) >= least_f1
    assert right / true >= least_right
