"""Features of the block that a region lies in, which tell a building from a note box, a legend or a key plan."""

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.coverage import groups_of
from .graph import RegionGraph


def block_features(graph: RegionGraph) -> dict[str, Floats]:
    """A block is a connected set of regions that the hints do not take for outside. The main one is the largest."""
    hints = {name.removeprefix("h_"): np.nan_to_num(values) for name, values in graph.hints.items()}
    # What runs off the sheet and is most of it is paper, whatever the hints make of so much blank.
    areas = graph.moments.area / (graph.units_per_metre or 1.0) ** 2
    built = (hints["outside"] < 0.5) & ~((graph.rich_features["exposed"] > 0.1) & (areas > 0.2 * areas.sum()))
    first, second, _ = graph.borders
    inner = built[first] & built[second]
    block = groups_of(len(graph), first[inner], second[inner])

    def total(values: np.ndarray) -> Floats:
        return np.bincount(block, values * built).astype(float)

    sizes = total(areas) + 0.01
    main, doors = sizes.argmax(), total(hints["door"] + hints["swing"])
    wall_widths = np.log((total(areas * hints["wall"]) + 0.01) / (total(graph.perimeters * hints["wall"]) + 1))
    floors = (graph.cells > 0) & (areas > 1)
    cells = np.bincount(np.unique(np.c_[block, graph.cells][floors], axis=0)[:, 0], minlength=len(sizes))
    features = {
        "log_block_share": np.log(sizes / sizes[main]) / 4,
        "log_block_m2": np.log(sizes) / 5,
        "log_block_cells": np.log1p(cells) / 2,
        "log_block_doors": np.log1p(doors) / 2,
        "log_main_doors": np.full(len(sizes), np.log1p(doors[main]) / 3),
        "block_wall_ratio": (wall_widths - wall_widths[main]).clip(-2, 2),
        "block_lettering": np.minimum(10 * total(areas * hints["lettering"]) / sizes, 2),
        "block_numbers": np.minimum(total(hints["numbers"]), 2) / 2,
    }
    return {name: values[block] * built for name, values in features.items()}
