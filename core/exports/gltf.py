"""Binary glTF: floors, and walls with real holes for their doors and windows."""

from pathlib import Path

import numpy as np
import shapely
import trimesh

from ..base.classes import colour
from .building import Building

Z_UP_TO_Y_UP = trimesh.transformations.rotation_matrix(-np.pi / 2, (1, 0, 0))
FLOOR_M = 0.05
WALL_COLOUR, GLASS_COLOUR = (232, 229, 222, 255), (120, 185, 230, 90)


def write_gltf(building: Building, path: Path) -> None:
    building.require_scale("glTF")
    scene = trimesh.Scene(metadata={"name": building.name, "note": building.scale_note})

    def add(name: str, prisms: list[tuple[shapely.Geometry, float, float]], rgba: tuple, **details: object) -> None:
        meshes = [
            _prism(part, low, high)
            for shape, low, high in prisms
            for part in shapely.get_parts(shape)
            if part.area > 1e-6
        ]
        if meshes:
            mesh = trimesh.util.concatenate(meshes).apply_transform(Z_UP_TO_Y_UP)
            mode = "BLEND" if rgba[3] < 255 else "OPAQUE"
            material = trimesh.visual.material.PBRMaterial(baseColorFactor=rgba, metallicFactor=0.0, alphaMode=mode)
            mesh.visual, mesh.metadata = trimesh.visual.TextureVisuals(material=material), details
            scene.add_geometry(mesh, node_name=name, geom_name=name)

    for storey in building.storeys:
        floor, top = storey.elevation, storey.elevation + storey.height - FLOOR_M
        solid, glass = [(wall, floor - FLOOR_M, top) for wall in storey.walls], []
        for index, (shape, is_window) in enumerate(zip(storey.openings, storey.is_window, strict=True)):
            low, high = (floor + height for height in storey.hole(is_window))
            solid += [(shape, floor - FLOOR_M, low), (shape, high, top)]
            glass += [(storey.leaf(index), low, high)] * bool(is_window)
        add(f"L{storey.level}_walls", solid, WALL_COLOUR)
        add(f"L{storey.level}_windows", glass, GLASS_COLOUR)
        for room in storey.rooms:
            shade = (*bytes.fromhex(colour(room.kind or "room")[1:]), 255)
            details = {
                "room_name": room.name,
                "number": room.number,
                "type": room.type,
                "area_m2": round(room.shape.area, 3),
            }
            add(room.key, [(room.shape, floor - FLOOR_M, floor)], shade, **details)
    path.write_bytes(scene.export(file_type="glb"))


def _prism(polygon: shapely.Polygon, low: float, high: float) -> trimesh.Trimesh:
    triangles = shapely.orient_polygons(shapely.get_parts(shapely.constrained_delaunay_triangles(polygon)))
    corners, faces = np.unique(
        shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3].reshape(-1, 2), axis=0, return_inverse=True
    )
    return trimesh.creation.extrude_triangulation(corners, faces.reshape(-1, 3), high - low).apply_translation(
        (0, 0, low)
    )
