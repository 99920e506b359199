from ..base import schema
from ..base.interface import Command, Kind, Parameter
from ..base.progress import Progress
from . import common
from .options import ClassifyOptions


def run(options: ClassifyOptions, progress: Progress) -> None:
    from .jobs.regions import classify_file

    classify_file(options, progress)


COMMAND = Command(
    "classify",
    "Classify regions",
    common.STAGES,
    "Gives each region a class with a graph network, from its shape, its neighbours and its hints. "
    "A region whose `class` you have changed or typed becomes `checked`, and keeps that class. "
    "From a result to a GeoPackage, the whole result goes along, and its `edges` get the new verdicts.",
    (
        common.REGIONS,
        Parameter(
            "EDGES",
            Kind.LINES,
            "Edges",
            "The graph, perhaps edited. Built from the regions if not given.",
            optional=True,
            layer=schema.EDGES,
        ),
        *common.MODEL,
        common.NEW_REGIONS,
    ),
    ClassifyOptions,
    run,
)
