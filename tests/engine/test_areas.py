"""An area that passes for measured is right."""

import shutil

import numpy as np
import pytest
import rasterio
import shapely
from PIL import Image
from rasterio.transform import Affine

from drawn import box, corrected, flat, indoor_rooms, layer, layers_of, matched, run, two_rooms
from editing import assembled, bounds, column, on_the_map, points_file, sql, told, total_area, unmatched
from floorgraph import api
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.geometry.ground import moved
from floorgraph.core.geometry.layers import Layer, stacked
from floorgraph.core.hints.prediction import Reader
from floorgraph.core.results.storage import read_layer, write_layers


@pytest.fixture
def placed(result):
    points = points_file(result.with_suffix(".points"), on_the_map(70))
    run("place", result, "--points", points, "--level", 3, "--output", result)
    return result


@pytest.mark.parametrize("ending", [".png", ".page.tif"])
def test_a_placed_result_stays_placed_when_it_is_digitized_again(placed, ending):
    sql(placed, "UPDATE rooms SET name = 'Mine' WHERE room_id = 1")
    before = layers_of(placed)["rooms"]
    run("digitize", placed.with_suffix(ending), "--output", placed)
    after = layers_of(placed)["rooms"]
    # Now that the scale is known, the regions may be cut at another.
    assert after["area_m2"] == pytest.approx(before["area_m2"], rel=0.01)
    assert matched(after.geometry, before.geometry, 0.97) == len(before)
    for field in ("plan", "name", "level", "room_id", "scale_source"):
        assert after[field].tolist() == before[field].tolist()
    assert (after.crs, after["level"][0], unmatched(placed)) == ("EPSG:3067", 3, [])
    with rasterio.open(placed.with_name(column(placed, "sheet", "picture")[0])) as picture:
        assert picture.transform @ (300, 200) == pytest.approx(on_the_map(70) @ (300, -200), abs=0.001)


@pytest.mark.parametrize("command", ["assemble", "place"])
def test_pixels_per_metre_on_a_placed_result_are_the_pictures_pixels(placed, command):
    before = total_area(placed)
    run(command, placed, "--pixels-per-metre", 70, "--output", placed)
    assert total_area(placed) == pytest.approx(before, rel=1e-3)
    assert read_layer(placed, "rooms").crs == "EPSG:3067"


def test_a_scale_that_the_map_does_not_have_gets_a_message_and_reaches_the_schedule(placed):
    before = total_area(placed)
    assert "The scales disagree" in told("assemble", placed, "--pixels-per-metre", 63, "--output", placed)
    assert total_area(placed) == pytest.approx(before / 0.81, rel=0.005)
    assert sum(area for _, area in api.open_result(placed).rooms.nodes(data="area_m2") if area) == pytest.approx(
        total_area(placed), rel=1e-3
    )


def test_points_in_pixels_are_understood_by_digitize_and_refused_by_assemble_once_placed(placed):
    before, distance = total_area(placed), ("--point-a=100,-100", "--point-b=450,-100", "--distance", 5)
    with pytest.raises(FloorgraphError, match="not on the plan"):
        run("assemble", placed, *distance, "--output", placed)
    run("digitize", placed.with_suffix(".png"), *distance, "--output", placed)
    assert total_area(placed) == pytest.approx(before, rel=0.02)


def test_pixels_per_metre_are_refused_for_regions_on_the_map_that_have_no_picture(tmp_path):
    regions = two_rooms()
    write_layers(
        tmp_path / "a.gpkg", {"regions": Layer(moved(regions.geometry, on_the_map(100)), regions.columns, "EPSG:3067")}
    )
    with pytest.raises(FloorgraphError, match="not in pixels"):
        run("assemble", tmp_path / "a.gpkg", "--pixels-per-metre", 100, "--output", tmp_path / "a.gpkg")


def test_an_estimate_does_not_become_a_measurement_by_being_placed(tmp_path):
    path = assembled(tmp_path / "a.gpkg")
    before = total_area(path)
    run("place", path, "--output", path)
    run("assemble", path, "--output", path)
    assert (column(path, "rooms", "scale_source"), total_area(path)) == (
        ["estimate"] * 2,
        pytest.approx(before, abs=0.01),
    )


def rescanned(path):
    picture = Image.open(path)
    picture.resize((round(1.5 * picture.width), round(1.5 * picture.height)), Image.Resampling.LANCZOS).save(path)


def another_floor(path):
    Image.open(path).transpose(Image.Transpose.ROTATE_180).save(path)


@pytest.mark.parametrize("change", [rescanned, another_floor])
def test_a_changed_picture_inherits_nothing_and_is_refused_over_edits(result, change, tmp_path):
    picture, edited, fresh = result.with_suffix(".png"), tmp_path / "edited.gpkg", tmp_path / "fresh.gpkg"
    run("assemble", result, "--pixels-per-metre", 50, "--output", result)
    sql(shutil.copy(result, edited), "UPDATE texts SET text = 'Mine' WHERE fid = 1")
    change(picture)
    before = edited.read_bytes()
    with pytest.raises(FloorgraphError, match=r"another picture.*`revise`"):
        run("digitize", picture, "--output", edited)
    assert edited.read_bytes() == before
    for path in (result, fresh):
        run("digitize", picture, "--output", path)
    for name, field in (("rooms", "area_m2"), ("rooms", "name"), ("rooms", "scale_source"), ("texts", "text")):
        assert column(result, name, field) == column(fresh, name, field)


