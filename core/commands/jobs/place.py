"""`place`, from files to files."""

from argparse import Namespace
from pathlib import Path

import numpy as np
import shapely
from rasterio.transform import Affine

from ...base.errors import FloorgraphError
from ...base.progress import Progress
from ...geometry.ground import crs_text
from ...geometry.layers import Layer, filled
from ...regions.corrections import is_checked
from ...results.carrying import has_edits
from ...results.placing import place
from ...results.placing.control_points import read_control_points
from ...results.result import earlier_layers, read_whole_result
from ...results.storage import check_writable, in_crs, read_layer, write_layers
from ...results.writing import write_raster
from ...sources.reading import PAGE_PICTURE, Plan, read_plan
from .options import units_per_metre


def place_file(options: Namespace, progress: Progress) -> float:
    source = Path(options.input.partition("|")[0])
    check_writable(options.output, several=True)
    result = read_whole_result(source)
    if options.output.resolve() != source.resolve():
        _require_no_edits_lost(options.output, result)
    elif options.drawing:
        raise FloorgraphError("One drawing cannot replace the whole sheet. Choose another file as the output.")
    result = {name: in_crs(layer, result["rooms"].crs) for name, layer in result.items()}
    result = place.one_drawing(result, options.drawing) if options.drawing else result
    picture = source.parent / result["sheet"]["picture"][0] if "sheet" in result else None
    plan = read_plan(picture, 1, as_drawn=True) if picture and picture.is_file() else None
    pixel = abs(_pixels(result["sheet"], plan).determinant) ** 0.5 if plan else 1.0
    placement = _placement(result, options, units_per_metre(options, pixel, picture if plan else None))
    layers = place.placed(result, placement, options.level)
    if plan:
        copy = options.output.with_suffix(PAGE_PICTURE)
        write_raster(copy, plan.picture, _pixels(layers["sheet"], plan), placement.crs)
        layers["sheet"] = layers["sheet"].having({"picture": filled(1, copy.name)})
    elif picture:
        progress(1, f"The picture {picture} is gone, so only the layers were placed.")
    write_layers(options.output, layers)
    progress(1, f"The scale is from: {placement.source}. The misfit is {placement.misfit:.3f} m.")
    return placement.misfit


def _placement(result: dict[str, Layer], options: Namespace, scale: float | None) -> place.Placement:
    if sum(map(bool, (options.points, options.footprint, options.storey, scale))) > 1:
        raise FloorgraphError("Place it one way: by POINTS, by a FOOTPRINT, by another STOREY or by a scale.")
    if options.points:
        on_plan, on_map, crs = read_control_points(options.points)
        return place.by_points(result, on_plan, on_map, crs_text(options.crs or crs))
    if options.footprint:
        return place.by_footprint(result, read_layer(options.footprint, "footprint"))
    if options.storey:
        return place.by_storey(result, read_whole_result(Path(options.storey.partition("|")[0])))
    return place.by_scale(result, scale)


def _pixels(sheet: Layer, plan: Plan) -> Affine:
    """From the picture's (column, row) to the coordinates of its outline."""
    corner, right, _, below = shapely.get_coordinates(sheet.geometry[0])[:4]
    rows, columns = plan.picture.shape[:2]
    return Affine(*np.c_[(right - corner) / columns, (below - corner) / rows, corner].ravel())


def _require_no_edits_lost(output: Path, result: dict[str, Layer]) -> None:
    """Work done in an earlier placed copy cannot be carried over, since its coordinates were others."""
    for name, layer in earlier_layers(output).items():
        edited = is_checked if name == "regions" else has_edits
        own = result.get(name, layer.rows(np.zeros(len(layer), bool)))
        if edited(layer).sum() > edited(own).sum() or set(layer.columns) - set(own.columns):
            raise FloorgraphError(
                f"{output.name} has edits in {name} that would be lost. Place that file itself, "
                "or choose another output."
            )
