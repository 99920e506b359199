"""The graph on which borders are judged: a node for each room cell, and one for each border between two of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ..base import fields
from ..base.classes import CLASSES
from ..geometry.arrays import Floats, Integers, Names
from ..geometry.coverage import Borders, summed
from ..regions.border_notes import border_values
from .graph import RegionGraph

FLOOR_CLASSES = ("room", "porch", "outside", "void", "lift", "stair", "object", "swing")
SMALLEST_ROOM_M2 = 0.35  # less is no room, so a cell this small joins a neighbour and leaves no hole in the floor
ALIKE = 0.1  # cells whose areas differ by less than this share may be a row of like rooms


@dataclass(frozen=True)
class CellGraph:
    """Cells are numbered from 0 here. Only a plan with hints has any."""

    regions: RegionGraph
    classes: Names  # of the regions

    @cached_property
    def ids(self) -> Integers:
        """Each cell's `h_cell`."""
        return np.unique(self.regions.cells[self.regions.cells > 0])

    @cached_property
    def cell_of(self) -> Integers:
        """For each region, or -1."""
        return np.where(self.regions.cells > 0, np.searchsorted(self.ids, self.regions.cells), -1)

    @cached_property
    def borders(self) -> Borders:
        first, second, length = self.regions.borders
        both = np.minimum(self.cell_of[first], self.cell_of[second]) >= 0
        return summed(self.cell_of[first[both]], self.cell_of[second[both]], length[both] / self._metre)

    @cached_property
    def areas(self) -> Floats:
        return self._total(self.regions.moments.area / self._metre**2)

    @property
    def _metre(self) -> float:
        return self.regions.units_per_metre or 1.0

    def _total(self, values: np.ndarray) -> Floats:
        return np.bincount(self.cell_of + 1, np.nan_to_num(values), len(self.ids) + 1)[1:].astype(float)

    @cached_property
    def _perimeters(self) -> Floats:
        source, target, length = self.regions.links
        inner = np.bincount(source, length * (self.cell_of[source] == self.cell_of[target]), len(self.regions))
        return np.maximum(self._total(self.regions.perimeters - inner) / self._metre, 1e-3)

    @cached_property
    def _hulls(self) -> np.ndarray:
        inside = np.flatnonzero(self.cell_of >= 0)
        inside = inside[np.argsort(self.cell_of[inside], kind="stable")]
        return shapely.convex_hull(
            shapely.geometrycollections(self.regions.polygons[inside], indices=self.cell_of[inside])
        )

    @cached_property
    def _evidence(self) -> dict[str, Floats]:
        stored = border_values(self.regions.cells, self.regions.border_notes)
        pairs = zip(self.ids[self.borders.first].tolist(), self.ids[self.borders.second].tolist(), strict=True)
        # Cells that the user's edits have brought together have no border of their own.
        rows = [stored.get(pair, ()) for pair in pairs]
        count = len(fields.BORDER_EVIDENCE)
        table = np.reshape([row if len(row) == count else [0] * count for row in rows], (-1, count))
        return dict(zip(fields.BORDER_EVIDENCE, table.T, strict=True))

    @property
    def outline_strengths(self) -> Floats:
        return self._evidence["outline"]

    @cached_property
    def cell_features(self) -> dict[str, Floats]:
        regions, areas, perimeters, count = self.regions, self.areas, self._perimeters, len(self.ids)
        region_areas = regions.moments.area / self._metre**2
        source, target, length = regions.links
        cell, _, open_length = self.borders.both_ways()
        shares = {name: self._total(region_areas * (self.classes == name)) / areas for name in FLOOR_CLASSES}
        indoors = shares["outside"] < 0.5
        numbers, names = (self._total(regions.hints[name]) for name in (fields.HINT_NUMBERS, fields.HINT_NAMES))
        ranked = np.sort(areas[indoors])

        def touching(name: str) -> Floats:
            pairs = np.unique(np.c_[self.cell_of[source] + 1, target][self.classes[target] == name], axis=0)
            return np.bincount(pairs[:, 0], minlength=count + 1)[1:].astype(float)

        def on_sheet(values: np.ndarray) -> Floats:
            return np.full(count, values[indoors & (areas > 2)].sum() / max(np.sum(indoors & (areas > 2)), 1))

        walled = self._total(np.bincount(source, length * (self.classes[target] == "wall"), len(regions))) / self._metre
        return {
            "log_area_m2": np.log(areas),
            "log_width_m": np.log(2 * areas / perimeters),
            "solidity": areas * self._metre**2 / shapely.area(self._hulls),
            "open_share": np.bincount(cell, open_length, count) / perimeters,
            "outlined_share": np.bincount(cell, open_length * np.tile(self.outline_strengths, 2), count) / perimeters,
            "doors": np.minimum(touching("door"), 4),
            "windows": np.minimum(touching("window"), 3),
            "numbers": np.minimum(numbers, 3),
            "names": np.minimum(names, 3),
            "log_lettering_m2": np.log1p(10 * self._total(region_areas * regions.hints["h_lettering"])),
            "log_alike": np.log1p(
                np.searchsorted(ranked, areas * (1 + ALIKE)) - np.searchsorted(ranked, areas * (1 - ALIKE))
            ),
            **{f"{name}_share": shares[name] for name in CLASSES if name in shares},
            "sheet_numbered": on_sheet(numbers > 0),
            "sheet_walled": on_sheet(walled / perimeters),
            "sheet_with_doors": on_sheet(touching("door") > 0),
        }

    @cached_property
    def border_features(self) -> dict[str, Floats]:
        first, second, length = self.borders
        areas, hulls = self.areas, self._hulls
        smaller, larger = np.where(areas[first] <= areas[second], (first, second), (second, first))
        together = shapely.convex_hull(shapely.geometrycollections(np.c_[hulls[first], hulls[second]]))
        cells = self.cell_features
        return {
            **self._evidence,
            "outline_logit": np.log((self.outline_strengths + 0.02) / (1.02 - self.outline_strengths)),
            "log_length_m": np.log(length + 0.05),
            "smaller_share": length / self._perimeters[smaller],
            "larger_share": length / self._perimeters[larger],
            "joint_solidity": (areas[first] + areas[second]) * self._metre**2 / shapely.area(together),
            "both_numbered": np.minimum(cells["numbers"][first], cells["numbers"][second]).clip(0, 1),
            **{f"smaller_{name}": values[smaller] for name, values in cells.items()},
            **{f"larger_{name}": values[larger] for name, values in cells.items() if not name.startswith("sheet")},
        }

    def features(self) -> tuple[dict[str, Floats], dict[str, Floats], Integers, Integers]:
        """Of the nodes, borders first, and of the links between each border and its two cells; then the links' ends."""
        count, cells = len(self.borders.first), len(self.ids)
        nodes = {name: np.r_[values, np.zeros(cells)] for name, values in self.border_features.items()}
        nodes |= {f"cell_{name}": np.r_[np.zeros(count), values] for name, values in self.cell_features.items()}
        nodes["is_cell"] = np.r_[np.zeros(count), np.ones(cells)]
        cell, _, length = self.borders.both_ways()
        border, share = np.tile(np.arange(count), 2), np.minimum(length / self._perimeters[cell], 1)
        links = {
            "outline": np.tile(self.outline_strengths, 4),
            "target_share": np.r_[share, np.full(2 * count, 0.5)],
            "cell_share": np.tile(share, 2),
            "to_cell": np.repeat([1.0, 0.0], 2 * count),
        }
        return nodes, links, np.r_[border, count + cell], np.r_[count + cell, border]
