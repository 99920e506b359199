"""The user's own layers move with the plan, and are otherwise as they were."""

import struct

import numpy as np
import pyogrio
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from rasterio.transform import Affine
from rasterio.warp import transform

from drawn import run
from editing import assembled, on_the_map, points_file, sql, two_drawings
from floorgraph.core.geometry.ground import moved
from floorgraph.core.results import blobs

pytestmark = pytest.mark.filterwarnings("ignore:'crs' was not provided")
HEADER = b"GP\x00\x01\x00\x00\x00\x00"
SOCKET = shapely.Point(200, -300, 1.2)


def add(path, name, shapes, kind, crs=None):
    pyogrio.raw.write(
        path, shapely.to_wkb(shapes), [np.full(len(shapes), 2.5)], ["length_m"], layer=name, geometry_type=kind, crs=crs
    )


def read(path, name, **options):
    meta, _, wkb, values = pyogrio.raw.read(path, layer=name, **options)
    return meta["geometry_type"], meta["crs"], shapely.from_wkb(wkb), values[0].tolist()


def place(path, output, degrees=35):
    points = points_file(path.with_suffix(".points"), on_the_map(100, degrees))
    run("place", path, "--points", points, "--output", output)


@pytest.mark.parametrize("output", ["a.gpkg", "new.gpkg", "site.gpkg"])
def test_points_and_lines_keep_their_type_height_and_fields(output, tmp_path):
    path, output, name = assembled(tmp_path / "a.gpkg"), tmp_path / output, 'Tom\'s "sockets" {x}'
    add(tmp_path / "site.gpkg", "trees", [shapely.Point(7, 8)], "Point")
    add(path, name, [SOCKET], "Point Z")
    add(path, "cables", [shapely.LineString([(200, -300), (400, -300)])], "LineString")
    for declared in (
        "photo BLOB DEFAULT x'00ff'",
        "seen DATETIME DEFAULT '2024-05-01T10:00:00.000Z'",
        f"asset INTEGER DEFAULT {2**62 + 1}",
    ):
        sql(path, f"ALTER TABLE cables ADD COLUMN {declared}")
    fields = sql(path, "SELECT length_m, photo, seen, asset FROM cables")
    for degrees in (35,) if output == path else (80, 35):
        place(path, output, degrees)
    x, y = on_the_map(100) @ (200, -300)
    kind, crs, [socket], lengths = read(output, name, bbox=(x - 1, y - 1, x + 1, y + 1))
    assert (kind, crs, lengths, socket.coords[0]) == (
        "Point Z",
        "EPSG:3067",
        [2.5],
        pytest.approx((x, y, 1.2), abs=1e-4),
    )
    assert (read(output, "cables")[0], read(output, "cables")[2][0].length) == (
        "LineString",
        pytest.approx(2, abs=0.001),
    )
    assert sql(output, "SELECT length_m, photo, seen, asset FROM cables") == fields
    assert read(tmp_path / "site.gpkg", "trees")[2][0].coords[0] == (7, 8)
    assert sql(output, "PRAGMA integrity_check") == [("ok",)]


def test_a_layer_that_is_on_the_map_stays_and_one_drawn_on_the_placed_plan_moves(tmp_path):
    path = assembled(tmp_path / "a.gpkg")
    add(path, "survey", [shapely.Point(24.9, 60.2)], "Point", "EPSG:4326")
    add(path, "clicked", [shapely.Point(200, -300)], "Point", "EPSG:4326")  # the CRS that QGIS offers
    place(path, path)
    x, y = on_the_map(100) @ (200, -300)
    add(path, "desks", shapely.points(*transform("EPSG:3067", "EPSG:4326", [x], [y])), "Point", "EPSG:4326")
    here = [on_the_map(100) @ corner for corner in ((200, -150), (700, -150))]
    run(
        "place",
        path,
        "--points",
        points_file(tmp_path / "b.points", Affine.translation(50, 0), on_plan=here),
        "--output",
        path,
    )
    assert (read(path, "survey")[1], read(path, "survey")[2][0].coords[0]) == ("EPSG:4326", (24.9, 60.2))
    for name in ("clicked", "desks"):
        assert (read(path, name)[1], read(path, name)[2][0].coords[0]) == (
            "EPSG:3067",
            pytest.approx((x + 50, y), abs=0.001),
        )


def test_one_drawing_takes_its_own_features(tmp_path):
    path = assembled(tmp_path / "a.gpkg", "--pixels-per-metre", 100, regions=two_drawings())
    add(path, "sockets", shapely.points([(200, -300), (1200, -300)]), "Point")
    run("place", path, "--drawing", 2, "--output", tmp_path / "b.gpkg")
    assert shapely.get_coordinates(read(tmp_path / "b.gpkg", "sockets")[2]).tolist() == [[12, -3]]
    assert len(read(path, "sockets")[2]) == 2


KINDS = [
    "POINT ({})",
    "LINESTRING ({}, {})",
    "POLYGON (({0}, {1}, {2}, {0}), ({3}, {2}, {1}, {3}))",
    "MULTIPOINT (({}), ({}))",
]


@given(
    st.lists(st.sampled_from([*KINDS, "POLYGON EMPTY"]), min_size=1, max_size=3),
    st.integers(2, 4),
    st.integers(0, 1),
    st.randoms(),
)
def test_any_geometry_is_moved_in_x_and_y_alone(kinds, width, byte_order, random):
    points = [" ".join(str(random.randint(-99, 99)) for _ in range(width)) for _ in range(4)]
    texts = [kind.format(*points).replace(" ", ("", "", " ", " Z ", " ZM ")[width], 1) for kind in kinds]
    shape, change = shapely.GeometryCollection(shapely.from_wkt(texts).tolist()), Affine(0, -2, 5, 2, 0, 7)
    blob = HEADER + shapely.to_wkb(shape, flavor="iso", byte_order=byte_order)
    after = shapely.from_wkb(blobs.rewritten(blob, 0, lambda xy: np.transpose(change @ tuple(xy.T)))[8:])
    old, new = (shapely.get_coordinates(one, include_z=True, include_m=True) for one in (shape, after))
    np.testing.assert_array_equal(new, np.c_[shapely.get_coordinates(moved(np.array([shape]), change)), old[:, 2:]])


def test_an_arc_stays_an_arc():
    def compound(x):
        return struct.pack("<BIIBII6d", 1, 9, 1, 1, 8, 3, x, 0, x + 1, 1, x + 2, 0)

    assert blobs.rewritten(HEADER + compound(0), 0, lambda xy: xy + (5, 0)) == HEADER + compound(5)
