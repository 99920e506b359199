from argparse import Namespace

from ..base.interface import Command, Kind, Parameter
from ..base.progress import Progress
from . import common


def run(options: Namespace, progress: Progress) -> None:
    from ..regions.corrections import transfer_labels
    from ..results.result import write_regions
    from ..results.storage import in_crs, read_layer

    regions = read_layer(options.input, "regions")
    labels = in_crs(read_layer(options.labels, "truth"), regions.crs)
    write_regions(options.output, transfer_labels(regions, labels, options.field, options.suggestions))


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
    run,
)
