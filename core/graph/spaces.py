"""Features of the whole space that a region lies in, which messages would need many layers to gather."""

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.coverage import groups_of
from ..hints.hints import STRUCTURE
from .graph import RegionGraph


def space_features(graph: RegionGraph) -> dict[str, Floats]:
    """A space is a connected set of regions that the hints do not take for structure."""
    hints = {name.removeprefix("h_"): np.nan_to_num(values) for name, values in graph.hints.items()}
    open_floor = np.sum([hints[name] for name in STRUCTURE], axis=0) < 0.35
    source, target, length = graph.links
    inner = open_floor[source] & open_floor[target]
    space = groups_of(len(graph), source[inner], target[inner])
    areas = graph.moments.area / (graph.units_per_metre or 1.0) ** 2
    total = np.bincount(space, areas)

    def count(rows: np.ndarray, values: Floats | None = None) -> Floats:
        return np.bincount(rows, values, len(graph)).astype(float)

    edge = open_floor[target] & ~open_floor[source]
    doors = count(space[target[edge]], hints["door"][source[edge]])
    # For a piece of structure: the spaces beside it, and whether they have doors elsewhere.
    piece, beside = np.unique(np.c_[source, space[target]][edge], axis=0).T
    fewest_doors, smallest = np.full(len(graph), 3.0), np.full(len(graph), total.max())
    np.minimum.at(fewest_doors, piece, np.maximum(doors[beside] - hints["door"][piece], 0))
    np.minimum.at(smallest, piece, total[beside])
    exposed = count(space, (graph.rich_features["exposed"] > 0.02).astype(float)) > 0
    # A space may be many rooms that meet without walls. Its cells tell them apart, where it has any.
    cell = np.unique(np.where(graph.cells > 0, -graph.cells, space), return_inverse=True)[1]
    cell_areas = np.bincount(cell, areas)
    means = ("room", "porch", "outside", "void", "lift", "stair")
    return {
        **{f"cell_{name}": (np.bincount(cell, areas * hints[name]) / cell_areas)[cell] for name in means},
        **{f"cell_{name}": np.minimum(np.bincount(cell, hints[name]), 2)[cell] / 2 for name in ("numbers", "names")},
        "log_cell_m2": np.log(cell_areas)[cell] / 3,
        "cell_doors": np.minimum(count(cell[target[edge]], hints["door"][source[edge]]), 3)[cell] / 3,
        "in_cell": open_floor.astype(float),
        **{
            f"space_{name}": (np.bincount(space, areas * hints[name]) / total)[space]
            for name in ("room", "porch", "outside")
        },
        "space_is_exposed": exposed[space].astype(float),
        "log_space_m2": np.log(np.where(open_floor, total[space], smallest)) / 3,
        "space_doors": np.where(open_floor, np.minimum(doors[space], 3), fewest_doors) / 3,
        "spaces_beside": np.minimum(count(piece), 4) / 2,
        "walled_share": count(target[edge], length[edge]) / graph.perimeters,
    }
