"""`detectwalls`, from files to files."""

from argparse import Namespace

from ...base.errors import FloorgraphError
from ...base.progress import Progress
from ...geometry.arrays import Geometries
from ...geometry.layers import Layer, filled
from ...results.carrying import stamped
from ...results.result import carried_over, earlier_of, with_unmatched
from ...results.storage import check_writable, write_outputs
from ...results.writing import write_raster
from ...sources.reading import read_plan
from ...sources.window import part_of
from ...walls.detect import detect_walls


def detect_walls_file(options: Namespace, progress: Progress) -> None:
    check_writable(options.output, several=False)
    plan = part_of(read_plan(options.input, options.page, options.crs), options.extent, options.within)
    earlier = earlier_of(plan.name, options.output)
    if "rooms" in earlier:
        raise FloorgraphError(f"{options.output.name} is a result with walls of its own. Choose another output.")
    found = detect_walls(plan, options.appearance)

    def layer(shapes: Geometries) -> Layer:
        return Layer(shapes, {"plan": filled(len(shapes), plan.name), "class": filled(len(shapes), "wall")}, plan.crs)

    walls = with_unmatched(carried_over("walls", stamped(layer(found.walls)), earlier), earlier)
    write_outputs(
        [*((options.output, *named) for named in walls.items()), (options.segments, "segments", layer(found.segments))]
    )
    if options.probability:
        write_raster(options.probability, found.probability, found.transform, plan.crs)
    progress(1, "" if len(found.walls) else f"No walls were found in {options.input.name}, so the layer is empty.")
