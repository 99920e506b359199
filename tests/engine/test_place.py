import numpy as np
import pytest
import rasterio
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from rasterio.transform import Affine

from drawn import box, corrected, flat, indoor_rooms, layer, layers_of, run, two_rooms
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.geometry.coverage import holder_of
from floorgraph.core.geometry.ground import moved, to_metres
from floorgraph.core.geometry.layers import Layer, stacked
from floorgraph.core.results.placing.control_points import read_control_points
from floorgraph.core.results.placing.fitting import fit_outline
from floorgraph.core.results.storage import read_layer, write_layers

L_SHAPE = shapely.Polygon([(0, 0), (20, 0), (20, 6), (8, 6), (8, 13), (0, 13)])


@pytest.fixture(scope="module")
def irregular(tmp_path_factory):
    plan, folder = flat(seed=14), tmp_path_factory.mktemp("irregular")
    Image.fromarray(plan.picture).save(folder / "plan.png")
    run("digitize", folder / "plan.png", "--no-read-text", "--output", folder / "plan.gpkg")
    return plan, folder / "plan.gpkg"


@pytest.fixture
def simple(tmp_path):
    write_layers(tmp_path / "a.gpkg", {"regions": two_rooms()})
    run("assemble", tmp_path / "a.gpkg", "--output", tmp_path / "a.gpkg")
    return tmp_path / "a.gpkg"


@given(st.floats(0, 360), st.floats(0.01, 100))
def test_an_outline_is_fitted_at_any_turn_and_size(degrees, size):
    change = Affine.translation(300, -70) @ Affine.rotation(degrees) @ Affine.scale(size)
    fit = fit_outline([moved(np.array([L_SHAPE]), change)[0]], L_SHAPE, "it")
    assert (fit.transform @ change).almost_equals(Affine.identity(), 0.01)


@pytest.mark.parametrize(
    ("crs", "origin"), [("EPSG:3067", (385_000, 6_672_000)), ("EPSG:4326", (25, 60)), ("EPSG:3857", (2.7e6, 8.4e6))]
)
def test_a_plan_lands_on_its_footprint_with_its_picture(irregular, crs, origin, tmp_path):
    (plan, result), ground = irregular, to_metres(crs, *origin)
    true = ~ground @ Affine.rotation(118) @ Affine.scale(1 / 70)
    write_layers(tmp_path / "site.gpkg", {"buildings": layer(moved(np.array([plan.footprint]), true), crs)})
    assert (
        run("place", result, "--footprint", tmp_path / "site.gpkg", "--output", tmp_path / "out.gpkg")["MISFIT"] < 0.1
    )
    before, after = layers_of(result), layers_of(tmp_path / "out.gpkg")
    for name, placed in after.items():
        misses = shapely.hausdorff_distance(moved(placed.geometry, ground), moved(before[name].geometry, ground @ true))
        assert (misses < 0.1).all(), name
    largest = max(indoor_rooms(plan), key=shapely.area)
    row = holder_of(before["rooms"].geometry, np.array([largest.point_on_surface()]))[0]
    assert after["rooms"]["area_m2"][row] == pytest.approx(largest.area / 70**2, rel=0.02)
    with rasterio.open(tmp_path / "out.page.tif") as raster:
        assert np.array_equal(raster.read(1), plan.picture[..., 0])
        assert ground @ (raster.transform @ (400, 300)) == pytest.approx(ground @ true @ (400, -300), abs=0.1)
        assert raster.crs == crs


def test_a_symmetric_footprint_gets_a_message(simple, tmp_path):
    write_layers(tmp_path / "site.gpkg", {"buildings": layer([shapely.box(0, 0, 8, 4)])})
    with pytest.raises(FloorgraphError, match="turned by 180°, because it is symmetric"):
        run("place", simple, "--footprint", tmp_path / "site.gpkg", "--output", tmp_path / "out.gpkg")
    assert not (tmp_path / "out.gpkg").exists()


def test_a_storey_is_fitted_onto_another(irregular, tmp_path):
    _, result = irregular
    run("place", result, "--pixels-per-metre", 70, "--output", tmp_path / "ground.gpkg")
    Image.fromarray(np.rot90(flat(seed=14, pixels_per_metre=50).picture)).save(tmp_path / "upper.png")
    run("digitize", tmp_path / "upper.png", "--no-read-text", "--output", tmp_path / "upper.gpkg")
    run(
        "place",
        tmp_path / "upper.gpkg",
        "--storey",
        tmp_path / "ground.gpkg",
        "--level",
        1,
        "--output",
        tmp_path / "upper.gpkg",
    )
    lower, upper = (read_layer(tmp_path / name, "rooms") for name in ("ground.gpkg", "upper.gpkg"))
    assert shapely.total_bounds(upper.geometry) == pytest.approx(shapely.total_bounds(lower.geometry), abs=0.1)
    assert set(upper["level"]) == {1}
    assert lower["area_m2"] == pytest.approx(shapely.area(lower.geometry), abs=0.01)


