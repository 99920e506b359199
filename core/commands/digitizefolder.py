from argparse import Namespace

from ..base.interface import Command, Kind, Parameter
from ..base.progress import Progress
from . import common


def run(options: Namespace, progress: Progress) -> None:
    from ..app.folders import run_on_folder
    from . import digitize

    one_plan = {parameter.name.lower(): None for parameter in (*common.ONE_PLAN, *common.TWO_POINTS, common.DIVIDERS)}
    run_on_folder(digitize.COMMAND, Namespace(**vars(options), **one_plan), progress)


COMMAND = Command(
    "digitizefolder",
    "Digitize folder",
    common.ONE_STEP,
    "Digitizes every plan in a folder, and every page of a PDF or TIFF, on all cores. Plan NAME becomes NAME.gpkg. "
    "A bad plan does not stop the rest, and summary.csv gives each one's outcome. "
    "Running again does only what is missing or has changed.",
    (
        Parameter("INPUT", Kind.FOLDER, "Folder of plans"),
        *common.MODEL,
        *common.SCALE,
        *common.NAMING,
        *common.TRACING,
        Parameter("OUTPUT", Kind.NEW_FOLDER, "Folder of results"),
    ),
    run,
)
