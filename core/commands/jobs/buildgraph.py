"""`buildgraph`: from regions to their edges and nodes."""

from dataclasses import replace
from pathlib import Path

from ...base.progress import Progress
from ...base.schema import EDGES, NODES, REGIONS
from ...geometry.layers import stacked
from ...geometry.plans import each_plan, with_ids
from ...graph.edges import edge_layer, node_layer
from ...graph.graph import build_graph
from ...results.guard import Destination
from ...results.recutting import with_edges
from ...results.result import Result
from ...results.storage import check_writable, in_crs
from ..options import BuildGraphOptions
from .regions import result_at


def build_graph_files(options: BuildGraphOptions, progress: Progress) -> None:
    wanted: dict[Path, list[str]] = {}
    for name, path in {EDGES: options.output, REGIONS: options.regions, NODES: options.nodes}.items():
        if path:
            wanted.setdefault(path, []).append(name)
    for path, names in wanted.items():
        check_writable(path, several=len(names) > 1)
    destinations = {path: Destination(path, several=False) for path in wanted}
    source = result_at(options.input, destinations[options.regions or options.output])
    source = source.with_layers({REGIONS: (regions := with_ids(source[REGIONS]))})
    bases = {path: _base(destinations[path], source, REGIONS in names) for path, names in wanted.items()}
    edges, nodes = [], []
    for rows, plan in each_plan(regions):
        graph = build_graph(plan, options.tolerance)
        edges.append(edge_layer(plan, graph))
        nodes += [node_layer(plan, graph)] if options.nodes else []
        progress(rows[-1] / len(regions), "")
    for path, names in wanted.items():
        result = bases[path]
        if EDGES in names:
            if EDGES not in result and EDGES in source:
                result = replace(result, deleted=source.deleted).with_layers({EDGES: source[EDGES]})
            result = with_edges(result, stacked(edges), regions)
        destinations[path].write(result, names[0], more={NODES: stacked(nodes)} if NODES in names else None)


def _base(destination: Destination, source: Result, with_regions: bool) -> Result:
    if with_regions:
        return destination.for_result(source)
    destination.require_same_plan(source, in_same_place=True)
    held = destination.held
    return replace(held, layers={name: in_crs(layer, source.crs) for name, layer in held.layers.items()})
