"""The graph of rooms."""

from pathlib import Path

import networkx
import numpy as np

from .building import Building

OUTSIDE = "outside"


def room_graph(building: Building) -> networkx.Graph:
    """Rooms, and one node for the outside. Of several doors between two rooms, the edge is the shortest way."""
    graph = networkx.Graph(name=building.name)
    edges = []
    for storey in building.storeys:
        for room in storey.rooms:
            x, y = building.to_map @ tuple(room.middle.tolist())
            values = {
                "room_id": room.id,
                "level": storey.level,
                "name": room.name,
                "number": room.number,
                "type": room.type,
            }
            if building.has_scale:
                values |= {"area_m2": round(room.shape.area, 3), "scale_source": room.scale_source, "x": x, "y": y}
            graph.add_node(room.key, **{name: value for name, value in values.items() if value is not None})
        for way in storey.ways:
            rooms = [storey.rooms[side] for side in storey.passages.rooms[way] if side >= 0]
            length = sum(float(np.hypot(*(room.middle - storey.passages.points[way, 1]))) for room in rooms)
            kind = storey.opening_classes[way] if way < len(storey.openings) else "open"
            edges.append((length, rooms[0].key, rooms[1].key if len(rooms) > 1 else OUTSIDE, kind or "door"))
    edges += [(link.rise, link.lower.key, link.upper.key, link.kind) for link in building.links]
    for length, first, second, kind in sorted(edges, reverse=True):
        graph.add_edge(first, second, kind=kind, **{"length_m": round(length, 3)} if building.has_scale else {})
    return graph


def write_graphml(building: Building, path: Path) -> None:
    networkx.write_graphml(room_graph(building), path)
