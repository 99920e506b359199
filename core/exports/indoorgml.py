"""IndoorGML 1.0.3. Walls have thickness, so a doorway is a cell of its own between two rooms."""

from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent  # it only writes  # nosec B405

import numpy as np
import shapely
from rasterio.crs import CRS

from ..geometry.coverage import segments_of
from .building import Building, Room, Storey

NAMESPACES = {
    "xmlns": "http://www.opengis.net/indoorgml/1.0/core",
    "xmlns:navi": "http://www.opengis.net/indoorgml/1.0/navigation",
    "xmlns:gml": "http://www.opengis.net/gml/3.2",
    "xmlns:xlink": "http://www.w3.org/1999/xlink",
}


def write_indoorgml(building: Building, path: Path) -> None:
    building.require_scale("IndoorGML")
    document = _Document(building)
    for storey in building.storeys:
        document.add_storey(storey)
    for link in building.links:
        document.connect(link.lower.key, link.upper.key, [], link.kind)
    root = document.finished()
    indent(root, " ")
    ElementTree(root).write(path, "utf-8", xml_declaration=True)


class _Document:
    def __init__(self, building: Building) -> None:
        self.building, self.count = building, 0
        self.cells: dict[str, Element] = {}
        self.places: dict[str, np.ndarray] = {}  # of each cell's state
        self.boundaries: list[Element] = []
        self.transitions: list[Element] = []
        self.connections: dict[str, list[str]] = {}
        system = CRS.from_user_input(building.crs) if building.crs else None
        code = system and system.to_epsg()
        # The short form of the name means x before y, whatever order the CRS itself declares.
        self.reference = {"srsDimension": "3"} | ({"srsName": f"EPSG:{code}"} if code else {})

    def _object(self, parent: Element | None, tag: str, key: str | None = None) -> Element:
        self.count += 1
        made = Element(tag, {"gml:id": key or f"G{self.count}"})
        if parent is not None:
            parent.append(made)
        return made

    def _positions(self, parent: Element, tag: str, points: np.ndarray) -> None:
        x, y = self.building.to_map @ (points[:, 0], points[:, 1])
        SubElement(parent, tag).text = " ".join(f"{value:.12g}" for value in np.c_[x, y, points[:, 2]].ravel())

    def _geometry(self, parent: Element, tag: str) -> Element:
        made = self._object(parent, tag)
        made.attrib |= self.reference
        return made

    def _polygon(self, parent: Element, rings: list[np.ndarray]) -> None:
        polygon = self._geometry(parent, "gml:Polygon")
        for index, ring in enumerate(rings):
            self._positions(
                SubElement(SubElement(polygon, "gml:interior" if index else "gml:exterior"), "gml:LinearRing"),
                "gml:posList",
                ring,
            )

    def _cell(
        self, tag: str, key: str, shape: shapely.Geometry, low: float, high: float, middle: np.ndarray, texts: dict
    ) -> None:
        cell = self.cells[key] = self._object(None, tag, key)
        for name, text in texts.items():
            if text:
                SubElement(cell, name).text = text
        solid = self._geometry(SubElement(SubElement(cell, "cellSpaceGeometry"), "Geometry3D"), "gml:Solid")
        shell = SubElement(SubElement(solid, "gml:exterior"), "gml:Shell")
        for part in shapely.get_parts(shapely.orient_polygons(shape)):
            rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(part)]
            self._polygon(SubElement(shell, "gml:surfaceMember"), [_at(ring[::-1], low) for ring in rings])
            self._polygon(SubElement(shell, "gml:surfaceMember"), [_at(ring, high) for ring in rings])
        for start, end, _ in zip(*segments_of(np.array([shape])), strict=True):
            self._polygon(SubElement(shell, "gml:surfaceMember"), [_upright(np.array([start, end]), low, high)])
        SubElement(cell, "duality", {"xlink:href": f"#S_{key}"})
        self.places[key], self.connections[key] = np.r_[middle, low], []

    def add_storey(self, storey: Storey) -> None:
        floor, passages = storey.elevation, storey.passages
        for room in storey.rooms:
            texts = {"gml:description": _description(room, storey), "gml:name": room.name}
            tag = "navi:TransitionSpace" if room.type in ("corridor", "stairs", "lift") else "navi:GeneralSpace"
            self._cell(tag, room.key, room.shape, floor, floor + storey.clear_height, room.middle, texts)
            self.cells[room.key].set("use", room.type or room.kind or "room")
        for way in storey.ways:
            rooms = [storey.rooms[side].key for side in passages.rooms[way] if side >= 0]
            faces = [
                _upright(shapely.get_coordinates(face)[[0, -1]], *np.add(floor, storey.hole()))
                for face in passages.faces[way, : len(rooms)]
            ]
            if way >= len(storey.openings):
                self.connect(rooms[0], rooms[1], [np.r_[passages.points[way, 1], floor]], "open", faces[0])
                continue
            door, tag = f"L{storey.level}_D{way + 1}", "navi:ConnectionSpace" if len(rooms) > 1 else "navi:AnchorSpace"
            self._cell(tag, door, storey.openings[way], floor, floor + storey.hole()[1], passages.points[way, 1], {})
            self.cells[door].set("use", "door")
            for room, face, point in zip(rooms, faces, passages.points[way, ::2], strict=False):
                self.connect(room, door, [np.r_[point, floor]], "door", face)

    def connect(
        self, first: str, second: str, between: list[np.ndarray], kind: str, face: np.ndarray | None = None
    ) -> None:
        key, path = f"T{len(self.transitions) + 1}", np.array([self.places[first], *between, self.places[second]])
        transition = self._object(None, "Transition", key)
        SubElement(transition, "gml:description").text = kind
        SubElement(transition, "weight").text = f"{np.linalg.norm(np.diff(path, axis=0), axis=1).sum():.3f}"
        for cell in (first, second):
            SubElement(transition, "connects", {"xlink:href": f"#S_{cell}"})
            self.connections[cell].append(key)
        if face is not None:
            boundary = self._object(None, "navi:ConnectionBoundary", f"B_{key}")
            SubElement(boundary, "duality", {"xlink:href": f"#{key}"})
            self._polygon(SubElement(SubElement(boundary, "cellSpaceBoundaryGeometry"), "geometry3D"), [face])
            self.boundaries.append(boundary)
            SubElement(transition, "duality", {"xlink:href": f"#B_{key}"})
            for cell in (first, second):
                SubElement(self.cells[cell], "partialboundedBy", {"xlink:href": f"#B_{key}"})
        self._positions(self._geometry(SubElement(transition, "geometry"), "gml:LineString"), "gml:posList", path)
        self.transitions.append(transition)

    def finished(self) -> Element:
        root = self._object(None, "IndoorFeatures")
        root.attrib |= NAMESPACES
        if self.building.is_estimate:
            SubElement(root, "gml:description").text = self.building.scale_note
        primal = self._object(SubElement(root, "primalSpaceFeatures"), "PrimalSpaceFeatures")
        graph = self._object(SubElement(root, "multiLayeredGraph"), "MultiLayeredGraph")
        layer = self._object(SubElement(self._object(graph, "spaceLayers"), "spaceLayerMember"), "SpaceLayer")
        nodes, edges = self._object(layer, "nodes"), self._object(layer, "edges")
        for key, cell in self.cells.items():
            use = cell.attrib.pop("use")  # the schema wants these last, after the boundaries
            for tag in ("navi:class", "navi:function", "navi:usage"):
                SubElement(cell, tag).text = use
            SubElement(primal, "cellSpaceMember").append(cell)
            state = self._object(SubElement(nodes, "stateMember"), "State", f"S_{key}")
            SubElement(state, "duality", {"xlink:href": f"#{key}"})
            for transition in self.connections[key]:
                SubElement(state, "connects", {"xlink:href": f"#{transition}"})
            self._positions(
                self._geometry(SubElement(state, "geometry"), "gml:Point"), "gml:pos", self.places[key][None]
            )
        for boundary in self.boundaries:
            SubElement(primal, "cellSpaceBoundaryMember").append(boundary)
        for made in self.transitions:
            SubElement(edges, "transitionMember").append(made)
        return root


def _description(room: Room, storey: Storey) -> str:
    return f"level {storey.level}" + (f", number {room.number}" if room.number else "")


def _at(points: np.ndarray, height: float) -> np.ndarray:
    return np.c_[points, np.full(len(points), height)]


def _upright(ends: np.ndarray, low: float, high: float) -> np.ndarray:
    return np.r_[_at(ends, low), _at(ends[::-1], high), _at(ends[:1], low)]
