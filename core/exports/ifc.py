"""IFC4: storeys, spaces, walls, and doors and windows in real openings."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely
from rasterio.crs import CRS

from ..base.errors import FloorgraphError
from ..base.files import version
from .building import Building, Storey

try:
    import ifcopenshell
    import ifcopenshell.guid
except ImportError as error:
    raise FloorgraphError(
        "IFC needs IfcOpenShell, which the engine's Python lacks. Install it there with `pip install ifcopenshell`."
    ) from error


def write_ifc(building: Building, path: Path) -> None:
    building.require_scale("IFC")
    writer = _Writer(building)
    for storey in building.storeys:
        writer.add_storey(storey)
    writer.finish()
    path.write_text(writer.file.to_string(), encoding="utf-8")


class _Writer:
    def __init__(self, building: Building) -> None:
        self.file = file = ifcopenshell.file(schema="IFC4")
        file.header.file_name.originating_system = f"Floorgraph {version()}"
        context = file.createIfcGeometricRepresentationContext(None, "Model", 3, 1e-5, self._at(0))
        self.body = file.createIfcGeometricRepresentationSubContext(
            "Body", "Model", ParentContext=context, TargetView="MODEL_VIEW"
        )
        names = {
            "LENGTHUNIT": "METRE",
            "AREAUNIT": "SQUARE_METRE",
            "VOLUMEUNIT": "CUBIC_METRE",
            "PLANEANGLEUNIT": "RADIAN",
        }
        units = file.createIfcUnitAssignment(
            [file.createIfcSIUnit(UnitType=kind, Name=name) for kind, name in names.items()]
        )
        note = building.scale_note or None
        project = self._root(
            "IfcProject", Name=building.name, Description=note, UnitsInContext=units, RepresentationContexts=[context]
        )
        site = self._root(
            "IfcSite", Name=building.name, ObjectPlacement=file.createIfcLocalPlacement(None, self._at(0))
        )
        self.building = self._root("IfcBuilding", Name=building.name, ObjectPlacement=self._within(site))
        self._root("IfcRelAggregates", RelatingObject=project, RelatedObjects=[site])
        self._root("IfcRelAggregates", RelatingObject=site, RelatedObjects=[self.building])
        self.storeys: list[Any] = []
        system = CRS.from_user_input(building.crs) if building.crs else None
        if system and system.is_projected and system.to_epsg():
            to_map, target = building.to_map, file.createIfcProjectedCRS(f"EPSG:{system.to_epsg()}")
            stretch = float(np.hypot(to_map.a, to_map.d))
            file.createIfcMapConversion(
                context, target, to_map.c, to_map.f, 0.0, to_map.a / stretch, to_map.d / stretch, stretch
            )

    def _root(self, kind: str, **attributes: object) -> Any:
        return self.file.create_entity(kind, GlobalId=ifcopenshell.guid.new(), **attributes)

    def _at(self, height: float) -> Any:
        return self.file.createIfcAxis2Placement3D(self.file.createIfcCartesianPoint((0.0, 0.0, float(height))))

    def _within(self, parent: Any, height: float = 0) -> Any:
        return self.file.createIfcLocalPlacement(parent.ObjectPlacement, self._at(height))

    def _ring(self, ring: shapely.LinearRing) -> Any:
        points = [self.file.createIfcCartesianPoint(point) for point in ring.coords[:-1]]
        return self.file.createIfcPolyline([*points, points[0]])

    def _product(
        self, kind: str, storey: Any, shape: shapely.Geometry, low: float, high: float, **attributes: object
    ) -> Any:
        file, solids = self.file, []
        for part in shapely.get_parts(shapely.orient_polygons(shape)):
            outer, *inner = map(self._ring, shapely.get_rings(part))
            profile = (
                file.createIfcArbitraryProfileDefWithVoids("AREA", None, outer, inner)
                if inner
                else file.createIfcArbitraryClosedProfileDef("AREA", None, outer)
            )
            solids.append(
                file.createIfcExtrudedAreaSolid(
                    profile, self._at(low), file.createIfcDirection((0.0, 0.0, 1.0)), high - low
                )
            )
        shapes = file.createIfcProductDefinitionShape(
            None, None, [file.createIfcShapeRepresentation(self.body, "Body", "SweptSolid", solids)]
        )
        return self._root(kind, ObjectPlacement=self._within(storey), Representation=shapes, **attributes)

    def add_storey(self, storey: Storey) -> None:
        placement = self._within(self.building, storey.elevation)
        floor = self._root(
            "IfcBuildingStorey", Name=f"Level {storey.level}", Elevation=storey.elevation, ObjectPlacement=placement
        )
        self.storeys.append(floor)
        spaces = []
        for room in storey.rooms:
            names = {
                "Name": room.number or str(room.id),
                "LongName": room.name and room.name[:255],
                "Description": room.type,
            }
            kind = "EXTERNAL" if room.kind == "porch" else "INTERNAL"
            spaces.append(
                self._product("IfcSpace", floor, room.shape, 0, storey.clear_height, PredefinedType=kind, **names)
            )
            area = self.file.createIfcQuantityArea("NetFloorArea", AreaValue=room.shape.area)
            quantities = self._root("IfcElementQuantity", Name="Qto_SpaceBaseQuantities", Quantities=[area])
            self._root("IfcRelDefinesByProperties", RelatedObjects=spaces[-1:], RelatingPropertyDefinition=quantities)
        self._root("IfcRelAggregates", RelatingObject=floor, RelatedObjects=spaces)

        elements = [self._product("IfcWall", floor, wall, 0, storey.height, Name="Wall") for wall in storey.walls]
        for index, (shape, name) in enumerate(zip(storey.openings, storey.opening_classes, strict=True)):
            low, high = storey.hole(storey.is_window[index])
            wall = self._product("IfcWall", floor, shape, 0, storey.height, Name="Wall")
            hole = self._product("IfcOpeningElement", floor, shape.buffer(0.01, join_style="mitre"), low, high)
            face, kind = storey.passages.faces[index, 0], "IfcWindow" if storey.is_window[index] else "IfcDoor"
            sizes = {"OverallHeight": high - low, "OverallWidth": face.length if face else None}
            filling = self._product(kind, floor, storey.leaf(index), low, high, Name=(name or "door").title(), **sizes)
            self._root("IfcRelVoidsElement", RelatingBuildingElement=wall, RelatedOpeningElement=hole)
            self._root("IfcRelFillsElement", RelatingOpeningElement=hole, RelatedBuildingElement=filling)
            elements += [wall, filling]
        if elements:
            self._root("IfcRelContainedInSpatialStructure", RelatedElements=elements, RelatingStructure=floor)

    def finish(self) -> None:
        self._root("IfcRelAggregates", RelatingObject=self.building, RelatedObjects=self.storeys)
