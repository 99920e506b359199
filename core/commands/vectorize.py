from argparse import Namespace

from ..interface import Command
from ..progress import Progress
from . import common


def run(options: Namespace, progress: Progress) -> None:
    from .. import jobs

    jobs.vectorize_file(options, progress)


COMMAND = Command(
    "vectorize",
    "Vectorize plan",
    common.STAGES,
    "Turns a plan into polygons that cover the sheet with no gaps or overlaps, and that have no class yet. "
    "Outlines follow the ink, and lettering is left out. The model's hints cut the regions that would leak, "
    "as through an open doorway.",
    (common.PLAN, *common.MODEL, *common.TRACING, *common.ONE_PLAN, common.NEW_REGIONS),
    run,
)
