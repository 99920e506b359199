"""IMDF 1.0.0 (OGC 20-094). Rooms keep their areas: walls are `structure` units, and doorways are walkways."""

import json
import uuid
import zipfile
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from rasterio.warp import transform

from ..base.errors import FloorgraphError
from ..base.files import version
from .building import Building, Storey

CATEGORIES = {
    "bathroom": "restroom",
    "toilet": "restroom",
    "kitchen": "kitchen",
    "corridor": "walkway",
    "entry": "lobby",
    "closet": "storage",
    "storage": "storage",
    "office": "office",
    "meeting room": "conferenceroom",
    "classroom": "classroom",
    "laboratory": "laboratory",
    "library": "library",
    "waiting room": "waitingroom",
    "garage": "parking",
    "stairs": "stairs",
    "lift": "elevator",
    "outdoor": "unenclosedarea",
}


class Address(NamedTuple):
    street: str
    locality: str
    country: str


def parse_address(text: str | None) -> Address | None:
    if not text:
        return None
    parts = [part.strip() for part in text.rsplit(",", 2)]
    if len(parts) < 3 or not all(parts) or len(parts[2]) != 2 or not parts[2].isalpha():
        raise FloorgraphError(
            'Give the ADDRESS as street, town and two-letter country code, as in "1 High Street, Oxford, GB".'
        )
    return Address(parts[0], parts[1], parts[2].upper())


def write_imdf(building: Building, path: Path, address: Address | None, language: str) -> None:
    if building.crs is None:
        raise FloorgraphError(
            "IMDF needs a place on the map, and the result has none. "
            "Run place with control points or a footprint first."
        )
    archive = _Archive(building, language)
    archive.add_building(address or Address("Unknown", "Unknown", "ZZ"))  # ISO 3166 leaves ZZ for "unknown"
    created = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    manifest = {
        "version": "1.0.0",
        "created": created,
        "generated_by": f"Floorgraph {version()}",
        "language": language,
        "extensions": None,
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("manifest.json", json.dumps(manifest))
        for kind, features in archive.features.items():
            file.writestr(
                f"{kind}.geojson",
                json.dumps({"type": "FeatureCollection", "name": kind, "features": features}, ensure_ascii=False),
            )


class _Archive:
    def __init__(self, building: Building, language: str) -> None:
        self.building, self.language = building, language
        self.features: dict[str, list[dict]] = defaultdict(list)
        self.units: dict[str, dict] = {}

    def _geojson(self, shape: shapely.Geometry) -> dict:
        def to_degrees(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            return np.round(transform(self.building.crs, "OGC:CRS84", *self.building.to_map @ (x, y)), 10)

        return shapely.geometry.mapping(
            shapely.orient_polygons(shapely.transform(shape, to_degrees, interleaved=False))
        )

    def _label(self, text: str | None) -> dict | None:
        return {self.language: text} if text else None

    def _add(self, kind: str, shape: shapely.Geometry | None, **properties: object) -> dict:
        """Returns a reference to the feature."""
        feature = {"id": str(uuid.uuid4()), "type": "Feature", "feature_type": kind}
        self.features[kind].append(feature | {"geometry": shape and self._geojson(shape), "properties": properties})
        return {"id": feature["id"], "feature_type": kind}

    def add_building(self, address: Address) -> None:
        storeys, name = self.building.storeys, self._label(self.building.name)
        extents = [_solid([storey.outline, *(room.shape for room in storey.rooms)]) for storey in storeys]
        whole = _solid(extents)
        point = self._geojson(whole.point_on_surface())
        blank = dict.fromkeys(("unit", "province", "postal_code", "postal_code_ext", "postal_code_vanity"))
        address_id = self._add(
            "address", None, address=address.street, locality=address.locality, country=address.country, **blank
        )["id"]
        common = {"restriction": None, "name": name, "alt_name": None, "display_point": point, "address_id": address_id}
        self._add(
            "venue",
            whole.convex_hull.buffer(1, join_style="mitre"),
            category="businesscampus",
            hours=None,
            phone=None,
            website=None,
            **common,
        )
        building_ids = [self._add("building", None, category="unspecified", **common)["id"]]
        ground = min(range(len(storeys)), key=lambda index: abs(storeys[index].level))
        self._add("footprint", extents[ground], category="ground", name=None, building_ids=building_ids)
        for storey, extent in zip(storeys, extents, strict=True):
            names = {"name": self._label(f"Level {storey.level}"), "short_name": self._label(str(storey.level))}
            details = {
                "category": "unspecified",
                "restriction": None,
                "outdoor": False,
                "ordinal": storey.level,
                "address_id": None,
            }
            point = self._geojson(extent.point_on_surface())
            self._add_storey(
                storey,
                extent,
                self._add("level", extent, display_point=point, building_ids=building_ids, **names, **details)["id"],
            )
        for link in self.building.links:
            self._relate("elevator" if link.kind == "lift" else "stairs", link.lower.key, link.upper.key, None)

    def _add_storey(self, storey: Storey, extent: shapely.Geometry, level_id: str) -> None:
        def unit(shape: shapely.Geometry, category: str, name: str | None = None, number: str | None = None) -> dict:
            labels = {"name": self._label(name or number), "alt_name": self._label(number if name else None)}
            point = self._geojson(shape.point_on_surface())
            return self._add(
                "unit",
                shape,
                category=category,
                restriction=None,
                accessibility=None,
                display_point=point,
                level_id=level_id,
                **labels,
            )

        for room in storey.rooms:
            self.units[room.key] = unit(room.shape, CATEGORIES.get(room.type or "", "room"), room.name, room.number)
        doors = [way for way in storey.ways if way < len(storey.openings)]
        for way in doors:
            unit(storey.openings[way], "walkway")
        walked = shapely.union_all([*(room.shape for room in storey.rooms), *storey.openings[doors]])
        for part in shapely.get_parts(
            (extent - walked).buffer(-0.004, join_style="mitre").buffer(0.004, join_style="mitre") - walked
        ):
            if part.area > 1e-3:
                unit(part, "structure")
        for way in storey.ways:
            rooms = [storey.rooms[side].key for side in storey.passages.rooms[way] if side >= 0]
            blank = dict.fromkeys(("accessibility", "access_control", "door", "name", "alt_name", "display_point"))
            faces = storey.passages.faces[way, : len(rooms) if way in doors else 1]
            openings = [self._add("opening", face, category="pedestrian", level_id=level_id, **blank) for face in faces]
            if len(rooms) > 1:
                self._relate("traversal", rooms[0], rooms[1], openings)

    def _relate(self, category: str, origin: str, destination: str, through: list[dict] | None) -> None:
        ends = {"origin": self.units[origin], "intermediary": through, "destination": self.units[destination]}
        self._add("relationship", None, category=category, direction="undirected", hours=None, **ends)


def _solid(shapes: list[shapely.Geometry]) -> shapely.Geometry:
    return shapely.union_all(shapely.buffer(shapes, 2e-3, join_style="mitre"))
