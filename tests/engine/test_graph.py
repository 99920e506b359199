import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from rasterio.transform import Affine

from drawn import box, layer, run, two_rooms
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.geometry.ground import moved, to_metres
from floorgraph.core.geometry.layers import Layer
from floorgraph.core.geometry.plans import with_ids
from floorgraph.core.graph import shape
from floorgraph.core.graph.edges import borders_from, edge_layer
from floorgraph.core.graph.graph import build_graph
from floorgraph.core.results.storage import read_layer, write_layers


def pairs(graph):
    return {(int(a), int(b)): float(length) for a, b, length in zip(*graph.borders, strict=True)}


def test_neighbours_share_a_border_and_not_just_a_corner():
    squares = [box(x, y, x + 100, y + 100) for y in (0, 100) for x in (0, 100)]
    assert pairs(build_graph(layer(squares))) == {(0, 1): 100, (0, 2): 100, (1, 3): 100, (2, 3): 100}


@pytest.mark.parametrize("gap", [-2, -0.01, 0.01, 2])
def test_small_gaps_and_overlaps_do_not_part_neighbours(gap):
    graph = build_graph(layer([box(0, 0, 100, 100), box(100 + gap, 20, 200, 80), box(260, 0, 360, 100)]))
    assert pairs(graph) == {(0, 1): pytest.approx(60, abs=10)}


def test_the_papers_features_of_a_rectangle():
    graph = build_graph(layer([box(0, 0, 60, 80), box(60, 0, 100, 80)]))
    features = {name: values[0] for name, values in graph.paper_features.items()}
    # With half sides a = 0.6 and b = 0.8 of the radius, the mean of (4r² - 3)z² is 4(a⁴ - b⁴)/5 - (a² - b²).
    zernike = 5 / np.pi * abs(4 * (0.6**4 - 0.8**4) / 5 - (0.6**2 - 0.8**2))
    assert features == pytest.approx({"area": 4800, "degree": 1, "moment_11": 0, "zernike_42": zernike})
    assert graph.distances.tolist() == [50, 50]


def test_the_central_moment_of_a_right_triangle():
    moments = shape.moments(np.array([shapely.Polygon([(0, 0), (3, 0), (0, 5)])]))
    assert shape.central_moment_11(moments) == pytest.approx([-1 / 18])


@given(st.floats(0, 360), st.floats(1e-3, 1e3), st.sampled_from([1, -1]))
def test_rich_features_do_not_depend_on_units_rotation_or_mirroring(degrees, scale, mirror):
    regions = two_rooms()
    regions = Layer(
        shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(shapely.boundary(regions.geometry)))))
    )
    change = Affine.translation(500 * scale, 0) @ Affine.rotation(degrees) @ Affine.scale(scale * mirror, scale)
    before, after = build_graph(regions), build_graph(Layer(moved(regions.geometry, change)))
    for name, values in (before.rich_features | before.edge_features).items():
        assert (after.rich_features | after.edge_features)[name] == pytest.approx(values, abs=1e-5), name


def test_lengths_are_metres_in_a_layer_of_degrees():
    to_degrees = ~to_metres("EPSG:4326", 25, 60)
    graph = build_graph(layer(moved(np.array([box(0, 0, 4, 3), box(4, 0, 8, 3)]), to_degrees), "EPSG:4326"))
    assert graph.moments.area == pytest.approx([12, 12], rel=1e-4)
    assert graph.borders.length == pytest.approx([3], rel=1e-4)


def test_a_degree_of_latitude_has_its_known_length():
    assert to_metres("EPSG:4326", 0, 45).e == pytest.approx(111_131.8, abs=0.5)


def test_plans_in_one_layer_are_kept_apart_and_get_ids(tmp_path):
    squares = [box(0, 0, 10, 10), box(10, 0, 20, 10)]
    write_layers(tmp_path / "in.gpkg", {"anything": layer(squares * 2, plan=list("aabb"))})
    run("buildgraph", tmp_path / "in.gpkg", "--output", tmp_path / "out.gpkg", "--nodes", tmp_path / "out.gpkg")
    edges, nodes = (read_layer(tmp_path / "out.gpkg", name) for name in ("edges", "nodes"))
    assert [*zip(edges["plan"], edges["source"], edges["target"], edges["distance"], strict=True)] == [
        ("a", 1, 2, 10),
        ("b", 1, 2, 10),
    ]
    assert nodes["area"].tolist() == [100] * 4


def test_the_larger_piece_of_a_split_region_keeps_its_id():
    regions = layer(
        [box(0, 0, 2, 10), box(2, 0, 10, 10), box(10, 0, 20, 10), box(20, 0, 30, 10)], region_id=[7, 7, np.nan, 3]
    )
    assert with_ids(regions)["region_id"].tolist() == [8, 7, 9, 3]


def test_an_edge_drawn_by_hand_joins_the_regions_at_its_ends():
    regions = two_rooms()
    drawn = layer([shapely.LineString([(200, -300), (800, -400)])], source=[np.nan], target=[np.nan])
    borders = borders_from(drawn, regions, build_graph(regions))
    assert (borders.first.tolist(), borders.second.tolist()) == ([0], [1])


def test_an_edge_that_names_a_missing_region_is_refused():
    regions = two_rooms()
    edges, fewer = edge_layer(regions, build_graph(regions)), regions.rows(regions["region_id"] != 4)
    with pytest.raises(FloorgraphError, match="names region 4, which is missing"):
        borders_from(edges, fewer, build_graph(fewer))


def test_hints_are_dropped_where_a_region_has_been_reshaped(result):
    regions = read_layer(result, "regions")
    regions.geometry[5] = regions.geometry[5].buffer(3)
    assert np.flatnonzero(np.isnan(build_graph(regions).hints["h_wall"])).tolist() == [5]
