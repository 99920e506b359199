"""The typed options that algorithms share, or hand to their jobs. A field is a parameter's name in lower case."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import FloorgraphError
from ..base.locations import Location

Point = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    edition: str
    model: str | None

    @property
    def chosen_model(self) -> str:
        return self.model or self.edition


@dataclass(frozen=True, kw_only=True)
class ScaleOptions:
    pixels_per_metre: float | None
    drawing_scale: float | None
    dpi: float | None
    point_a: Point | None = None
    point_b: Point | None = None
    distance: float | None = None


@dataclass(frozen=True, kw_only=True)
class AssemblyOptions(ScaleOptions):
    read_text: bool
    vocabulary: Path | None
    levels: str | None
    roles: str | None
    dividers: Location | None = None


@dataclass(frozen=True, kw_only=True)
class PlanOptions:
    input: Location
    output: Path
    page: int | None = None
    extent: tuple[float, float, float, float] | None = None
    within: Location | None = None
    crs: str | None = None


@dataclass(frozen=True, kw_only=True)
class TracingOptions(PlanOptions, ModelOptions, ScaleOptions):
    read_text: bool
    method: str
    line_thickness: float | None
    min_area: float | None
    cuts: Location | None = None


@dataclass(frozen=True, kw_only=True)
class DigitizeOptions(TracingOptions, AssemblyOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class AssembleOptions(AssemblyOptions):
    input: Location
    plan: Location | None
    page: int | None
    edges: Location | None
    earlier: Location | None
    output: Path


@dataclass(frozen=True, kw_only=True)
class BuildGraphOptions:
    input: Location
    tolerance: float | None
    output: Path
    nodes: Path | None
    regions: Path | None


@dataclass(frozen=True, kw_only=True)
class DetectWallsOptions(PlanOptions):
    appearance: bool
    segments: Path | None = None
    probability: Path | None = None


@dataclass(frozen=True, kw_only=True)
class PlaceOptions(ScaleOptions):
    input: Location
    points: Path | None
    footprint: Location | None
    storey: Location | None
    level: int | None
    drawing: int | None
    crs: str | None
    output: Path


@dataclass(frozen=True, kw_only=True)
class ClassifyOptions(ModelOptions):
    input: Location
    edges: Location | None
    output: Path


@dataclass(frozen=True, kw_only=True)
class TransferOptions:
    input: Location
    labels: Location
    field: str
    suggestions: bool
    output: Path


def parse_levels(text: str | None) -> list[int]:
    try:
        return [int(level) for level in re.split(r"[,;\s]+", text or "") if level]
    except ValueError as error:
        raise FloorgraphError(f'Cannot read the levels "{text}". Give whole numbers, as in -1,0,1.') from error
