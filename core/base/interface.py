"""How an algorithm is declared, once, for Processing, the command line and the reference. Standard library only."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from .progress import Progress

PLAN_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".jp2", ".vrt", ".pdf")


class Kind(Enum):
    PLAN = auto()  # a raster layer, an image or a PDF
    FILE = auto()
    FILES = auto()
    FOLDER = auto()
    POLYGONS = auto()
    LINES = auto()
    SHAPES = auto()  # lines or polygons
    POLYGON_LAYERS = auto()
    RESULT = auto()  # a GeoPackage that `digitize` or `assemble` wrote, or any layer of one
    RESULTS = auto()
    MODEL = auto()
    TEXT = auto()
    FIELD = auto()
    CHOICE = auto()
    NUMBER = auto()
    INTEGER = auto()
    SWITCH = auto()
    POINT = auto()
    EXTENT = auto()
    CRS = auto()
    NEW_LAYER = auto()
    NEW_RESULT = auto()
    NEW_FILE = auto()
    NEW_FOLDER = auto()


@dataclass(frozen=True, eq=False)
class Parameter:
    name: str
    kind: Kind
    label: str
    help: str = ""
    default: object = None
    optional: bool = False
    advanced: bool = False
    choices: Mapping[str, str] = field(default_factory=dict)  # of a CHOICE, or the suffixes of a file, with titles
    minimum: float | None = None
    layer: str = ""  # a layer's usual name; of a FIELD, the parameter whose field it is

    @property
    def option(self) -> str:
        return "--" + self.name.lower().replace("_", "-")

    @property
    def required(self) -> bool:
        return not self.optional and self.default is None


@dataclass(frozen=True)
class Command:
    name: str
    title: str
    group: str
    help: str
    parameters: tuple[Parameter, ...]
    options: type  # a dataclass with a field for each parameter, named in lower case
    run: Callable[[Any, Progress], Mapping[str, object] | None]  # it takes those, and may return figures by output name
    layers: tuple[str, ...] = ()  # of its result, each of which is a named output
    figures: Mapping[str, str] = field(default_factory=dict)
    takes_folder: bool = False  # INPUT may be a folder of plans, and `run` is then called for each
