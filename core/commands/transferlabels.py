from ..base.interface import Command, Kind, Parameter
from ..base.progress import Progress
from . import common
from .options import TransferOptions


def run(options: TransferOptions, progress: Progress) -> None:
    from .jobs.regions import transfer_labels_file

    transfer_labels_file(options, progress)


COMMAND = Command(
    "transferlabels",
    "Transfer labels to regions",
    common.LEARNING,
    "Gives each region the class of the polygons that cover most of it, where they cover at least half. "
    "If both layers have a `plan` field, plans are matched by it. Checked regions keep their class.",
    (
        common.REGIONS,
        Parameter("LABELS", Kind.POLYGONS, "Classed polygons", layer="truth"),
        Parameter("FIELD", Kind.FIELD, "Class field", default="class", layer="LABELS"),
        Parameter(
            "SUGGESTIONS",
            Kind.SWITCH,
            "The labels are only suggestions",
            "They then fill `predicted` too, and `classify` may replace them. Otherwise they count as checked.",
            default=False,
        ),
        common.NEW_REGIONS,
    ),
    TransferOptions,
    run,
)
