from ..base.interface import Command, Kind, Parameter
from . import common, digitize

COMMAND = Command(
    "digitizefolder",
    "Digitize folder",
    common.ONE_STEP,
    "Digitizes every plan in a folder, and every page of a PDF or TIFF, on all cores. Plan NAME becomes NAME.gpkg. "
    "A bad plan does not stop the rest, and summary.csv gives each one's outcome, and what was skipped. "
    "Running again does only what is missing or has changed.",
    (
        Parameter("INPUT", Kind.FOLDER, "Folder of plans"),
        *common.MODEL,
        *common.SCALE,
        *common.NAMING,
        *common.TRACING,
        Parameter("OUTPUT", Kind.NEW_FOLDER, "Folder of results"),
    ),
    digitize.COMMAND.options,
    digitize.run,
    takes_folder=True,
)
