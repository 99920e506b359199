"""The graph as layers that a person can look at and edit, and back."""

import numpy as np
import shapely

from ..base import fields
from ..base.errors import FloorgraphError
from ..geometry.arrays import Integers
from ..geometry.coverage import Borders, holder_of, summed
from ..geometry.layers import Layer
from .graph import RegionGraph
from .partition import SEPARATE, predicted_separate


def edge_layer(regions: Layer, graph: RegionGraph) -> Layer:
    """Lines join points inside the regions, since a wall's centroid is seldom on the wall."""
    first, second, length = graph.borders
    inside = shapely.get_coordinates(shapely.point_on_surface(regions.geometry))
    columns = {
        "plan": regions.text("plan")[first],
        "source": regions["region_id"][first],
        "target": regions["region_id"][second],
        "distance": graph.distances[: len(first)],
        "shared_length": length,
        **_verdicts(regions, graph),
    }
    lines = shapely.linestrings(np.stack([inside[first], inside[second]], 1))
    return Layer(
        lines, columns | _hidden({name: v[: len(first)] for name, v in graph.edge_features.items()}), regions.crs
    )


def _verdicts(regions: Layer, graph: RegionGraph) -> dict[str, np.ndarray]:
    """NULL before `classify`, and along walls and openings."""
    separate, confidence = predicted_separate(regions, graph.borders)
    placed = regions.numbers(fields.HINT_ROOM) > 0
    predicted = np.ma.array(separate, mask=~(placed[graph.borders.first] & placed[graph.borders.second]))
    checked = np.zeros(len(separate), bool)
    return {SEPARATE: predicted, "predicted": predicted.copy(), "confidence": confidence, "checked": checked}


def node_layer(regions: Layer, graph: RegionGraph) -> Layer:
    columns = {"plan": regions.text("plan"), "region_id": regions["region_id"], **graph.paper_features}
    rich = {name: values for name, values in graph.rich_features.items() if name not in columns}
    return Layer(shapely.point_on_surface(regions.geometry), columns | _hidden(rich), regions.crs)


def _hidden(features: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {fields.FEATURE_PREFIX + name: values for name, values in features.items()}


def borders_from(edges: Layer, regions: Layer, graph: RegionGraph) -> Borders:
    """One plan's edges, as the user left them. `graph` is the unedited one, which fills in what they lack."""
    ends = [_rows_named(edges, regions, field, end) for field, end in (("source", 0), ("target", -1))]
    count = len(regions)
    keys, once = np.unique(np.minimum(*ends) * count + np.maximum(*ends), return_index=True)
    first, second, length = keys // count, keys % count, edges.numbers("shared_length")[once]
    measured = dict(
        zip((graph.borders.first * count + graph.borders.second).tolist(), graph.borders.length, strict=True)
    )
    slight = 0.1 * np.minimum(graph.perimeters[first], graph.perimeters[second])
    for index in np.flatnonzero(~(length > 0)):
        length[index] = measured.get(keys[index], slight[index])
    return summed(first, second, length)


def _rows_named(edges: Layer, regions: Layer, field: str, end: int) -> Integers:
    """An edge that was drawn by hand, with no ids, joins the regions that it starts and ends in."""
    ids, row_of = edges.numbers(field), {number: row for row, number in enumerate(regions["region_id"].tolist())}
    rows = np.array([row_of.get(number, -1) for number in ids.tolist()], int)
    drawn = np.flatnonzero(np.isnan(ids))
    rows[drawn] = holder_of(regions.geometry, shapely.get_point(shapely.get_geometry(edges.geometry[drawn], 0), end))
    if (rows < 0).any():
        lost = ids[rows < 0][0]
        cause = (
            f"has no {field} and ends in no region" if np.isnan(lost) else f"names region {lost:.0f}, which is missing"
        )
        raise FloorgraphError(f"An edge {cause}. Build the graph again from these regions, or give no edges.")
    return rows
