from argparse import Namespace

from ..base.interface import Command
from ..base.progress import Progress
from . import assemble, common


def run(options: Namespace, progress: Progress) -> None:
    from .jobs import digitize as jobs

    jobs.digitize_file(options, progress)


COMMAND = Command(
    "digitize",
    "Digitize plan",
    common.ONE_STEP,
    "Turns a picture of a floor plan into classified regions, rooms, walls, doors and windows, in one styled "
    "GeoPackage. Correct `class` in the regions where it is wrong, then assemble again. "
    "Digitizing over an earlier result keeps your corrections.",
    (
        common.PLAN,
        *common.MODEL,
        *common.SCALE,
        *common.TWO_POINTS,
        *common.NAMING,
        common.DIVIDERS,
        *common.TRACING,
        *common.ONE_PLAN,
        common.RESULT,
    ),
    run,
    layers=("edges", "regions", *assemble.LAYERS),
    takes_folder=True,
)
