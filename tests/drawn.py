"""The smallest plans that show a behaviour, drawn at 100 px/m, and ways to look at what comes of them."""

import cv2
import numpy as np
import shapely
from rasterio.transform import Affine

from floorgraph.core.app.cli import execute
from floorgraph.core.base.locations import layer_in
from floorgraph.core.base.progress import silent
from floorgraph.core.geometry.coverage import holder_of
from floorgraph.core.geometry.ground import moved
from floorgraph.core.geometry.layers import Layer
from floorgraph.core.geometry.overlap import best_pairs, over_union, overlaps
from floorgraph.core.hints.hints import PLANES, Hints
from floorgraph.core.results.storage import layer_names, read_layer
from floorgraph.core.synthetic.plans import generate
from floorgraph.core.synthetic.style import Style

PLAIN = Style(dimensions=False, title_block=False, furniture="fitted")
WINDOW, DOOR = (150, 100, 300, 120), (495, 250, 505, 340)
LEFT_ROOM, RIGHT_ROOM = (120, 120, 495, 480), (505, 120, 880, 480)


def run(*arguments):
    return execute([str(argument) for argument in arguments], silent)


def layers_of(path):
    return {name: read_layer(layer_in(path, name), name) for name in layer_names(path)}


def box(left, top, right, bottom):
    """In a layer's coordinates, from columns and rows."""
    return shapely.box(left, -bottom, right, -top)


def layer(shapes, crs=None, **columns):
    arrays = {name.rstrip("_"): np.array(values) for name, values in columns.items()}
    arrays = {name: values.astype(object) if values.dtype.kind == "U" else values for name, values in arrays.items()}
    return Layer(np.array(shapes, object), arrays, crs)


def two_rooms():
    """Classed regions: two rooms of 3.75 by 3.6 m, a door between them, a window and a table."""
    rooms, table = [box(*LEFT_ROOM), box(*RIGHT_ROOM)], box(600, 200, 700, 280)
    building = box(100, 100, 900, 500)
    wall = building - shapely.union_all([*rooms, box(*DOOR), box(*WINDOW)])
    shapes = [rooms[0], rooms[1] - table, table, box(*DOOR), box(*WINDOW), wall, box(0, 0, 1000, 600) - building]
    classes = ["room", "room", "object", "door", "window", "wall", "outside"]
    return layer(
        shapes, plan=["flat"] * 7, region_id=range(1, 8), class_=classes, predicted=classes, checked=[False] * 7
    )


def painted(regions, degrees=0):
    """A picture with nothing but the walls, and the blurry hints that a good network would give for it."""
    turn = Affine.translation(200, 350) @ Affine.rotation(degrees, (500, 300)) @ Affine.scale(1, -1)
    shapes, classes = moved(regions.geometry, turn), regions["class"]
    columns, rows = np.meshgrid(np.arange(1400) + 0.5, np.arange(1300) + 0.5)
    masks = {
        name: shapely.contains_xy(shapely.union_all(shapes[classes == name]), columns, rows)
        for name in set(classes) - {"outside"}
    }
    masks["outside"] = ~np.any([*masks.values()], axis=0)
    picture = cv2.GaussianBlur(np.where(masks["wall"], 0, 255).astype(np.uint8), (0, 0), 0.6)
    rooms = shapely.boundary([shapely.Polygon(room.exterior) for room in shapes[classes == "room"]])
    masks["outline"] = shapely.contains_xy(shapely.union_all(shapely.buffer(rooms, 7)), columns, rows)
    layers = [255 * masks.get(name, np.zeros_like(masks["wall"])).astype(np.uint8) for name in PLANES]
    small = [cv2.GaussianBlur(cv2.resize(one, (504, 468), interpolation=cv2.INTER_AREA), (0, 0), 0.7) for one in layers]
    return picture, Hints(np.array(small), 100.0)


def flat(seed=76, style=PLAIN, pixels_per_metre=70, **options):
    return generate(
        seed, trade="home", size=(10, 7.5), pixels_per_metre=pixels_per_metre, style=style, wear=False, **options
    )


def true_regions(plan):
    shapes, classes = plan.truth()
    return layer(shapes, class_=classes)


def indoor_rooms(plan):
    return np.array([room.shape for room in plan.rooms if room.use not in ("porch", "shaft", "atrium")], object)


def matched(found, true, least=0.85):
    """How many of the true polygons were found, with at least this intersection over union."""
    shared = overlaps(found, true)
    return len(best_pairs(shared, over_union(shared, found, true), least)[0])


def row_at(regions, column, row):
    return holder_of(regions.geometry, shapely.points([(column, -row)]))[0]


def corrected(regions, row, name):
    classes = regions.text("class")
    classes[row] = name
    return regions.having({"class": classes})


def corner_count(polygon):
    return shapely.get_num_coordinates(polygon) - 1


def assert_covers(polygons, sheet):
    assert shapely.is_valid(polygons).all()
    assert shapely.coverage_is_valid(polygons)
    assert abs(shapely.area(polygons).sum() / sheet.area - 1) < 1e-6
    assert shapely.union_all(polygons).symmetric_difference(sheet).area < 1e-6 * sheet.area
