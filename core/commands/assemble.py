from ..base import schema
from ..base.interface import Command, Kind, Parameter
from ..base.progress import Progress
from . import common
from .options import AssembleOptions

LAYERS = (schema.EDGES, schema.REGIONS, *schema.ASSEMBLED, schema.TEXTS)


def run(options: AssembleOptions, progress: Progress) -> None:
    from .jobs.assemble import assemble_file

    assemble_file(options, progress)


COMMAND = Command(
    "assemble",
    "Assemble rooms",
    common.STAGES,
    "Makes rooms, walls, openings, wall lines, routes and a list of problems from classified regions. "
    "Rooms reach to the inner faces of the walls, and "
    "include the floor under furniture and swings. Run it again after correcting regions: room ids, your edits and "
    "your own columns carry over. The regions of a result come with all that it remembers, wherever it is written.",
    (
        common.REGIONS,
        Parameter("PLAN", Kind.PLAN, "Plan", "To read its text, if the result has none yet.", optional=True),
        common.PAGE,
        *common.SCALE,
        *common.TWO_POINTS,
        *common.NAMING,
        common.DIVIDERS,
        Parameter(
            "EDGES",
            Kind.LINES,
            "Corrected edges",
            "Their `separate` says which rooms are apart. The result's own count too.",
            optional=True,
            advanced=True,
            layer=schema.EDGES,
        ),
        Parameter(
            "EARLIER",
            Kind.POLYGONS,
            "Earlier rooms",
            "Those of the result itself if not given.",
            optional=True,
            layer=schema.ROOMS,
        ),
        common.RESULT,
    ),
    AssembleOptions,
    run,
    layers=LAYERS,
)
