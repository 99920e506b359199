"""Retraining that mends the cuts too: the hint network learns from corrected regions, which are then cut anew."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from ..base.classes import CLASSES, Role
from ..base.errors import FloorgraphError
from ..base.interface import PLAN_SUFFIXES
from ..base.progress import Progress, within
from ..classify.model import Model
from ..geometry.ground import moved
from ..geometry.layers import Layer
from ..geometry.plans import each_plan
from ..graph.graph import build_graph
from ..graph.partition import corrections_of
from ..regions.corrections import transfer_labels
from ..regions.vectorize import vectorize
from ..results.storage import in_crs
from ..rooms.enclosures import find_parts
from ..sources.reading import PAGE_PICTURE, PIXELS, Plan, page_count, read_plan
from .examples import ANYTHING, Example, bits, labelled_example
from .tuning import tuned

DOOR_WIDTH_M = 0.8


class PicturedPlan(NamedTuple):
    plan: Plan
    regions: Layer
    corrected_edges: Layer


def plans_for(
    layers: Sequence[Layer], sources: Iterable[Path], edges: Sequence[Layer | None] = ()
) -> list[PicturedPlan]:
    """Each labelled plan with its picture, found among files and folders by the `plan` field."""
    paths = [path for source in sources for path in (sorted(source.iterdir()) if source.is_dir() else [source])]
    paths = [path for path in paths if path.suffix.lower() in PLAN_SUFFIXES]
    labelled = [
        (plan, corrections_of(plan, lines))
        for layer, lines in zip_longest(layers, edges)
        for _, plan in each_plan(layer)
        if plan.classes().astype(bool).any()
    ]
    pairs = []
    for regions, corrections in labelled:
        name = regions.text("plan")[0] or ""
        stem, _, page = name.rpartition("-")
        choices: list[tuple[Path, int | None]] = [
            (path, None) for path in paths if name in (path.stem, path.name.removesuffix(PAGE_PICTURE))
        ]
        choices += [
            (path, int(page)) for path in paths if path.stem == stem and page.isdigit() and page_count(path) > 1
        ]
        choices += [(paths[0], None)] if len(paths) == len(labelled) == 1 else []
        if not choices:
            raise FloorgraphError(f'PLANS has no picture of the plan "{name}". Its file must have that name.')
        plan = read_plan(*choices[0])
        regions = in_crs(regions, plan.crs)
        if (
            shapely.area(shapely.intersection(regions.geometry, plan.outline)).sum()
            < 0.8 * shapely.area(regions.geometry).sum()
        ):
            raise FloorgraphError(
                f'The regions of "{name}" do not lie over {choices[0][0].name}. For a placed result, '
                "give its .page.tif."
            )
        pairs.append(PicturedPlan(replace(plan, name=name), regions, in_crs(corrections, plan.crs)))
    return pairs


def with_better_cuts(
    model: Model, pairs: Sequence[PicturedPlan], seconds: float, seed: int, progress: Progress
) -> tuple[Model, list[Layer]]:
    """The model with its own hint network, and the regions that it now cuts, labelled from the corrected ones."""
    examples = [_example(model, *pair) for pair in pairs]
    model = replace(model, hint_network=tuned(model.hints_from(), examples, seconds, seed, within(progress, 0, 0.95)))
    return model, [
        transfer_labels(
            vectorize(plan, model.reader.hints(plan.picture)),
            regions.having({"plan": np.full(len(regions), plan.name, object)}),
        )
        for plan, regions, _ in pairs
    ]


def _example(model: Model, plan: Plan, regions: Layer, corrections: Layer) -> Example:
    shapes, classes = moved(regions.geometry, PIXELS @ ~plan.transform), regions.classes()
    # Of a user's own class the hint network knows nothing, and may go on seeing it as it did.
    allowed = [bits([name]) if name in CLASSES else ANYTHING for name in classes]
    scale = build_graph(Layer(shapes, regions.columns)).units_per_metre or model.reader.scale(plan.picture)
    widths = 2 * shapely.minimum_bounding_radius(shapes[classes == "door"])
    if len(widths) >= 3:  # the corrected doors know better than the network that misread them
        scale = float(np.clip(np.median(widths) / DOOR_WIDTH_M, scale / 2, scale * 2) * scale) ** 0.5
    parts = find_parts(regions, replace(build_graph(regions), polygons=shapes), {}, corrections)
    rooms = parts.polygons[parts.having(Role.SPACE) | parts.having(Role.VOID)]
    return labelled_example(plan.picture, zip(shapes, allowed, strict=True), scale, rooms=rooms)
