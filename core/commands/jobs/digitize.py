"""`digitize` and `vectorize`: from a plan to a result."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from ...base.choices import EDITIONS
from ...base.progress import Progress, teller, within
from ...base.schema import REGIONS, ROOMS, TEXTS, WALLS
from ...geometry.ground import local_frame, unit_of
from ...graph.graph import build_graph
from ...regions.columns import caption_counts
from ...regions.vectorize import Settings, vectorize
from ...results.guard import Destination
from ...results.rebuilding import rebuilt
from ...results.recutting import outlines_to_keep, reclassified, with_recut_regions
from ...results.result import Result
from ...sources.window import part_of
from ..options import DigitizeOptions, TracingOptions, parse_levels
from .plans import Underlay, has_hints, laid_under, plan_at, with_area
from .settings import given_scale, with_assembly_options

SAME_WORKING_SCALE = 1.15  # the hints are as good within this factor of the true scale


def vectorize_file(options: TracingOptions, progress: Progress) -> None:
    destination = Destination(options.output, several=False)
    result, underlay = _started(destination, options)
    had_texts, (result, read_before) = TEXTS in result, _with_area(result, underlay, options)
    result = _with_regions(result, underlay, options, read_before, progress)
    if not had_texts:  # the output is a single layer; `assemble` reads the same texts again
        result = replace(result, layers={name: layer for name, layer in result.layers.items() if name != TEXTS})
    destination.write(result, picture=underlay.picture_to_keep)


def digitize_file(options: DigitizeOptions, progress: Progress) -> None:
    destination = Destination(options.output)
    result, underlay = _started(destination, options)
    result, read_before = _with_area(with_assembly_options(result, options, underlay.located), underlay, options)

    from ...classify.classify import classify
    from ...classify.model import load_model

    result = _with_regions(result, underlay, options, read_before, within(progress, 0, 0.8))
    graph, model = build_graph(result[REGIONS]), options.chosen_model
    regions = reclassified(result[REGIONS], lambda regions: classify(regions, load_model(model), graph=graph))
    progress(0.9, "")
    read_texts = underlay.text_reader(result, read_before) if options.read_text and not has_hints(regions) else None
    result = rebuilt(
        result.with_layers({REGIONS: regions}), teller(progress), parse_levels(options.levels), read_texts, graph
    )
    result = result.with_record(model=model if model in EDITIONS else str(Path(model).resolve()))
    destination.write(result, picture=underlay.picture_to_keep)
    if not len(result[ROOMS]):
        progress(1, f"No rooms were found in {underlay.plan.name}.")


def _with_area(result: Result, underlay: Underlay, options: TracingOptions) -> tuple[Result, shapely.Geometry | None]:
    """And the area that was worked within before, if this one is larger."""
    before, result = result.record.settings.area, with_area(result, underlay, options)
    has_grown = before is not None and not before.buffer(result.near).covers(result.record.settings.area)
    return result, before if has_grown else None


def _started(destination: Destination, options: TracingOptions) -> tuple[Result, Underlay]:
    plan = plan_at(options.input, options.page, options.crs)
    result, underlay = laid_under(destination.for_plan(plan), plan)
    if scale := given_scale(result, options, underlay.located_as_shown):
        result = result.with_record(scale=scale, hint_scale=None)
    if options.cuts:
        result = result.with_settings(cuts=shapely.GeometryCollection([*underlay.shapes_in(options.cuts, WALLS)]))
    return result, underlay


def _with_regions(
    result: Result,
    underlay: Underlay,
    options: TracingOptions,
    read_before: shapely.Geometry | None,
    progress: Progress,
) -> Result:
    plan, hints = part_of(underlay.plan, result.record.settings.area), None
    if options.method == "hints":
        from ...classify.model import load_model

        reader = load_model(options.chosen_model).reader
        hints = reader.hints(plan.picture, _working_scale(result, underlay), within(progress, 0.05, 0.6))
    settings = Settings(options.line_thickness, options.min_area, buffered=options.method == "paper")
    cuts = shapely.get_parts(result.record.settings.cuts)
    corrected, drawn = outlines_to_keep(result)
    drawn = drawn[shapely.intersects(drawn, plan.outline)]
    regions = vectorize(plan, hints, settings, cuts, corrected, drawn)
    result = with_recut_regions(result, regions).with_record(hint_scale=hints and hints.pixels_per_metre)
    if hints is None:
        return result
    result = underlay.with_texts(result, read_before) if options.read_text else result
    counts = caption_counts(result[REGIONS].geometry, result.layers.get(TEXTS))
    return result.with_layers({REGIONS: result[REGIONS].having(counts)})


def _working_scale(result: Result, underlay: Underlay) -> float | None:
    """Pixels per metre, where they are known. A result keeps the scale of its hints if it can, and so its regions."""
    record, plan = result.record, underlay.plan
    frame, on_map = local_frame(np.array([plan.outline]), plan.crs)
    if (scale := record.fixed_scale) and scale.is_measured:
        true = 1 / scale.metres / unit_of(plan.transform)
    elif on_map and not scale:
        true = 1 / unit_of(frame @ plan.transform)
    else:
        return None
    kept = record.hint_scale
    return kept if kept and abs(np.log(kept / true)) < np.log(SAME_WORKING_SCALE) else true
