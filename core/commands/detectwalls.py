from ..base import schema
from ..base.interface import Command, Kind, Parameter
from ..base.progress import Progress
from . import common
from .options import DetectWallsOptions


def run(options: DetectWallsOptions, progress: Progress) -> None:
    from .jobs.detectwalls import detect_walls_file

    detect_walls_file(options, progress)


COMMAND = Command(
    "detectwalls",
    "Detect walls without a model",
    common.STAGES,
    "Finds the walls of a plan in any notation, by learning from that plan alone: first from pairs of parallel lines, "
    "then from what those look like. Use it for drawings unlike any that a model has seen. "
    "Its walls can be given to `vectorize` as cuts, and to `transferlabels` as labels.",
    (
        common.PLAN,
        Parameter(
            "APPEARANCE",
            Kind.SWITCH,
            "Learn the walls' appearance too",
            "The second step, which finds curved walls.",
            True,
            advanced=True,
        ),
        *(parameter for parameter in common.ONE_PLAN if parameter.name != "CUTS"),
        Parameter("OUTPUT", Kind.NEW_LAYER, "Walls", layer=schema.WALLS),
        Parameter("SEGMENTS", Kind.NEW_LAYER, "Segments of the first step", optional=True, layer=schema.SEGMENTS),
        Parameter(
            "PROBABILITY",
            Kind.NEW_FILE,
            "Wall probability",
            "A raster, from 0 to 255.",
            optional=True,
            choices={".tif": "GeoTIFF"},
        ),
    ),
    DetectWallsOptions,
    run,
    takes_folder=True,
)
