"""What may be written over, and how."""

import os
import shutil
import stat

import numpy as np
import pyogrio
import pytest
import shapely
from PIL import Image
from rasterio.transform import Affine

from drawn import box, layer, layers_of, run, two_rooms
from editing import assembled, bounds, column, on_the_map, points_file, sql, total_area, two_drawings, unmatched
from floorgraph.core.app.cli import execute
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.geometry.ground import moved
from floorgraph.core.geometry.layers import Layer
from floorgraph.core.results.storage import write_layers

COMMANDS = [("assemble",), ("classify",), ("place", "--pixels-per-metre", 100), ("buildgraph",)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_refused(cause, *arguments):
    before = contents(arguments[-1].parent)
    with pytest.raises(FloorgraphError, match=cause):
        run(*arguments[:-1], "--output", arguments[-1])
    assert contents(arguments[-1].parent) == before


@pytest.mark.parametrize("command", COMMANDS)
def test_another_plans_result_is_not_written_over(command, result):
    other = two_rooms().having({"plan": np.full(7, "barn", object)})
    assert_refused(
        "holds another plan, flat",
        command[0],
        assembled(result.with_name("barn.gpkg"), regions=other),
        *command[1:],
        result,
    )


def test_nor_is_that_of_another_picture_with_the_same_name(result, tmp_path):
    (upstairs := tmp_path.parent / f"{tmp_path.name}-upstairs").mkdir()
    Image.open(result.with_suffix(".png")).transpose(Image.Transpose.ROTATE_180).save(upstairs / "flat.png")
    run("digitize", upstairs / "flat.png", "--no-read-text", "--output", upstairs / "flat.gpkg")
    for command, *options in COMMANDS:
        assert_refused("picture of the same name", command, upstairs / "flat.gpkg", *options, result)


def test_one_drawing_replaces_neither_its_sheet_nor_another_drawing(tmp_path):
    sheet, first = assembled(tmp_path / "a.gpkg", regions=two_drawings()), tmp_path / "first.gpkg"
    (tmp_path / "link.gpkg").symlink_to(sheet)
    for output in (sheet, tmp_path / "link.gpkg"):
        assert_refused("cannot replace the whole", "place", sheet, "--drawing", 1, output)
    for _ in range(2):
        run("place", sheet, "--drawing", 1, "--output", first)
    assert_refused("another part of this sheet", "place", sheet, "--drawing", 2, first)


def test_one_drawing_stays_alone_when_it_is_digitized_again(plan, tmp_path):
    Image.fromarray(np.hstack([plan.picture] * 2)).save(tmp_path / "a.png")
    run("digitize", tmp_path / "a.png", "--no-read-text", "--pixels-per-metre", 70, "--output", tmp_path / "a.gpkg")
    run("place", tmp_path / "a.gpkg", "--drawing", 2, "--output", tmp_path / "b.gpkg")
    before = total_area(tmp_path / "b.gpkg")
    run("digitize", tmp_path / "a.png", "--no-read-text", "--output", tmp_path / "b.gpkg")
    assert total_area(tmp_path / "b.gpkg") == pytest.approx(before, rel=1e-3)


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE rooms SET name = 'Theirs' WHERE room_id = 2",
        "UPDATE rooms SET name = 'Renamed' WHERE name = 'Mine'",
        "UPDATE texts SET text = 'Theirs' WHERE fid = 1",
        "DELETE FROM openings WHERE fid = 1",
        "UPDATE notes SET note = 'Theirs'",
    ],
)
def test_placing_again_keeps_edits_in_the_placed_copy_and_its_picture(edit, result):
    copy = result.with_name("placed.gpkg")
    write_layers(result, {"notes": layer([box(0, 0, 9, 9)], note=["Mine"])})
    for name in ("Not yet", "Mine"):  # edits to the input are no reason to refuse
        sql(result, "UPDATE rooms SET name = ? WHERE room_id = 1", name)
        run("place", result, "--pixels-per-metre", 70, "--output", copy)
        run("assemble", result, "--output", result)
    sql(copy, edit)
    assert_refused("that would be lost", "place", result, "--pixels-per-metre", 35, copy)


def test_placing_again_follows_any_number_of_edits_to_the_input(tmp_path):
    path, copy = assembled(tmp_path / "a.gpkg"), tmp_path / "b.gpkg"
    for name in ("One", "Two", "Three"):
        sql(path, "UPDATE rooms SET name = ? WHERE room_id = 1", name)
        run("place", path, "--output", copy)
    assert column(copy, "rooms", "name") == ["Three", None]


@pytest.mark.parametrize("rebuilt", [False, True])
def test_an_older_copy_does_not_undo_later_edits(rebuilt, tmp_path):
    path, copy = assembled(tmp_path / "a.gpkg"), tmp_path / "b.gpkg"
    sql(path, "UPDATE rooms SET name = 'One' WHERE room_id = 1")
    run("assemble", path, "--output", copy)
    sql(path, "UPDATE rooms SET name = 'Two' WHERE room_id = 1")
    if rebuilt:
        run("assemble", path, "--output", path)
    run("assemble", copy, "--output", path)
    assert column(path, "rooms", "name") == ["Two", None]


