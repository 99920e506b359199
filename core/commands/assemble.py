from argparse import Namespace

from ..base.interface import Command, Kind, Parameter
from ..base.progress import Progress
from . import common

LAYERS = ("rooms", "walls", "openings", "wall_lines", "routes", "texts", "problems")


def run(options: Namespace, progress: Progress) -> None:
    from .jobs import digitize as jobs

    jobs.assemble_file(options, progress)


COMMAND = Command(
    "assemble",
    "Assemble rooms",
    common.STAGES,
    "Makes rooms, walls, openings, wall lines, routes and a list of problems from classified regions. "
    "Rooms reach to the inner faces of the walls, and "
    "include the floor under furniture and swings. Run it again after correcting regions: room ids, your edits and "
    "your own columns carry over.",
    (
        common.REGIONS,
        Parameter("PLAN", Kind.PLAN, "Plan", "To read its text, if the result has none yet.", optional=True),
        common.PAGE,
        *common.SCALE,
        *common.TWO_POINTS,
        *common.NAMING,
        common.DIVIDERS,
        Parameter(
            "EARLIER",
            Kind.POLYGONS,
            "Earlier rooms",
            "Those of the result itself if not given.",
            optional=True,
            layer="rooms",
        ),
        common.RESULT,
    ),
    run,
    layers=("regions", *LAYERS),
)
