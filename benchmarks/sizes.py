"""From one megapixel to A0 at 600 dpi, on generated floors, and every other algorithm small and large."""

import functools
from pathlib import Path

import numpy as np
import shapely

from floorgraph.core.geometry.layers import Layer
from floorgraph.core.results.storage import read_layer, write_layers
from floorgraph.core.synthetic.labels import write_set
from floorgraph.core.synthetic.plans import generate
from floorgraph.core.synthetic.style import Style

from .bench import Bench, floorgraph, on_all_cores, table

# Metres, and pixels per metre. The two largest fill an A0 sheet at 1:200.
FLOORS = {
    "1": ((15, 11), 59),
    "9": ((56, 38), 59),
    "35": ((115, 80), 59),
    "139": ((233, 162), 59),
    "558": ((233, 162), 118),
}
SCORED = ("9", "139")
EXPORTS = ("xlsx", "gml", "zip", "ifc", "dxf", "glb", "graphml")


def _write_floor(work: Path, name: str) -> float:
    size, scale = FLOORS[name]
    plan = generate(3, trade="school", size=size, pixels_per_metre=scale, style=Style(furniture="fitted"), wear=False)
    write_set(work / f"floor-{name}", [("test/floor", plan)])
    return plan.picture[..., 0].size / 1e6


def _others(result: Path) -> dict[str, object]:
    folder, (left, bottom, right, top) = result.parent, shapely.total_bounds(read_layer(result, "rooms").geometry)
    across, up = (right - left) / 59, (top - bottom) / 59
    points = f"385000,6672000,{left},{bottom}\n{385000 + across},{6672000 + up},{right},{top}"
    (folder / "map.points").write_text(f"#CRS: EPSG:3067\nmapX,mapY,sourceX,sourceY\n{points}")
    commands = {
        "assemble": ("assemble", result, "--output", folder / "again.gpkg"),
        "train": ("train", result, "--edition", "default", "--output", folder / "m.safetensors"),
        "detectwalls": ("detectwalls", folder / "test/floor.png", "--output", folder / "walls.gpkg"),
        "place": ("place", result, "--points", folder / "map.points", "--output", folder / "placed.gpkg"),
        **{f".{kind}": ("export", folder / "placed.gpkg", "--output", folder / f"out.{kind}") for kind in EXPORTS},
    }
    return {title: f"{floorgraph(*command).wall:.1f}" for title, command in commands.items()}


def _many_regions(work: Path, count: int) -> dict[str, object]:
    cells = shapely.get_parts(
        shapely.voronoi_polygons(shapely.multipoints(np.random.default_rng(0).random((count, 2)) * count**0.5))
    )
    write_layers(path := work / f"cells-{count}.gpkg", {"regions": Layer(cells)})
    costs = {
        name: floorgraph(name, path, "--output", work / f"{name}-{count}.gpkg") for name in ("buildgraph", "classify")
    }
    return {
        f"{name}, {unit}": f"{value:.1f}"
        for name, cost in costs.items()
        for unit, value in (("seconds", cost.wall), ("GB", cost.gigabytes))
    }


def measure(bench: Bench) -> None:
    rows, others = {}, {}
    for name, megapixels in zip(FLOORS, on_all_cores(functools.partial(_write_floor, bench.work), FLOORS), strict=True):
        folder, title = bench.work / f"floor-{name}", f"{megapixels:.0f} megapixels"
        (result := folder / "floor.gpkg").unlink(missing_ok=True)
        cost = floorgraph("digitize", folder / "test/floor.png", "--no-read-text", "--output", result)
        rows[title] = {
            "rooms": len(read_layer(result, "rooms")),
            "seconds": f"{cost.wall:.1f}",
            "GB": f"{cost.gigabytes:.1f}",
        }
        if name in SCORED:
            rows[title]["room_f1"] = bench.scored(folder / "test", folder)["room_f1"]
            others[title] = _others(result)
    table("Digitizing without text, by size", rows)
    table("Seconds for the other algorithms", others)
    table(
        "By number of regions",
        {f"{count} regions": _many_regions(bench.work, count) for count in (2000, 20_000, 200_000)},
    )
