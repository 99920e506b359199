"""`place`: from a result to one that is in metres or on the map."""

from dataclasses import replace

from ...base.errors import FloorgraphError
from ...base.progress import Progress, teller
from ...geometry.arrays import Image
from ...geometry.ground import crs_text
from ...results.guard import Destination, comes_from
from ...results.placing import placement as placements
from ...results.placing.control_points import read_control_points
from ...results.placing.place import one_drawing, placed
from ...results.rebuilding import rebuilt
from ...results.result import Result
from ...results.result_file import read_whole_result
from ...results.storage import read_layer
from ...sources.reading import read_plan
from ...sources.tone import dark_on_light
from ..options import PlaceOptions
from .plans import laid_under
from .settings import given_scale


def place_file(options: PlaceOptions, progress: Progress) -> float:
    destination, tell = Destination(options.output), teller(progress)
    result = read_whole_result(options.input.path)
    if options.drawing:
        destination.require_whole(options.input.path, "One drawing")
        result = one_drawing(result, options.drawing)
    result, picture = _with_picture(destination.for_result(result, placing=True), progress)
    placement = _placement(result, options)
    was_measured, result = result.record.scale.source, placed(result, placement, options.level)
    if not was_measured:  # widths and thicknesses are taken while the shapes are made
        result = rebuilt(result, tell)
    destination.write(result, picture=picture)
    for note in placement.notes:
        tell(note)
    tell(f"The scale is from: {placement.scale.source}. The misfit is {placement.misfit:.3f} m.")
    return placement.misfit


def _with_picture(result: Result, progress: Progress) -> tuple[Result, Image | None]:
    source = result.record.source
    if source is None or source.picture is None:
        return result, None
    if source.picture.is_file():
        drawn = read_plan(source.picture, 1, as_drawn=True)
        if comes_from(result, plan := replace(drawn, picture=dark_on_light(drawn.picture))):
            return laid_under(result, plan, moving=False)[0], drawn.picture
    progress(0, f"The picture {source.picture} is gone or has changed, so only the layers were placed.")
    return result.with_record(source=replace(source, picture=None)), None


def _placement(result: Result, options: PlaceOptions) -> placements.Placement:
    if sum(map(bool, (options.points, options.footprint, options.storey))) > 1:
        raise FloorgraphError("Place it one way: by POINTS, by a FOOTPRINT or by another STOREY.")
    known = given_scale(result, options) or result.record.scale
    if options.points:
        on_plan, on_map, crs = read_control_points(options.points)
        return placements.by_points(result, known, on_plan, on_map, crs_text(options.crs or crs))
    if options.footprint:
        return placements.by_footprint(result, known, read_layer(options.footprint, "footprint"))
    if options.storey:
        return placements.by_storey(result, known, read_whole_result(options.storey.path))
    return placements.by_scale(result, known)