def test_the_same_picture_saved_again_is_no_change(result):
    sql(result, "UPDATE rooms SET name = 'Mine' WHERE room_id = 1")
    Image.open(result.with_suffix(".png")).save(result.with_suffix(".tif"))
    run("digitize", result.with_suffix(".tif"), "--output", result)
    assert column(result, "rooms", "name")[0] == "Mine"


def test_a_changed_picture_is_not_placed_under_the_old_rooms(result):
    rescanned(result.with_suffix(".png"))
    assert "has changed" in told("place", result, "--pixels-per-metre", 70, "--output", result)
    assert not result.with_suffix(".page.tif").exists()


def test_a_second_extent_adds_to_the_first(plan, tmp_path):
    (rows, columns), path = plan.picture.shape[:2], tmp_path / "a.gpkg"
    Image.fromarray(np.hstack([plan.picture] * 3)).save(tmp_path / "a.png")
    for left in (0, 2 * columns):
        run("digitize", tmp_path / "a.png", f"--extent={left},{left + columns},{-rows},0", "--output", path)
        if not left:
            sql(path, "UPDATE texts SET text = 'Vestry' WHERE fid = (SELECT min(fid) FROM texts WHERE kind = 'name')")
            texts = len(column(path, "texts", "text"))
    true = np.concatenate([moved(indoor_rooms(plan), Affine.translation(left, 0)) for left in (0, 2 * columns)])
    rooms = read_layer(path, "rooms")
    assert matched(rooms.geometry, true) == len(true) == len(rooms)
    assert column(path, "texts", "text").count("Vestry") == 1
    assert len(column(path, "texts", "text")) == pytest.approx(2 * texts, abs=2)


def test_a_world_file_that_is_added_later_takes_the_edits_along(result):
    sql(result, "UPDATE rooms SET name = 'Mine' WHERE room_id = 1")
    before = bounds(result)
    result.with_suffix(".pgw").write_text(f"{1 / 70}\n0\n0\n{-1 / 70}\n{100 + 0.5 / 70}\n{200 - 0.5 / 70}\n")
    run("digitize", result.with_suffix(".png"), "--output", result)
    assert bounds(result) == pytest.approx(before / 70 + (100, 200, 100, 200), abs=0.01)
    assert (column(result, "rooms", "name")[0], unmatched(result)) == ("Mine", [])


@pytest.fixture
def l_shaped(tmp_path):
    regions, wing = two_rooms(), box(100, 500, 300, 590)
    regions.geometry[5:] = regions.geometry[5] | wing, regions.geometry[6] - wing
    return regions, shapely.union_all(regions.geometry[:6])


def test_a_footprint_with_eaves_does_not_override_the_users_scale(l_shaped, tmp_path):
    (regions, outline), site = l_shaped, tmp_path / "site.gpkg"
    path = assembled(tmp_path / "a.gpkg", "--pixels-per-metre", 100, regions=regions)
    roof = moved(np.array([outline.buffer(60, join_style="mitre")]), on_the_map(100))
    write_layers(site, {"roofs": layer(roof, "EPSG:3067")})
    assert "The scales disagree" in told("place", path, "--footprint", site, "--output", path)
    rooms = read_layer(path, "rooms")
    assert rooms["area_m2"] == pytest.approx([13.5, 13.5])
    assert shapely.area(rooms.geometry) == pytest.approx([13.5, 13.5], rel=1e-3)
    assert set(rooms["scale_source"]) == {"user"}
    assert roof[0].buffer(-0.55).contains(rooms.geometry).all()


@pytest.mark.parametrize("scale", [(), ("--pixels-per-metre", 100)])
def test_control_points_without_a_crs_may_be_feet_and_not_degrees(scale, tmp_path):
    path, points = assembled(tmp_path / "a.gpkg", *scale), tmp_path / "a.points"
    with pytest.raises(FloorgraphError, match="If they are degrees, give their CRS"):
        run(
            "place",
            path,
            "--points",
            points_file(points, on_the_map(100, 0, ("EPSG:4326", 25, 1)), None),
            "--output",
            path,
        )
    feet = Affine.translation(900, 400) @ Affine.rotation(20) @ Affine.scale(1 / 30.48)
    assert "they are in feet" in told("place", path, "--points", points_file(points, feet, None), "--output", path)
    for _ in range(2):
        assert total_area(path) == pytest.approx(27, abs=0.01)
        run("assemble", path, "--output", path)
    assert bounds(path) == pytest.approx(shapely.total_bounds(moved(two_rooms().geometry[:2], feet)), abs=0.01)


