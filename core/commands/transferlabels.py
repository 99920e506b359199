from dataclasses import dataclass
from pathlib import Path

from ..base.interface import Command, Kind, Parameter
from ..base.locations import Location
from ..base.progress import Progress
from . import common


@dataclass(frozen=True, kw_only=True)
class Options:
    input: Location
    labels: Location
    field: str
    suggestions: bool
    output: Path


def run(options: Options, progress: Progress) -> None:
    from ..geometry.layers import Layer
    from ..regions.corrections import transfer_labels
    from .jobs.regions import change_regions, other_layer

    def labelled(regions: Layer) -> Layer:
        labels = other_layer(options.labels, "truth", regions)
        return transfer_labels(regions, labels, options.field, options.suggestions)

    change_regions(options.input, options.output, labelled, is_work=not options.suggestions)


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
    Options,
    run,
)
