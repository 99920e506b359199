"""What a result remembers beside its layers."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from rasterio.transform import Affine

from ..base.roles import Roles
from ..base.schema import PAGE_PICTURE
from ..geometry.ground import moved, unit_of
from ..rooms.scale import UNKNOWN, USER, Scale

FORMAT = 2


@dataclass(frozen=True)
class Source:
    """The picture that a result was made from."""

    size: tuple[float, float]  # columns and rows
    fingerprints: tuple[str, ...] = ()  # a picture that has any of them is this one; format 1 has none
    dpi: float | None = None
    picture: Path | None = None  # a file that shows it under the layers

    def is_own_copy(self, path: Path | None) -> bool:
        """Whether this is the picture that Floorgraph wrote for the result."""
        own = self.picture and self.picture.name.endswith(PAGE_PICTURE) and self.picture.resolve()
        return path is not None and path.resolve() == own


class Revision(NamedTuple):
    """A state in which the user left a table."""

    table: str
    digest: str
    sitting: str = ""  # the same for all the states of one file's table between two runs on that file
    time: int = 0

    @classmethod
    def found(cls, table: str, digest: str, path: Path, written: str | None = None) -> "Revision":
        """In a file where the table was `written` with another digest."""
        sitting = hashlib.sha256(repr((path.resolve(), written)).encode()).hexdigest()[:16]
        return cls(table, digest, sitting, path.stat().st_mtime_ns)

    def includes(self, other: "Revision") -> bool:
        """Whether it is that state, or one that the user went on to."""
        later = bool(self.sitting) and self.sitting == other.sitting and self.time > other.time
        return self.table == other.table and (self.digest == other.digest or later)


@dataclass(frozen=True)
class Settings:
    """What the user has said about the plan, which holds until they say otherwise."""

    roles: Roles = field(default_factory=Roles)
    words: Mapping[str, str] = field(default_factory=dict)  # their own vocabulary, since its file may be gone
    area: shapely.Geometry | None = None  # to work within, in the layers' coordinates
    cuts: shapely.Geometry | None = None


@dataclass(frozen=True)
class Record:
    source: Source | None = None
    # From the picture's (column, row) to the layers. Without a source, from the coordinates that the regions came in.
    transform: Affine = field(default_factory=Affine.identity)
    zoom: float | None = 1.0  # the picture's pixels across one that the user sees; None where nobody knows
    scale: Scale = UNKNOWN  # in which the layers were measured, for one unit of their coordinates
    placed: bool = False
    drawing: int | None = None  # where the result is one drawing of its sheet
    settings: Settings = field(default_factory=Settings)
    model: str | None = None
    hint_scale: float | None = None  # the pixels per metre at which the hints were made
    revisions: frozenset[Revision] = frozenset()
    site_layers: frozenset[str] = frozenset()  # the user's layers that are on the map, and do not move with the plan

    @property
    def fixed_scale(self) -> Scale | None:
        """One that holds whatever the plan says. Any other is found anew, so that it follows corrections."""
        return self.scale if self.scale.source and (self.placed or self.scale.source == USER) else None

    @property
    def outline(self) -> shapely.Polygon | None:
        """The picture's, from its top left corner along its top."""
        if self.source is None:
            return None
        columns, rows = self.source.size
        return shapely.Polygon([self.transform @ at for at in ((0, 0), (columns, 0), (columns, rows), (0, rows))])

    def transformed(self, change: Affine) -> "Record":
        area, cuts = moved(np.array([self.settings.area, self.settings.cuts], object), change)
        return replace(
            self,
            transform=change @ self.transform,
            scale=self.scale._replace(metres=self.scale.metres / unit_of(change)),
            settings=replace(self.settings, area=area, cuts=cuts),
        )

    def to_json(self, folder: Path) -> str:
        """For a file in `folder`."""
        source, settings = self.source, self.settings
        return json.dumps(
            {
                "format": FORMAT,
                "source": source and asdict(source) | {"picture": picture_name(source.picture, folder)},
                "transform": tuple(self.transform)[:6],
                "scale": self.scale if self.scale.source else None,
                "roles": settings.roles.words,
                "words": settings.words,
                "shapes": shapely.to_wkb([settings.area, settings.cuts], hex=True).tolist(),
                "revisions": sorted(self.revisions),
                "site_layers": sorted(self.site_layers),
                **{name: getattr(self, name) for name in PLAIN},
            }
        )

    @classmethod
    def from_json(cls, text: str, folder: Path) -> "Record":
        values = json.loads(text)
        if source := values["source"]:
            picture = source["picture"] and folder / source["picture"]
            source = Source(tuple(source["size"]), tuple(source["fingerprints"]), source["dpi"], picture)
        return cls(
            source,
            Affine(*values["transform"]),
            scale=Scale(*values["scale"]) if values["scale"] else UNKNOWN,
            settings=Settings(Roles(values["roles"]), values["words"], *shapely.from_wkb(values["shapes"])),
            revisions=frozenset(Revision(*one) for one in values["revisions"]),
            site_layers=frozenset(values["site_layers"]),
            **{name: values[name] for name in PLAIN},
        )


PLAIN = ("zoom", "placed", "drawing", "model", "hint_scale")


def picture_name(picture: Path | None, folder: Path) -> str | None:
    """A picture beside its result goes by its name alone, so that the two can be moved together."""
    return picture and (picture.name if picture.parent.resolve() == folder else str(picture.absolute()))  # type: ignore[return-value]
