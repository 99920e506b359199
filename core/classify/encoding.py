"""A region graph as the tensors that networks take."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import torch
from torch import Tensor

from ..base.classes import CLASSES
from ..base.fields import HINT_AREA, HINT_INK
from ..graph.blocks import block_features
from ..graph.cells import CellGraph
from ..graph.graph import RegionGraph
from ..graph.spaces import space_features
from ..hints.hints import MAPS

RICH, PAPER, BORDERS = "rich", "paper", "borders"
FIRST_HINTED = "hint_wall"  # this and the rich node features after it come from the hints, and are 0 without them


@dataclass(frozen=True)
class Encoded:
    nodes: Tensor
    edges: Tensor  # its first column is the distance, and with rich features its second is the target's share
    sources: Tensor
    targets: Tensor

    def __len__(self) -> int:
        return len(self.nodes)

    def tensors(self) -> dict[str, Tensor]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def features(graph: RegionGraph, kind: str) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Of the nodes and of the edges, by name."""
    if kind == PAPER:
        return graph.paper_features, {"distance": graph.distances}
    edges = graph.edge_features
    metre, present = graph.units_per_metre or 1.0, np.isfinite(graph.hints[HINT_AREA])
    probabilities = {name: graph.hints[f"h_{name}"] for name in CLASSES}
    hinted = {
        **{f"hint_{name}": values for name, values in probabilities.items()},
        **{f"log_hint_{name}": np.log1p(100 * values) / 4 for name, values in probabilities.items()},
        "ink": graph.hints[HINT_INK],
        **{name: graph.hints[f"h_{name}"] for name in MAPS},
        "log_area_m2": np.log(graph.moments.area / metre**2) / 3,
        "log_width_m": np.log(2 * graph.moments.area / graph.perimeters / metre) / 2,
        **space_features(graph),
        **block_features(graph),
        "has_hints": present,
    }
    nodes = graph.rich_features | {name: np.where(present, values, 0) for name, values in hinted.items()}
    return nodes, {"log_reach": edges["log_reach"], "target_share": edges["target_share"], **edges}


def encode(graph: RegionGraph, kind: str, names: Sequence[Sequence[str]] = ()) -> Encoded:
    """`names` picks the node and edge features that a stored model was trained on."""
    if names and kind == RICH and "hint_void" not in names[0]:  # a model of format 1 knows a void as a room
        graph = replace(graph, hints={**graph.hints, "h_room": graph.hints["h_room"] + graph.hints["h_void"]})
    with np.errstate(all="ignore"):
        return _encoded(features(graph, kind), names, *graph.links[:2])


def encode_cells(cells: CellGraph, names: Sequence[Sequence[str]] = ()) -> Encoded:
    with np.errstate(all="ignore"):
        nodes, links, sources, targets = cells.features()
    return _encoded((nodes, links), names, sources, targets)


def _encoded(found: Sequence[dict[str, np.ndarray]], names: Sequence[Sequence[str]], *ends: np.ndarray) -> Encoded:
    nodes, edges = (
        _tensor([part[name] for name in wanted]) for part, wanted in zip(found, names or found, strict=True)
    )
    return Encoded(nodes, edges, *(torch.from_numpy(end.astype(np.int64)) for end in ends))


def _tensor(columns: list[np.ndarray]) -> Tensor:
    """A sliver without width has no finite shape, and one such value would spread through the whole graph."""
    return torch.from_numpy(np.nan_to_num(np.column_stack(columns), posinf=0, neginf=0).astype(np.float32))


def joined(graphs: Sequence[Encoded]) -> Encoded:
    """Several graphs as one, side by side."""
    starts = np.cumsum([0, *map(len, graphs)]).tolist()
    return Encoded(
        torch.cat([graph.nodes for graph in graphs]),
        torch.cat([graph.edges for graph in graphs]),
        torch.cat([graph.sources + start for graph, start in zip(graphs, starts, strict=False)]),
        torch.cat([graph.targets + start for graph, start in zip(graphs, starts, strict=False)]),
    )