def test_corrected_regions_go_into_a_result_that_keeps_its_own_edits(tmp_path):
    path, copy = assembled(tmp_path / "a.gpkg", "--pixels-per-metre", 100), tmp_path / "b.gpkg"
    run("assemble", path, "--output", copy)
    sql(copy, "UPDATE rooms SET name = 'Theirs' WHERE room_id = 1")
    sql(path, "UPDATE regions SET class = 'wall' WHERE class = 'object'")
    run("assemble", path, "--output", copy)
    assert (column(copy, "rooms", "name"), column(copy, "rooms", "area_m2")) == (["Theirs", None], [13.5, 12.7])
    sql(path, "UPDATE rooms SET name = 'Mine' WHERE room_id = 1")
    assert_refused("edits in rooms that would be lost", "assemble", path, copy)


def test_a_placed_result_is_not_moved_back_by_regions_in_pixels(result):
    picture, regions = result.with_suffix(".png"), result.with_name("regions.gpkg")
    unplaced = shutil.copy(result, result.with_name("unplaced.gpkg"))
    run("place", result, "--points", points_file(result.with_suffix(".points"), on_the_map(70)), "--output", result)
    before = total_area(result), bounds(result)
    assert_refused("is placed, and the input is not", "assemble", unplaced, result)
    run("vectorize", picture, "--output", regions)
    run("classify", regions, "--output", regions)
    run("assemble", regions, "--output", result)
    assert (total_area(result), bounds(result)) == (
        pytest.approx(before[0], abs=0.02),
        pytest.approx(before[1], abs=0.01),
    )
    assert not unmatched(result)


def test_regions_from_somewhere_else_are_refused(tmp_path):
    path, regions = assembled(tmp_path / "a.gpkg"), two_rooms()
    write_layers(
        tmp_path / "far.gpkg", {"regions": Layer(moved(regions.geometry, Affine.translation(5000, 0)), regions.columns)}
    )
    assert_refused("lies elsewhere", "assemble", tmp_path / "far.gpkg", path)


def test_an_edit_that_is_saved_during_a_run_is_kept(result):
    def edit(share, message):
        sql(result, "UPDATE rooms SET name = 'Meanwhile' WHERE room_id = 1")

    with pytest.raises(FloorgraphError, match="was edited while this ran"):
        execute(["digitize", str(result.with_suffix(".png")), "--output", str(result)], edit)
    assert column(result, "rooms", "name")[0] == "Meanwhile"


def test_a_place_that_is_refused_at_the_last_moment_leaves_the_picture(result):
    run("place", result, "--pixels-per-metre", 70, "--output", result)
    result.with_name(f"{result.name}-wal").touch()
    before = result.with_suffix(".page.tif").read_bytes()
    with pytest.raises(FloorgraphError, match="open in another program"):
        run("place", result, "--pixels-per-metre", 35, "--output", result)
    assert result.with_suffix(".page.tif").read_bytes() == before


@pytest.mark.parametrize(
    "name", ["a!b.gpkg", "rev;2.gpkg", "wow!/b.gpkg", "why?.gpkg", "#1 'a' 5%.gpkg", os.fsdecode(b"caf\xe9.gpkg")]
)
def test_any_name_is_only_a_name(name, result, monkeypatch):
    monkeypatch.chdir(result.parent)
    (bystander := result.with_name("b.gpkg")).write_bytes(b"somebody's work")
    run("assemble", result, "--output", name)
    run("place", name, "--pixels-per-metre", 70, "--output", name)
    assert len(layers_of(result.parent / name)["rooms"]) == len(layers_of(result)["rooms"])
    assert bystander.read_bytes() == b"somebody's work"
    assert len([path for path in result.parent.rglob("*") if path.is_file()]) == 5


def test_a_private_file_stays_private_and_a_link_stays_a_link(result):
    (link := result.with_name("link.gpkg")).symlink_to(result)
    result.chmod(0o600)
    run("place", link, "--pixels-per-metre", 70, "--level", 4, "--output", link)
    assert link.is_symlink()
    assert set(column(result, "rooms", "level")) == {4}
    assert {stat.S_IMODE(path.stat().st_mode) for path in (result, result.with_suffix(".page.tif"))} == {0o600}


@pytest.mark.parametrize("name", ["routes", "Walls", "texts"])
def test_a_users_layer_that_has_a_results_name_is_left_alone(name, tmp_path):
    site = tmp_path / "site.gpkg"
    write_layers(tmp_path / "a.gpkg", {"regions": two_rooms()})
    pyogrio.raw.write(
        site, shapely.to_wkb([shapely.Point(25, 60, 7)]), [], [], layer=name, geometry_type="Point Z", crs="EPSG:4326"
    )
    before = sql(site, f"SELECT * FROM {name}")
    run("classify", tmp_path / "a.gpkg", "--output", site)
    assert sql(site, f"SELECT * FROM {name}") == before
    assert_refused(f"You have a layer called {name}", "assemble", site, site)


def test_a_deleted_region_stays_away_when_other_regions_come_in(tmp_path):
    path = assembled(tmp_path / "a.gpkg")
    write_layers(tmp_path / "b.gpkg", {"regions": two_rooms()})
    sql(path, "DELETE FROM regions WHERE class = 'object'")
    run("assemble", tmp_path / "b.gpkg", "--output", path)
    assert "object" not in column(path, "regions", "class")


def test_a_plan_is_not_read_into_regions_that_were_moved_off_it(result):
    regions, bare = layers_of(result)["regions"], result.with_name("bare.gpkg")
    assembled(bare, regions=Layer(moved(regions.geometry, on_the_map(70)), regions.columns, "EPSG:3067"))
    assert_refused("do not lie over the plan", "digitize", result.with_suffix(".png"), bare)
