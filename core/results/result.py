"""A result: every layer of a plan, the user's edits to them, and a record of how they were made."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import shapely
from rasterio.transform import Affine

from ..base.schema import EDGES, REGIONS, ROOMS, UNMATCHED
from ..geometry.arrays import Geometries, Mask
from ..geometry.ground import local_frame, moved, unit_of
from ..geometry.layers import Layer, stacked
from .edits import unmarked
from .record import Record, Revision

NEAR_M = 0.05  # lines and points that were made again within this are the same ones
NEAR_SHARE = 0.002  # of the plan's size, where there is no scale


@dataclass(frozen=True)
class UserTables:
    """The user's own tables. They stay in their file until the result is written, and are then moved there."""

    path: Path
    names: tuple[str, ...]
    crs: str | None  # the result's, when it was opened
    change: Affine = field(default_factory=Affine.identity)  # since then
    wanted: Callable[[Geometries], Mask] | None = None  # of features at these points


@dataclass(frozen=True)
class Result:
    layers: Mapping[str, Layer] = field(default_factory=dict)  # their edits are marked as `edits` describes
    record: Record = field(default_factory=Record)
    deleted: Mapping[str, Layer] = field(default_factory=dict)  # by layer, the features that the user took out
    user_tables: UserTables | None = None
    bare_crs: str | None = None  # until it has a layer

    def __getitem__(self, name: str) -> Layer:
        return self.layers[name]

    def __contains__(self, name: str) -> bool:
        return name in self.layers

    @property
    def crs(self) -> str | None:
        return next((layer.crs for layer in self.layers.values()), self.bare_crs)

    @property
    def plans(self) -> set[str]:
        return {name for layer in self.layers.values() for name in layer.text("plan") if name}

    @property
    def is_assembled(self) -> bool:
        return REGIONS in self and ROOMS in self

    @property
    def shapes(self) -> Geometries:
        """What it covers: its regions, or else its picture or whatever layer it has."""
        if REGIONS not in self and self.record.source:
            return np.array([self.record.outline])
        return next((layer.geometry for layer in self.layers.values()), np.array([], object))

    @property
    def frame(self) -> Affine:
        """To coordinates in which circles are round."""
        return local_frame(self.shapes, self.crs)[0] if len(self.shapes) else Affine.identity()

    @property
    def near(self) -> float:
        if self.record.scale.source:
            return NEAR_M / self.record.scale.metres
        points = shapely.get_coordinates(self.shapes)
        return NEAR_SHARE * float(np.ptp(points, axis=0).max()) if len(points) else 1.0

    def with_layers(self, layers: Mapping[str, Layer]) -> "Result":
        """What found no place is added to what found none before, and an empty layer of it is not kept."""
        new = {name: layer for name, layer in layers.items() if len(layer) or not name.startswith(UNMATCHED)}
        for name in (name for name in new if name.startswith(UNMATCHED) and name in self):
            new[name] = stacked([new[name], self[name]])
        every = {**self.layers, **new}
        return replace(self, layers={name: every[name] for name in sorted(every, key=lambda name: name != REGIONS)})

    def with_record(self, **changes: object) -> "Result":
        return replace(self, record=replace(self.record, **changes))  # type: ignore[arg-type]

    def with_settings(self, **changes: object) -> "Result":
        return self.with_record(settings=replace(self.record.settings, **changes))  # type: ignore[arg-type]

    def revised(self, name: str, work: Layer) -> "Result":
        """With a note that a layer has this work of the user's, which came by an option and not by an edit."""
        cells = [
            shapely.to_wkb(work.geometry).tolist(),
            *(work.text(field).tolist() for field in unmarked(work).columns),
        ]
        revision = {Revision(name, hashlib.sha256(repr(cells).encode()).hexdigest()[:16])} if len(work) else set()
        return self.with_record(revisions=self.record.revisions | revision)

    def transformed(self, change: Affine, crs: str | None) -> "Result":
        """The same result in other coordinates. Its measures stay as they are."""

        def of(layers: Mapping[str, Layer]) -> dict[str, Layer]:
            return {name: replace(one, geometry=moved(one.geometry, change), crs=crs) for name, one in layers.items()}

        tables = self.user_tables and replace(self.user_tables, change=change @ self.user_tables.change)
        new = Result(of(self.layers), self.record.transformed(change), of(self.deleted), tables, crs)
        if EDGES not in self or change == Affine.identity():
            return new
        # An edge's lengths are in metres where there is a CRS, and otherwise in the layer's units.
        stretch, edges = unit_of(new.frame @ change) / unit_of(self.frame), new[EDGES]
        lengths = {name: edges.numbers(name) * stretch for name in ("distance", "shared_length") if name in edges}
        return new.with_layers({EDGES: edges.having(lengths)})
