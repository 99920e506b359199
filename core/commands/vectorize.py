from ..base.interface import Command
from ..base.progress import Progress
from . import common
from .options import TracingOptions


def run(options: TracingOptions, progress: Progress) -> None:
    from .jobs.digitize import vectorize_file

    vectorize_file(options, progress)


COMMAND = Command(
    "vectorize",
    "Vectorize plan",
    common.STAGES,
    "Turns a plan into polygons that cover the sheet with no gaps or overlaps, and that have no class yet. "
    "Outlines follow the ink, and lettering is left out. The model's hints cut the regions that would leak, "
    "as through an open doorway. Room numbers and a scale that you give help to tell rooms apart.",
    (
        common.PLAN,
        *common.MODEL,
        *common.SCALE,
        *common.TWO_POINTS,
        common.READ_TEXT,
        *common.TRACING,
        *common.ONE_PLAN,
        common.NEW_REGIONS,
    ),
    TracingOptions,
    run,
)
