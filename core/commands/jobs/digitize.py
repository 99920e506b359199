"""From files to files: what the algorithms that read a plan do with their options."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from ...base.choices import EDITIONS
from ...base.errors import FloorgraphError
from ...base.progress import Progress, within
from ...geometry.layers import Layer, stacked
from ...geometry.plans import with_ids
from ...graph.edges import edge_layer
from ...graph.graph import RegionGraph, build_graph
from ...regions.corrections import is_checked
from ...regions.vectorize import Settings, vectorize
from ...results.carrying import carry_regions
from ...results.result import UNMATCHED, earlier_layers, earlier_of, over_earlier_regions, sheet_layer, with_unmatched
from ...results.storage import check_writable, in_crs, read_layer, write_layers
from ...results.writing import write_raster
from ...rooms.assemble import Options, assemble
from ...sources.reading import PAGE_PICTURE, Plan, is_pdf, read_plan
from ...sources.window import part_of, shapes_over
from .options import assembly_options


def vectorize_file(options: Namespace, progress: Progress) -> None:
    check_writable(options.output, several=False)
    whole = read_plan(options.input, options.page, options.crs)
    plan = part_of(whole, options.extent, options.within)
    earlier = earlier_of(plan.name, options.output)
    write_layers(options.output, with_unmatched(_regions(plan, options, earlier, progress), earlier))
    _keep_picture(whole, options)


def digitize_file(options: Namespace, progress: Progress) -> None:
    check_writable(options.output, several=True)
    whole = read_plan(options.input, options.page, options.crs)
    plan = part_of(whole, options.extent, options.within)
    earlier, wishes = earlier_of(plan.name, options.output), assembly_options(options, plan, options.input)

    from ...classify.classify import classify
    from ...classify.model import load_model

    layers = _regions(plan, options, earlier, within(progress, 0, 0.7))
    graph = build_graph(layers["regions"])
    layers["regions"] = classify(layers["regions"], load_model(options.model or options.edition), graph=graph)
    layers["edges"] = edge_layer(layers["regions"], graph)
    progress(0.8, "")
    layers |= _assembled(layers["regions"], options, wishes, earlier, graph)
    model = options.model or options.edition
    model = model if model in EDITIONS else str(Path(model).resolve())
    layers["sheet"] = sheet_layer(whole.outline, plan.name, _picture_path(options), options.output, plan.crs, model)
    write_layers(options.output, with_unmatched(layers, earlier))
    _keep_picture(whole, options)


def assemble_file(options: Namespace, progress: Progress) -> None:
    check_writable(options.output, several=True)
    regions, earlier = with_ids(read_layer(options.input, "regions")), earlier_layers(options.output)
    if options.earlier:
        earlier["rooms"] = read_layer(options.earlier, "rooms")
    layers = over_earlier_regions(regions, earlier)
    plan = read_plan(options.plan, options.page, regions.crs) if options.plan else None
    if plan and len(set(regions.text("plan")) - {None}) > 1:
        raise FloorgraphError(
            "The regions are of several plans, and PLAN is one. Assemble them one at a time, or give no PLAN."
        )
    if plan and "sheet" not in earlier and not is_pdf(options.plan) and (options.page or 1) == 1:
        layers["sheet"] = sheet_layer(plan.outline, regions.text("plan")[0], options.plan, options.output, regions.crs)
    layers |= _assembled(layers["regions"], options, assembly_options(options, plan, options.plan), earlier)
    write_layers(options.output, with_unmatched(layers, earlier))


def _assembled(
    regions: Layer, options: Namespace, wishes: Options, earlier: dict[str, Layer], graph: RegionGraph | None = None
) -> dict[str, Layer]:
    dividers = Layer(np.array([], object), crs=regions.crs)  # an empty layer is there for the user to draw in
    if options.dividers:
        dividers = in_crs(read_layer(options.dividers, "dividers"), regions.crs)
        if before := earlier.get("dividers"):
            repeated = np.isin(
                shapely.to_wkb(shapely.line_merge(before.geometry)),
                shapely.to_wkb(shapely.line_merge(dividers.geometry)),
            )
            dividers = stacked([dividers, before.rows(~repeated)])
    elif "dividers" in earlier:
        return assemble(regions, wishes, earlier, graph)
    return {"dividers": dividers, **assemble(regions, wishes, earlier | {"dividers": dividers}, graph)}


def _picture_path(options: Namespace) -> Path:
    """A page of a PDF, or a later one of a TIFF, is no raster that QGIS would show by opening the file."""
    rendered = is_pdf(options.input) or (options.page or 1) > 1
    return options.output.with_suffix(PAGE_PICTURE) if rendered else options.input


def _keep_picture(plan: Plan, options: Namespace) -> None:
    if (path := _picture_path(options)) != options.input:
        write_raster(path, plan.picture, plan.transform, plan.crs)


def _regions(plan: Plan, options: Namespace, earlier: dict[str, Layer], progress: Progress) -> dict[str, Layer]:
    hints = None
    if options.method == "hints":
        from ...classify.model import load_model

        hints = load_model(options.model or options.edition).reader.hints(
            plan.picture, progress=within(progress, 0.05, 0.6)
        )
    settings = Settings(options.line_thickness, options.min_area, buffered=options.method == "paper")
    cuts = shapes_over(options.cuts, "walls", plan) if options.cuts else np.array([], object)
    before = in_crs(earlier["regions"], plan.crs) if "regions" in earlier else None
    regions = vectorize(plan, hints, settings, cuts, None if before is None else before.geometry[is_checked(before)])
    if before is None:
        return {"regions": regions}
    regions, lost = carry_regions(before, regions)
    return {"regions": regions, UNMATCHED + "regions": replace(lost, crs=plan.crs)}
