"""A vector layer in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..base.classes import class_name
from .arrays import Geometries, Integers, Mask, Names


@dataclass(frozen=True)
class Layer:
    """Text columns hold None for NULL, real ones NaN, and the others are masked arrays where they have any."""

    geometry: Geometries
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    crs: str | None = None
    types: dict[str, str] = field(default_factory=dict)  # GDAL's, of the columns of objects that are not plain text

    def __len__(self) -> int:
        return len(self.geometry)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def rows(self, chosen: Integers | Mask) -> "Layer":
        columns = {name: values[chosen] for name, values in self.columns.items()}
        return replace(self, geometry=self.geometry[chosen], columns=columns)

    def having(self, columns: dict[str, np.ndarray]) -> "Layer":
        return replace(self, columns=self.columns | columns)

    def without(self, *names: str) -> "Layer":
        return replace(self, columns={name: values for name, values in self.columns.items() if name not in names})

    def text(self, name: str) -> Names:
        """A column as text, all NULL if there is no such column."""
        values = self.columns[name].tolist() if name in self else [None] * len(self)
        return np.array([None if value is None or value != value else str(value) for value in values], object)

    def numbers(self, name: str) -> np.ndarray:
        """A column as reals, with NaN for NULL and for what is no number."""
        if name not in self:
            return np.full(len(self), np.nan)
        if self[name].dtype == object:
            return np.array([_number(value) for value in self[name]], float)
        return np.ma.filled(self[name].astype(float), np.nan)

    def classes(self, name: str = "class") -> Names:
        return np.array([class_name(value) for value in self.text(name)], object)

    def plans(self) -> Iterator[Integers]:
        """The rows of each plan, in order of appearance."""
        rows: dict[str | None, list[int]] = {}
        for index, plan in enumerate(self.text("plan")):
            rows.setdefault(plan, []).append(index)
        return (np.array(indices) for indices in rows.values())


def _number(value: object) -> float:
    try:
        return float({"true": 1, "false": 0}.get(str(value).lower(), value))  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return np.nan


def filled(count: int, text: str | None) -> Names:
    return np.full(count, text, object)


def nulls(count: int, dtype: np.dtype) -> np.ndarray:
    if dtype.kind in "OfM":
        return np.full(count, None if dtype.kind != "f" else np.nan, dtype)
    return np.ma.array(np.zeros(count, dtype), mask=True)


def stacked(layers: Sequence[Layer]) -> Layer:
    """One layer with the rows of all, and NULL where one lacked a column."""
    dtypes = {name: values.dtype for layer in layers for name, values in layer.columns.items()}
    columns = {}
    for name, dtype in dtypes.items():
        parts = [layer[name] if name in layer else nulls(len(layer), dtype) for layer in layers]
        parts = [part for part in parts if len(part)] or parts[:1]
        if len({part.dtype.kind for part in parts}) > 1:
            parts = _of_one_kind(parts)
        columns[name] = (np.ma.concatenate if any(map(np.ma.isMA, parts)) else np.concatenate)(parts)
    types = {name: kind for layer in layers for name, kind in layer.types.items()}
    return Layer(np.concatenate([layer.geometry for layer in layers]), columns, layers[0].crs, types)


def _of_one_kind(parts: list[np.ndarray]) -> list[np.ndarray]:
    """Objects if any part has them, since a mask on objects would be overlooked. Otherwise numpy finds the kind."""
    if any(part.dtype == object for part in parts):
        return [np.fromiter(part.tolist(), object, len(part)) for part in parts]
    return parts
