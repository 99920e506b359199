from argparse import Namespace

from ..base.interface import Command, Kind, Parameter
from ..base.progress import Progress
from . import common


def run(options: Namespace, progress: Progress) -> None:
    from ..geometry.layers import stacked
    from ..geometry.plans import each_plan, with_ids
    from ..graph.edges import edge_layer, node_layer
    from ..graph.graph import build_graph
    from ..results.storage import read_layer, write_outputs

    regions = with_ids(read_layer(options.input, "regions"))
    edges, nodes = [], []
    for rows, plan in each_plan(regions):
        graph = build_graph(plan, options.tolerance)
        edges.append(edge_layer(plan, graph))
        nodes += [node_layer(plan, graph)] if options.nodes else []
        progress(rows[-1] / len(regions), "")
    outputs = [(options.output, "edges", stacked(edges)), (options.regions, "regions", regions)]
    write_outputs(outputs + [(options.nodes, "nodes", stacked(nodes))] if nodes else outputs)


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
        Parameter("OUTPUT", Kind.NEW_LAYER, "Edges", layer="edges"),
        Parameter(
            "NODES", Kind.NEW_LAYER, "Nodes", "A point in each region, with its features.", optional=True, layer="nodes"
        ),
        Parameter(
            "REGIONS",
            Kind.NEW_LAYER,
            "Regions with ids",
            "The input, with the ids that the edges use.",
            optional=True,
            layer="regions",
        ),
    ),
    run,
)
