from argparse import Namespace

from ..base.interface import Command, Kind, Parameter
from ..base.progress import Progress
from . import common


def run(options: Namespace, progress: Progress) -> None:
    from ..results.result import write_regions
    from ..results.storage import in_crs, read_layer

    regions = read_layer(options.input, "regions")
    edges = in_crs(read_layer(options.edges, "edges"), regions.crs) if options.edges else None

    from ..classify.classify import classify
    from ..classify.model import load_model

    write_regions(
        options.output, classify(regions, load_model(options.model or options.edition), edges, progress=progress)
    )


COMMAND = Command(
    "classify",
    "Classify regions",
    common.STAGES,
    "Gives each region a class with a graph network, from its shape, its neighbours and its hints. "
    "A region whose `class` you have changed or typed becomes `checked`, and keeps that class.",
    (
        common.REGIONS,
        Parameter(
            "EDGES",
            Kind.LINES,
            "Edges",
            "The graph, perhaps edited. Built from the regions if not given.",
            optional=True,
            layer="edges",
        ),
        *common.MODEL,
        common.NEW_REGIONS,
    ),
    run,
)
