"""Small results, and edits to them as QGIS makes them: straight into the file."""

import numpy as np
import shapely
from rasterio.transform import Affine

from drawn import layers_of, run, two_rooms
from floorgraph.core.app.cli import execute
from floorgraph.core.geometry.ground import moved, to_metres
from floorgraph.core.geometry.layers import Layer, stacked
from floorgraph.core.results.package import opened
from floorgraph.core.results.storage import read_layer, write_layers

HELSINKI = ("EPSG:3067", 385_000, 6_672_000)


def sql(path, statement, *values):
    with opened(path) as package:
        return package.connection.execute(statement, values).fetchall()


def column(path, name, field):
    return read_layer(f"{path}|layername={name}", name)[field].tolist()


def total_area(path):
    return sum(column(path, "rooms", "area_m2"))


def reshape(path, name, shapes):
    """`shapes` are by row."""
    layer = read_layer(path, name)
    for row, shape in shapes.items():
        layer.geometry[row] = shape
    write_layers(path, {name: layer})


def told(*arguments):
    """What a command says."""
    said = []
    execute([*map(str, arguments)], lambda _, message: said.append(message))
    return " ".join(filter(None, said))


def assembled(path, *options, regions=None):
    write_layers(path, {"regions": regions or two_rooms()})
    run("assemble", path, *options, "--output", path)
    return path


def two_drawings():
    one = two_rooms().rows(np.arange(6))
    return stacked([one, Layer(moved(one.geometry, Affine.translation(1000, 0)), one.columns)])


def on_the_map(pixels_per_metre, degrees=35, place=HELSINKI):
    return ~to_metres(*place) @ Affine.rotation(degrees) @ Affine.scale(1 / pixels_per_metre)


def points_file(path, transform, crs=HELSINKI[0], on_plan=((200, -150), (700, -150), (200, -450))):
    rows = [",".join(map(repr, map(float, (*transform @ tuple(point), *point)))) for point in on_plan]
    path.write_text("\n".join([*([f"#CRS: {crs}"] if crs else []), "mapX,mapY,sourceX,sourceY", *rows]))
    return path


def unmatched(path):
    return [name for name in layers_of(path) if name.startswith("unmatched_")]


def bounds(path, name="rooms"):
    return shapely.total_bounds(read_layer(path, name).geometry)
