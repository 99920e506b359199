"""Assemble a result's rooms again, with all that it remembers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..base.schema import ASSEMBLED, DIVIDERS, EDGES, REGIONS, ROOMS, TEXTS, UNMATCHED
from ..geometry.ground import unit_of
from ..geometry.layers import Layer, stacked
from ..geometry.plans import each_plan, of_plan
from ..graph.graph import RegionGraph
from ..graph.partition import corrections_of
from ..rooms.assemble import Assembly, Options, TextReader, require_classes
from ..rooms.scale import UNKNOWN, USER
from ..sheet.vocabulary import load_vocabulary
from .carrying import carry_features, superseded, with_earlier_levels
from .recutting import with_current_edges
from .result import Result

PER_INCH = (1.0, 2.54, 25.4)  # the units of paper
SAME_UNIT = 0.005  # files round their resolution


def rebuilt(
    result: Result,
    tell: Callable[[str], None],
    levels: Sequence[int] = (),
    read_texts: TextReader | None = None,
    graph: RegionGraph | None = None,
) -> Result:
    """`graph` saves building it again, where there is one plan."""
    require_classes(result[REGIONS])
    record, nothing = result.record, Layer(np.array([], object), crs=result.crs)
    fixed, upright = record.fixed_scale, result.frame @ record.transform
    options = Options(
        record.settings.roles,
        fixed and 1 / fixed.metres,
        levels,
        load_vocabulary(record.settings.words),
        read_texts,
        scale_source=fixed.source if fixed and fixed.source else USER,
        may_be_lengths=_may_be_lengths(result),
        degrees=-math.degrees(math.atan2(upright.d, upright.a)),
    )
    parts: dict[str, list[Layer]] = {}

    def finish(plan: str | None, name: str, made: Layer) -> Layer:
        if name not in result:
            return made  # and so dropping a layer brings back what was deleted from it
        earlier, deleted = (of_plan(layer, plan) for layer in (result[name], result.deleted.get(name, nothing)))
        made = with_earlier_levels(made, earlier) if name == ROOMS and not levels else made
        made, lost = carry_features(made, earlier, deleted, ASSEMBLED[name], result.near)
        parts.setdefault(UNMATCHED + name, []).append(lost)
        return made

    scales, graphs = [], []
    for _, regions in each_plan(result[REGIONS]):
        plan = regions.text("plan")[0]
        texts, dividers = (of_plan(result.layers.get(name, nothing), plan) for name in (TEXTS, DIVIDERS))
        own = replace(
            options, texts=texts, dividers=dividers, corrected_edges=corrections_of(regions, result.layers.get(EDGES))
        )
        assembly = Assembly(regions, own, graph, partial(finish, plan))
        scales.append(assembly.scale)
        graphs.append(assembly.graph)
        for name, layer in assembly.layers.items():
            parts.setdefault(name, []).append(layer)
        for note in assembly.notes:
            tell(note)
    for name, lost in _of_absent_plans(result).items():
        parts.setdefault(name, []).append(lost)
    layers = {name: stacked(layers) for name, layers in parts.items()}
    # An empty layer of dividers is there for the user to draw in.
    result = with_current_edges(result, graphs).with_layers({DIVIDERS: result.layers.get(DIVIDERS, nothing)} | layers)
    return result.with_record(scale=fixed or (scales[0] if len(scales) == 1 else UNKNOWN))


def _of_absent_plans(result: Result) -> dict[str, Layer]:
    """The user's work on those of a file's several plans that no longer have regions."""
    present, left = set(result[REGIONS].text("plan")) | {None}, {}
    for name in (name for name in (*ASSEMBLED, TEXTS) if name in result):
        layer, plans = result[name], result[name].text("plan")
        if len(set(plans) - {None}) > 1 and len(layer := layer.rows(np.array([one not in present for one in plans]))):
            if name == TEXTS:
                left[name] = layer
            else:
                left[UNMATCHED + name] = superseded(layer, layer.rows(np.arange(0)), ASSEMBLED[name])
    return left


def _may_be_lengths(result: Result) -> bool:
    """Whether coordinates without a CRS could be metres or feet. Pixels are not, and nor is a world file of paper."""
    source, pixel = result.record.source, unit_of(result.record.transform)
    if result.record.placed:
        return False  # its scale is settled
    if source is None:
        return True
    on_paper = source.dpi and any(abs(pixel * source.dpi / unit - 1) < SAME_UNIT for unit in PER_INCH)
    return not on_paper and not math.isclose(pixel * (result.record.zoom or 1), 1)