def test_a_world_file_in_paper_inches_yields_to_printed_areas(tmp_path):
    inches = Affine.scale(1 / 127)  # 1:50
    regions, texts = two_rooms(), layer([box(200, 400, 300, 420), box(600, 400, 700, 420)], text=["13.5 m2"] * 2)
    layers = {"regions": regions, "texts": texts}
    write_layers(
        tmp_path / "a.gpkg", {name: Layer(moved(one.geometry, inches), one.columns) for name, one in layers.items()}
    )
    assert "The scales disagree" in told("assemble", tmp_path / "a.gpkg", "--output", tmp_path / "a.gpkg")
    assert column(tmp_path / "a.gpkg", "rooms", "area_m2") == [13.5, 13.5]
    assert column(tmp_path / "a.gpkg", "rooms", "scale_source") == ["printed areas"] * 2


def test_a_world_file_that_only_repeats_the_resolution_is_no_scale(tmp_path):
    Image.fromarray(flat(pixels_per_metre=100).picture).save(tmp_path / "a.png", dpi=(127, 127))
    (tmp_path / "a.pgw").write_text(f"{1 / 127}\n0\n0\n{-1 / 127}\n0\n10\n")
    run("digitize", tmp_path / "a.png", "--no-read-text", "--output", tmp_path / "a.gpkg")
    assert set(column(tmp_path / "a.gpkg", "rooms", "scale_source")) == {"estimate"}


def test_placing_an_unscaled_result_measures_widths_and_thicknesses(tmp_path):
    path = assembled(tmp_path / "a.gpkg", regions=corrected(two_rooms(), 3, "wall"))
    assert np.isnan(column(path, "openings", "width_m")).all()
    run("place", path, "--points", points_file(tmp_path / "a.points", on_the_map(100)), "--output", path)
    assert column(path, "openings", "width_m") == [1.5]
    assert column(path, "wall_lines", "thickness_m") == pytest.approx(
        np.where(column(path, "wall_lines", "exterior"), 0.2, 0.1), abs=0.015
    )


@pytest.mark.parametrize("way", ["printed", "map"])
def test_thresholds_are_in_true_metres_however_the_scale_is_known(way, tmp_path):
    """By its thick walls this plan would be taken for a smaller one, with a cupboard too small to be a room."""
    rooms = [box(140, 140, 540, 540), box(580, 140, 980, 540), box(1020, 140, 1420, 540), box(1460, 140, 1560, 290)]
    doors = [box(540, 250, 580, 340), box(980, 250, 1020, 340)]
    classes = ["room"] * 4 + ["door"] * 2 + ["wall"]
    shapes = np.array([*rooms, *doors, box(100, 100, 1600, 580) - shapely.union_all([*rooms, *doors])])
    change, crs = (on_the_map(100), "EPSG:3067") if way == "map" else (Affine.identity(), None)
    layers = {"regions": layer(moved(shapes, change), crs, class_=classes, predicted=classes)}
    if way == "printed":
        layers["texts"] = layer([box(x, 400, x + 100, 420) for x in (200, 700, 1100)], text=["16 m2"] * 3)
    write_layers(tmp_path / "a.gpkg", layers)
    run("assemble", tmp_path / "a.gpkg", "--output", tmp_path / "a.gpkg")
    assert column(tmp_path / "a.gpkg", "rooms", "area_m2") == pytest.approx([16, 16, 16, 1.5], abs=0.002)


@pytest.mark.filterwarnings("ignore:Dataset has no geotransform")
def test_a_known_scale_is_the_one_that_the_hints_work_at(picture, tmp_path, monkeypatch):
    asked, hints = [], Reader.hints
    monkeypatch.setattr(Reader, "hints", lambda self, *given: asked.append(given[1]) or hints(self, *given))
    georeferenced = tmp_path / "map.tif"
    with rasterio.open(picture) as source:
        profile = source.profile | {
            "driver": "GTiff",
            "crs": "EPSG:3067",
            "transform": on_the_map(66) @ Affine.scale(1, -1),
        }
        with rasterio.open(georeferenced, "w", **profile) as copy:
            copy.write(source.read())
    for plan, *options in ((picture,), (picture, "--pixels-per-metre", 74), (picture,), (georeferenced,)):
        run("vectorize", plan, *options, "--no-read-text", "--output", tmp_path / f"{plan.stem}.gpkg")
    assert asked == [None, pytest.approx(74), pytest.approx(74), pytest.approx(66)]


def test_drawings_keep_their_numbers_when_the_sheet_is_placed_upside_down(tmp_path):
    one = two_rooms().rows(np.arange(6))
    both = stacked([one, Layer(moved(one.geometry, Affine.translation(1000, 0)), one.columns)])
    path = assembled(tmp_path / "a.gpkg", regions=both)
    run("place", path, "--points", points_file(tmp_path / "a.points", on_the_map(100, 180)), "--output", path)
    run("assemble", path, "--levels", "0,1", "--output", path)
    assert column(path, "rooms", "level") == [0, 0, 1, 1]
