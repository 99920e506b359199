from ..base.interface import Command
from ..base.progress import Progress
from . import assemble, common
from .options import DigitizeOptions


def run(options: DigitizeOptions, progress: Progress) -> None:
    from .jobs.digitize import digitize_file

    digitize_file(options, progress)


COMMAND = Command(
    "digitize",
    "Digitize plan",
    common.ONE_STEP,
    "Turns a picture of a floor plan into classified regions, rooms, walls, doors and windows, in one styled "
    "GeoPackage. Correct `class` in the regions where it is wrong, then assemble again. "
    "Digitizing over an earlier result keeps your corrections, its scale and its place.",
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
    DigitizeOptions,
    run,
    layers=assemble.LAYERS,
    takes_folder=True,
)
