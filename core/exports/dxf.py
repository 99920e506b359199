"""DXF, with a layer for each class, and the storey's level in its name where there are several."""

import re
from pathlib import Path

import ezdxf
import numpy as np
import shapely
from ezdxf.enums import TextEntityAlignment
from rasterio.crs import CRS
from rasterio.transform import Affine

from ..base.classes import colour
from ..geometry.ground import moved
from .building import Building

TEXT_HEIGHT_M = 0.2


def write_dxf(building: Building, path: Path) -> None:
    building.require_scale("DXF")
    # Map coordinates are kept where they are metres already, so that the drawing lands on the survey.
    system = CRS.from_user_input(building.crs) if building.crs else None
    in_metres = system and system.is_projected and abs(abs(building.to_map.determinant) - 1) < 0.01
    placing = building.to_map if in_metres else Affine.identity()
    document = ezdxf.new("R2013", units=ezdxf.units.M)
    if building.is_estimate:
        document.header.custom_vars.append("Scale", building.scale_note)
    space = document.modelspace()

    def layer(name: str, level: int) -> dict[str, str]:
        title = re.sub(r'[<>/\\":;?*|=`,]', "_", name.upper()) + (
            f"_LEVEL_{level}" if len(building.storeys) > 1 else ""
        )
        if title not in document.layers:
            document.layers.add(title).rgb = tuple(bytes.fromhex(colour(name)[1:]))  # type: ignore[assignment]
        return {"layer": title}

    for storey in building.storeys:
        shapes = [(wall, "wall") for wall in storey.walls] + [(stair, "stair") for stair in storey.stairs]
        shapes += [
            *zip(storey.openings, storey.opening_classes, strict=True),
            *((room.shape, room.kind) for room in storey.rooms),
        ]
        for shape, name in shapes:
            for ring in shapely.get_rings(shapely.get_parts(moved(np.array([shape]), placing))):
                attributes = layer(name or "room", storey.level) | {"elevation": storey.elevation}
                space.add_lwpolyline(
                    shapely.get_coordinates(ring)[:-1].tolist(), "xy", close=True, dxfattribs=attributes
                )
        for room in (room for room in storey.rooms if room.label):
            # TEXT, since MTEXT reads backslashes and braces as formatting. It has only %% and ^ for codes.
            text = re.sub("%{2,}", lambda signs: "%%%" * len(signs[0]), room.label.replace("^", "^ "))
            label = space.add_text(text, height=TEXT_HEIGHT_M, dxfattribs=layer("room_name", storey.level))
            label.set_placement(
                (*placing @ tuple(room.middle), storey.elevation), align=TextEntityAlignment.MIDDLE_CENTER
            )
    document.saveas(path)
