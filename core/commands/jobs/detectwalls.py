"""`detectwalls`: from a plan to its walls."""

from ...base.errors import FloorgraphError
from ...base.progress import Progress
from ...base.schema import ASSEMBLED, ROOMS, SEGMENTS, UNMATCHED, WALLS
from ...geometry.arrays import Geometries
from ...geometry.layers import Layer, filled
from ...results.carrying import carry_features
from ...results.guard import Destination
from ...results.pictures import write_raster
from ...results.storage import check_writable, write_layers
from ...sources.window import part_of
from ...walls.detect import detect_walls
from ..options import DetectWallsOptions
from .plans import laid_under, plan_at, with_area


def detect_walls_file(options: DetectWallsOptions, progress: Progress) -> None:
    destination, together = Destination(options.output, several=False), options.segments == options.output
    if options.segments:
        check_writable(options.segments, several=together)
    own = plan_at(options.input, options.page, options.crs)
    result, underlay = laid_under(destination.for_plan(own), own)
    if ROOMS in destination.held:
        raise FloorgraphError(f"{options.output.name} is a result with walls of its own. Choose another output.")
    result = with_area(result, underlay, options)
    plan = part_of(underlay.plan, result.record.settings.area)
    found = detect_walls(plan, options.appearance)

    def layer(shapes: Geometries) -> Layer:
        return Layer(shapes, {"plan": filled(len(shapes), plan.name), "class": filled(len(shapes), "wall")}, plan.crs)

    walls, nothing = layer(found.walls), layer(found.walls[:0])
    earlier, deleted = result.layers.get(WALLS, nothing), result.deleted.get(WALLS, nothing)
    walls, lost = carry_features(walls, earlier, deleted, ASSEMBLED[WALLS], result.near)
    segments = {SEGMENTS: layer(found.segments)}
    result = result.with_layers({WALLS: walls, UNMATCHED + WALLS: lost})
    destination.write(result, WALLS, more=segments if together else None)
    if options.segments and not together:
        write_layers(options.segments, segments)
    if options.probability:
        write_raster(options.probability, found.probability, found.transform, plan.crs)
    progress(1, "" if len(found.walls) else f"No walls were found in {options.input.path.name}, so the layer is empty.")
