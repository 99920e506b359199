"""What a person should look at before trusting the result."""

import numpy as np
import shapely

from ..geometry.arrays import Floats, Geometries, Mask
from ..geometry.layers import Layer
from ..sheet.captions import Caption
from .passages import Passages
from .routes import middles

SMALLEST_WITH_DOOR_M2 = 1.0  # a smaller room may be a shaft
AREA_TOLERANCE, AREA_SLACK_M2 = 0.1, 0.3


def printed_area(caption: Caption, measured: float) -> float:
    """An open-plan room may have one area for each of its names, or one for all."""
    return min([*caption.areas, sum(caption.areas)], key=lambda area: abs(area - measured)) if caption.areas else np.nan


def find_problems(
    rooms: Layer,
    captions: list[Caption],
    passages: Passages,
    walkable: Mask,
    outdoors: Geometries,
    areas_are_measured: bool,
) -> Layer:
    """Points with a `problem`, a `detail` and a `room_id`. In metres."""
    found: list[tuple[Floats, str, str, int | None]] = []
    reached = np.isin(np.arange(len(rooms)), passages.rooms[walkable])
    for index, (point, caption) in enumerate(zip(middles(rooms.geometry), captions, strict=True)):
        room_id, area = rooms["room_id"][index], rooms["area_m2"][index]
        if not reached[index] and rooms.geometry[index].area >= SMALLEST_WITH_DOOR_M2:
            found.append(
                (point, "room with no door", "A door may have been missed, or classed as a wall or window.", room_id)
            )
        if len(caption.numbers) > 1 and " / " in (rooms["number"][index] or ""):
            found.append(
                (
                    point,
                    "room with several numbers",
                    f"A wall or door may be missing: {', '.join(caption.numbers)}.",
                    room_id,
                )
            )
        printed = printed_area(caption, area)
        if areas_are_measured and abs(area - printed) > max(AREA_TOLERANCE * printed, AREA_SLACK_M2):
            found.append(
                (
                    point,
                    "area differs from the printed one",
                    f"Measured {area:.1f} m², printed {printed:.1f} m².",
                    room_id,
                )
            )

    doors = np.flatnonzero(walkable & (passages.rooms < 0).any(1))
    leading_out = shapely.STRtree(outdoors).query(shapely.points(passages.points[doors, 2]), "dwithin", 0.1)[0]
    for door in np.setdiff1d(doors, doors[leading_out][passages.rooms[doors[leading_out], 0] >= 0]):
        side = passages.rooms[door, 0]
        detail = "It has a room on one side only, and is no way out." if side >= 0 else "It has a room on neither side."
        found.append(
            (passages.points[door, 1], "door that leads nowhere", detail, rooms["room_id"][side] if side >= 0 else None)
        )
    points, problems, details, ids = zip(*found, strict=True) if found else ([], [], [], [])
    columns = {
        "problem": np.array(problems, object),
        "detail": np.array(details, object),
        "room_id": np.ma.array([number or 0 for number in ids], int, mask=[number is None for number in ids]),
    }
    return Layer(shapely.points(np.reshape(points, (-1, 2))), columns)