def test_control_points_keep_right_angles_and_report_their_misfit(simple, tmp_path):
    # The points stretch the plan by 2% one way. The disabled one is far off.
    rows = ["500000,7000000,100,-500,1", "500008.16,7000000,900,-500,1", "500000,7000004,100,-100,1", "0,0,900,-100,0"]
    (tmp_path / "a.points").write_text("\n".join(["#CRS: EPSG:3067", "mapX,mapY,sourceX,sourceY,enable", *rows]))
    misfit = run("place", simple, "--points", tmp_path / "a.points", "--output", simple)["MISFIT"]
    rooms = read_layer(simple, "rooms")
    assert 0.02 < misfit < 0.06
    assert shapely.area(
        shapely.oriented_envelope(moved(rooms.geometry, Affine.translation(-5e5, -7e6)))
    ) == pytest.approx(shapely.area(rooms.geometry), rel=1e-4)
    assert (rooms.crs, rooms["scale_source"][0]) == ("EPSG:3067", "control points")
    run("assemble", simple, "--output", simple)
    assert read_layer(simple, "rooms")["area_m2"] == pytest.approx(rooms["area_m2"], abs=0.002)
    assert not any(name.startswith("unmatched") for name in layers_of(simple))


def test_control_points_are_read_as_spreadsheets_save_them_but_a_decimal_comma_is_not_guessed(tmp_path):
    (tmp_path / "a.csv").write_text(
        'Survey\r\n\r\n"mapX"; MapY;pixelX;pixelY\r\n1.5;2;3;-4\r\n;;;\r\n5;6;7;-8\r\n', "utf-8-sig"
    )
    on_plan, on_map, _ = read_control_points(tmp_path / "a.csv")
    assert (on_plan.tolist(), on_map.tolist()) == ([[3, -4], [7, -8]], [[1.5, 2], [5, 6]])
    (tmp_path / "a.csv").write_text("mapX;mapY;sourceX;sourceY\n1,500;2;3;4\n5;6;7;8")
    with pytest.raises(FloorgraphError, match=r'Line 2 of a\.csv has "1,500"'):
        read_control_points(tmp_path / "a.csv")


def test_a_spreadsheet_neither_enables_a_control_point_nor_hides_one(tmp_path):
    rows = "mapX,mapY,sourceX,sourceY,enable\n1,2,3,4,1.0\n# moved\n5,6,7,8,TRUE\n9,9,9,9,0.0\n"
    (tmp_path / "a.csv").write_text(rows)
    assert read_control_points(tmp_path / "a.csv")[1].tolist() == [[1, 2], [5, 6]]
    (tmp_path / "a.csv").write_text(rows + "#VALUE!,1,1,1,1")
    with pytest.raises(FloorgraphError, match='has "#VALUE!"'):
        read_control_points(tmp_path / "a.csv")


def test_one_drawing_is_taken_from_a_sheet(tmp_path):
    one = two_rooms().rows(np.arange(6))
    write_layers(
        tmp_path / "a.gpkg",
        {"regions": stacked([one, Layer(moved(one.geometry, Affine.translation(1000, 0)), one.columns)])},
    )
    run("assemble", tmp_path / "a.gpkg", "--output", tmp_path / "a.gpkg")
    run("place", tmp_path / "a.gpkg", "--drawing", 2, "--pixels-per-metre", 100, "--output", tmp_path / "b.gpkg")
    for name in ("regions", "rooms", "routes"):
        assert box(11, 1, 19, 5).buffer(1e-6).contains(read_layer(tmp_path / "b.gpkg", name).geometry).all()


def test_placing_again_does_not_write_over_corrections(simple, tmp_path):
    run("place", simple, "--output", tmp_path / "b.gpkg")
    run("place", simple, "--pixels-per-metre", 100, "--output", tmp_path / "b.gpkg")
    write_layers(tmp_path / "b.gpkg", {"regions": corrected(read_layer(tmp_path / "b.gpkg", "regions"), 2, "stair")})
    with pytest.raises(FloorgraphError, match="edits in regions that would be lost"):
        run("place", simple, "--output", tmp_path / "b.gpkg")
