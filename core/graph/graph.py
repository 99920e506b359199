"""One plan's region adjacency graph, with the features of its nodes and edges."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ..base import fields
from ..geometry.arrays import Floats, Geometries, Integers, Mask, Names
from ..geometry.coverage import Borders
from ..geometry.ground import local_frame, moved
from ..geometry.layers import Layer
from . import shape
from .adjacency import find_borders

RESHAPED = 0.02  # a region whose area changed by more than this share has hints that are no longer its own


@dataclass(frozen=True)
class RegionGraph:
    polygons: Geometries  # in a frame where circles are round
    borders: Borders
    hints: Mapping[str, Floats]  # each of `fields.MEASURED_HINTS`, NaN where a region has none
    cells: Integers  # `fields.HINT_CELL`
    border_notes: Names  # `fields.HINT_BORDERS`

    def __len__(self) -> int:
        return len(self.polygons)

    @cached_property
    def moments(self) -> shape.Moments:
        return shape.moments(self.polygons)

    @cached_property
    def links(self) -> Borders:
        """Every edge in both directions: messages go from `first` to `second`."""
        return self.borders.both_ways()

    @cached_property
    def perimeters(self) -> Floats:
        return shapely.length(self.polygons)

    @cached_property
    def distances(self) -> Floats:
        """Between centroids, for each of `links`: the paper's edge feature."""
        return np.abs(self.moments.centroid[self.links.first] - self.moments.centroid[self.links.second])

    @cached_property
    def units_per_metre(self) -> float | None:
        """As the hints judged it."""
        return hinted_scale(self.moments.area, self.hints[fields.HINT_AREA])

    @cached_property
    def paper_features(self) -> dict[str, Floats]:
        """Song and Yu, section 3.2."""
        return {
            "area": self.moments.area,
            "degree": np.bincount(self.links.first, minlength=len(self)).astype(float),
            "moment_11": shape.central_moment_11(self.moments),
            "zernike_42": shape.zernike_42(self.moments),
        }

    @cached_property
    def rich_features(self) -> dict[str, Floats]:
        """None of these changes when a plan is moved, turned, mirrored or given in other units."""
        area, polygons = self.moments.area, self.polygons
        # The median is of what is drawn, so unlike the sheet's area it does not grow with the margins.
        usual = np.exp(np.average(np.log(area), weights=np.minimum(area, np.quantile(area, 0.9)) ** 0.5))
        shared = np.bincount(self.links.first, self.links.length, len(self))
        return {
            "log_share": np.log(area / area.sum()),
            "log_size": np.log(area / usual),
            "log_width": np.log(2 * area / self.perimeters / usual**0.5),
            "log_compactness": np.log(shape.compactness(polygons)),
            "solidity": shape.solidity(polygons),
            "log_elongation": np.log(shape.elongation(self.moments)),
            "rectangularity": shape.rectangularity(polygons),
            "squareness": np.abs(self.moments.squareness),
            "log_spread": np.log(2 * np.pi * self.moments.polar / area**2),
            "log_holes": np.log1p(shape.holes(polygons)),
            "log_degree": np.log1p(self.paper_features["degree"]),
            "zernike_42": self.paper_features["zernike_42"],
            "exposed": np.clip(1 - shared / self.perimeters, 0, 1),
        }

    @cached_property
    def edge_features(self) -> dict[str, Floats]:
        """For each of `links`."""
        source, target, length = self.links
        area = self.moments.area
        axis = self.moments.square / self.moments.polar  # twice the long axis's angle; short for a round shape
        step = self.moments.centroid[source] - self.moments.centroid[target]
        bearing = step**2 / np.maximum(np.abs(step) ** 2, 1e-6 * area[target])
        source_share, target_share = (np.minimum(length / self.perimeters[end], 1) for end in (source, target))
        return {
            "source_share": source_share,
            "target_share": target_share,
            "log_area_ratio": np.log(area[source] / area[target]),
            "alignment": (axis[source] * axis[target].conj()).real,
            "source_bearing": (axis[source] * bearing.conj()).real,
            "target_bearing": (axis[target] * bearing.conj()).real,
            "log_reach": np.log1p(self.distances / area[target] ** 0.5),
            "log_contact": np.log(0.01 + length / np.minimum(area[source], area[target]) ** 0.5),
            "containment": (source_share > 0.98).astype(float) - (target_share > 0.98),
        }


def hinted_scale(areas: Floats, hinted_areas: Floats) -> float | None:
    known = hinted_areas > 0
    return float(np.median(areas[known] / hinted_areas[known]) ** 0.5) if known.any() else None


def build_graph(regions: Layer, tolerance: float | None = None) -> RegionGraph:
    """The graph of one plan's valid regions. Its lengths, like `tolerance`, are in metres if there is a CRS."""
    polygons = moved(regions.geometry, local_frame(regions.geometry, regions.crs)[0])
    own = _still_their_own(shapely.area(polygons), regions)
    # Results in format 1 lack some of the hints, which count as 0 there.
    hints = {name: np.where(own, np.nan_to_num(regions.numbers(name)), np.nan) for name in fields.MEASURED_HINTS}
    cells = np.nan_to_num(regions.numbers(fields.HINT_CELL)).astype(int)
    return RegionGraph(polygons, find_borders(polygons, tolerance), hints, cells, regions.text(fields.HINT_BORDERS))


def _still_their_own(areas: Floats, regions: Layer) -> Mask:
    hinted_areas = regions.numbers(fields.HINT_AREA)
    scale = hinted_scale(areas, hinted_areas) or np.nan
    return (np.abs(hinted_areas * scale**2 / areas - 1) < RESHAPED) & np.isfinite(regions.numbers(fields.HINTS[0]))
