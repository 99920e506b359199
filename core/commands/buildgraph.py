from ..base import schema
from ..base.interface import Command, Kind, Parameter
from ..base.progress import Progress
from . import common
from .options import BuildGraphOptions


def run(options: BuildGraphOptions, progress: Progress) -> None:
    from .jobs.buildgraph import build_graph_files

    build_graph_files(options, progress)


COMMAND = Command(
    "buildgraph",
    "Build region graph",
    common.STAGES,
    "Makes the region adjacency graph of any polygon layer, as a line for each pair of neighbours. "
    "`distance` is between their centroids, and `shared_length` is along their border; both are in metres if the "
    "layer has a CRS. Regions without a `region_id` are numbered in their order.",
    (
        common.REGIONS,
        Parameter(
            "TOLERANCE",
            Kind.NUMBER,
            "Widest gap between neighbours",
            "In metres if the layer has a CRS, else in its units. Found from the polygons if not set.",
            optional=True,
            advanced=True,
            minimum=0,
        ),
        Parameter("OUTPUT", Kind.NEW_LAYER, "Edges", layer=schema.EDGES),
        Parameter(
            "NODES",
            Kind.NEW_LAYER,
            "Nodes",
            "A point in each region, with its features.",
            optional=True,
            layer=schema.NODES,
        ),
        Parameter(
            "REGIONS",
            Kind.NEW_LAYER,
            "Regions with ids",
            "The input, with the ids that the edges use.",
            optional=True,
            layer=schema.REGIONS,
        ),
    ),
    BuildGraphOptions,
    run,
)
