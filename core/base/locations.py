"""Where a layer or a plan is, as one piece of text: `FILE|layername=NAME`, as QGIS writes it."""

import re
from dataclasses import dataclass, fields
from pathlib import Path


@dataclass(frozen=True)
class Location:
    path: Path
    layername: str = ""
    # What only QGIS knows, and tells the engine:
    copy_of: str = ""  # the file of which this is a layer with its unsaved edits
    part_of: str = ""  # the file of which this is a selection
    shown_at: str = ""  # the xmin,xmax,ymin,ymax of a plan that is loaded as a layer

    @classmethod
    def parse(cls, text: "str | Path | Location") -> "Location":
        path, *rest = re.split(rf"\|({'|'.join(KEYS)})=", str(text))
        return cls(Path(path), **dict(zip(rest[::2], rest[1::2], strict=True)))

    def __str__(self) -> str:
        return str(self.path) + "".join(f"|{key}={getattr(self, key)}" for key in KEYS if getattr(self, key))


KEYS = [field.name for field in fields(Location)[1:]]


def layer_in(path: Path | str, name: str) -> str:
    return str(Location(Path(path), name))
