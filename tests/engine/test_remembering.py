"""A result keeps its settings and the user's edits through every command, wherever it is written."""

import numpy as np
import pytest
import shapely

from drawn import DOOR, box, corrected, layer, layers_of, row_at, run, two_rooms
from editing import assembled, column, on_the_map, points_file, reshape, sql, total_area, two_drawings, unmatched
from floorgraph import api
from floorgraph.core.base.locations import Location
from floorgraph.core.commands.jobs.regions import labelled_layers
from floorgraph.core.geometry.coverage import holder_of
from floorgraph.core.geometry.layers import stacked
from floorgraph.core.results.storage import read_layer, write_layers
from floorgraph.core.sheet import recognition


@pytest.fixture
def simple(tmp_path):
    return assembled(tmp_path / "a.gpkg", "--pixels-per-metre", 100)


def through_everything(path, picture=None, pixels_per_metre=100):
    """Yields after each command."""
    points = points_file(path.with_suffix(".points"), on_the_map(pixels_per_metre))
    again = [("classify", path), ("digitize", picture)] if picture else []
    for step in [("assemble", path), *again, ("place", path, "--points", points), ("assemble", path), *again[1:]]:
        run(*step, "--output", path)
        yield step[0]


@pytest.mark.parametrize("first", ["assemble", "classify", "transferlabels"])
def test_a_result_that_is_written_elsewhere_is_whole(first, result):
    copy = result.parent / "elsewhere" / "copy.gpkg"
    run("assemble", result, "--pixels-per-metre", 66, "--levels", 2, "--output", result)
    sql(result, "ALTER TABLE rooms ADD COLUMN seats INTEGER")
    sql(result, "UPDATE rooms SET name = 'Mine', seats = 4 WHERE room_id = 1")
    write_layers(result, {"notes": layer([box(0, 0, 9, 9)])})
    labels = ["--labels", result, "--suggestions"] if first == "transferlabels" else []
    run(first, result, *(f"{one}|layername=regions" if one == result else one for one in labels), "--output", copy)
    run("assemble", copy, "--output", copy)
    for field in ("name", "seats", "level", "area_m2", "scale_source"):
        assert column(copy, "rooms", field) == column(result, "rooms", field)
    assert layers_of(copy).keys() == layers_of(result).keys()
    assert column(copy, "sheet", "picture") == [str(result.with_suffix(".png"))]


def test_roles_and_vocabulary_are_remembered_even_once_the_file_is_gone(tmp_path):
    (words := tmp_path / "words.txt").write_text("clean room: renrum")
    write_layers(tmp_path / "a.gpkg", {"texts": layer([box(200, 200, 300, 220)], text=["Renrum"])})
    options = ("--roles", "glazing=barrier", "--vocabulary", words)
    path = assembled(tmp_path / "a.gpkg", *options, regions=corrected(two_rooms(), 3, "glazing"))
    words.unlink()
    for _ in through_everything(path):
        assert column(path, "rooms", "type") == ["clean room", None]
    run("assemble", path, "--roles", "glazing=floor", "--output", path)
    assert len(column(path, "rooms", "type")) == 1


@pytest.mark.parametrize(("role", "ways", "kind"), [("opening", 1, "IFCDOOR"), ("window", 0, "IFCWINDOW")])
def test_exports_know_the_role_of_a_users_opening(role, ways, kind, tmp_path):
    path = assembled(
        tmp_path / "a.gpkg",
        "--roles",
        f"hatch={role}",
        "--pixels-per-metre",
        100,
        regions=corrected(two_rooms(), 3, "hatch"),
    )
    assert len(api.open_result(path).rooms.edges) == ways
    pytest.importorskip("ifcopenshell")
    run("export", path, "--output", tmp_path / "a.ifc")
    assert any(f"={kind}(" in line and "'Hatch'" in line for line in (tmp_path / "a.ifc").read_text().splitlines())


@pytest.mark.parametrize("how", ["thicker", "thicker, and the room with it", "thinner"])
def test_a_reshaped_wall_stays_so(how, result):
    # A new scale may cut the plan anew, which would move other outlines a little.
    run("digitize", result.with_suffix(".png"), "--pixels-per-metre", 70, "--output", result)
    layers = layers_of(result)
    regions, room = layers["regions"], max(layers["rooms"].geometry, key=shapely.area)
    walls = np.flatnonzero(regions["class"] == "wall")
    wall = walls[shapely.length(shapely.intersection(regions.geometry[walls], room.buffer(1).boundary)).argmax()]
    spot = (regions.geometry[wall].boundary & room.buffer(0.5)).point_on_surface().buffer(25, cap_style="square")
    change = spot & (room.buffer(3) - room if how == "thinner" else room.buffer(0.5))
    shapes = {wall: regions.geometry[wall] - change if how == "thinner" else regions.geometry[wall] | change}
    if "room" in how:
        floors = np.flatnonzero(
            shapely.intersects(regions.geometry, change) & np.isin(regions["class"], ("room", "object", "swing"))
        )
        shapes |= {row: regions.geometry[row] - change for row in floors}
    reshape(result, "regions", shapes)
    run("assemble", result, "--pixels-per-metre", 70, "--output", result)
    area = total_area(result)
    for _ in range(2):
        run("digitize", result.with_suffix(".png"), "--output", result)
        after = read_layer(result, "regions")
        now = shapely.union_all(after.geometry[after["class"] == "wall"])
        assert (now & change).area / change.area == pytest.approx(float(how != "thinner"), abs=0.1)
        assert total_area(result) == pytest.approx(area, abs=0.03)
    assert not unmatched(result)


def test_deleted_rooms_and_openings_and_dismissed_problems_stay_away(result):
    sql(result, "DELETE FROM rooms WHERE room_id = 2")
    sql(result, "DELETE FROM openings WHERE fid = (SELECT min(fid) FROM openings WHERE class = 'window')")
    sql(result, "DELETE FROM openings WHERE class = 'door' AND room_a <> 2 AND room_b <> 2")
    expected = {name: len(layer) for name, layer in layers_of(result).items() if name in ("rooms", "openings")}
    run("assemble", result, "--pixels-per-metre", 70, "--output", result)
    problems = column(result, "problems", "problem")
    sql(result, "DELETE FROM problems WHERE fid = 1")
    for step in through_everything(result, result.with_suffix(".png"), 70):
        layers = layers_of(result)
        assert {name: len(layers[name]) for name in expected} == expected, step
        assert layers["problems"]["problem"].tolist() == problems[1:], step
        assert 2 not in {*layers["rooms"]["room_id"], *layers["routes"]["room_id"].tolist()}


def test_a_deleted_room_comes_back_when_something_is_drawn_in_its_place(simple):
    sql(simple, "DELETE FROM rooms WHERE room_id = 2")
    run("assemble", simple, "--output", simple)
    write_layers(simple, {"rooms": stacked([read_layer(simple, "rooms"), layer([box(520, 130, 870, 470)])])})
    run("assemble", simple, "--output", simple)
    assert column(simple, "rooms", "area_m2") == [13.5, 13.5]


def test_a_room_that_was_merged_into_another_is_not_taken_for_deleted(simple):
    reshape(simple, "rooms", {0: box(120, 120, 880, 480)})
    sql(simple, "DELETE FROM rooms WHERE room_id = 2")
    run("assemble", simple, "--output", simple)
    assert (total_area(simple), unmatched(simple)) == (27, ["unmatched_rooms"])


def test_a_deleted_room_does_not_take_along_one_that_it_is_joined_to(simple):
    sql(simple, "DELETE FROM rooms WHERE room_id = 2")
    sql(simple, "UPDATE regions SET class = 'room' WHERE class = 'door'")
    run("assemble", simple, "--output", simple)
    assert column(simple, "rooms", "area_m2") == [27.09]


def test_one_rooms_level_is_its_own(simple):
    sql(simple, "UPDATE rooms SET level = 5 WHERE room_id = 1")
    for _ in through_everything(simple):
        assert column(simple, "rooms", "level") == [5, None]


def test_a_new_room_gets_the_level_of_its_drawing(tmp_path):
    path = assembled(tmp_path / "a.gpkg", "--levels", "0,1", "--pixels-per-metre", 100, regions=two_drawings())
    sql(path, "UPDATE rooms SET level = 7 WHERE room_id = 3")
    sql(path, "UPDATE regions SET class = 'lift' WHERE class = 'object'")
    run("assemble", path, "--output", path)
    assert sorted(column(path, "rooms", "level")) == [0, 0, 0, 1, 1, 7]


def test_an_edit_stays_one_after_a_run_has_agreed_with_it(simple):
    sql(simple, "UPDATE rooms SET name = 'Hall', area_m2 = 14 WHERE room_id = 1")
    for text in ("Hall", "Kitchen"):
        write_layers(simple, {"texts": layer([box(200, 200, 300, 220)], text=[text])})
        run("assemble", simple, "--output", simple)
    run("place", simple, "--pixels-per-metre", 50, "--output", simple)
    assert (column(simple, "rooms", "name")[0], column(simple, "rooms", "area_m2")) == ("Hall", [14, 54])
    sql(simple, "UPDATE rooms SET area_m2 = NULL")
    run("assemble", simple, "--output", simple)
    assert column(simple, "rooms", "area_m2") == [54, 54]


def test_earlier_rooms_from_elsewhere_do_not_wipe_the_results_own_edits(simple, tmp_path):
    other = assembled(tmp_path / "b.gpkg")
    sql(other, "UPDATE rooms SET name = 'Theirs' WHERE room_id = 1")
    sql(simple, "UPDATE rooms SET name = 'Mine' WHERE room_id = 2")
    for _ in range(2):
        run("assemble", simple, "--earlier", other, "--output", simple)
        assert (column(simple, "rooms", "name"), column(simple, "unmatched_rooms", "name")) == (
            ["Theirs", None],
            ["Mine"],
        )


@pytest.mark.parametrize("name", ["rooms", "regions", "edges", "texts"])
def test_added_columns_keep_their_types_and_values(name, result):
    values = {
        "photo BLOB": b"\x00\xff\x89PNG",
        "seen DATETIME": "2024-05-01T10:00:00.000+05:30",
        "due DATE": "2031-01-02",
        "asset INTEGER": 2**62 + 1,
        "length_m REAL": 2.5,
    }
    for declared, value in values.items():
        sql(result, f"ALTER TABLE {name} ADD COLUMN {declared}")
        sql(result, f"UPDATE {name} SET {declared.split()[0]} = ? WHERE fid = 2", value)
    for step in through_everything(result, result.with_suffix(".png"), 70):
        assert sql(result, f"SELECT photo, seen, due, asset, length_m FROM {name} WHERE asset") == [
            (*values.values(),)
        ], step
        assert set(values) <= {f"{row[1]} {row[2]}" for row in sql(result, f"PRAGMA table_info({name})")}


@pytest.fixture
def open_plan(tmp_path):
    """Two floors that meet where the door was, and are one room."""
    regions = corrected(two_rooms(), 3, "room")
    return assembled(tmp_path / "a.gpkg", "--pixels-per-metre", 100, regions=regions)


def test_a_corrected_edge_parts_two_rooms_through_every_command(open_plan):
    assert column(open_plan, "rooms", "area_m2") == [27.09]
    sql(open_plan, "UPDATE edges SET separate = 1 WHERE source = 1 AND target = 4")
    for step in through_everything(open_plan):
        assert column(open_plan, "rooms", "area_m2") == pytest.approx([13.5, 13.59], abs=0.002), step
        assert sql(open_plan, "SELECT source, target, separate FROM edges WHERE checked") == [(1, 4, 1)]


def test_corrected_edges_can_be_given_as_a_layer_and_need_not_join_neighbours(open_plan, tmp_path):
    write_layers(
        tmp_path / "b.gpkg", {"edges": layer([shapely.LineString([(200, -400), (800, -400)])], separate=[True])}
    )
    run("assemble", open_plan, "--edges", tmp_path / "b.gpkg", "--output", open_plan)
    for _ in through_everything(open_plan):
        assert len(column(open_plan, "rooms", "area_m2")) == 2
        assert sql(open_plan, "SELECT source, target, separate FROM edges WHERE checked") == [(1, 2, 1)]


def test_a_corrected_edge_survives_cutting_anew(result):
    layers = layers_of(result)
    regions, edges = layers["regions"], layers["edges"]
    classes = dict(zip(regions["region_id"].tolist(), regions["class"], strict=True))
    joined = [
        {classes[a], classes[b]} == {"room", "swing"} for a, b in zip(edges["source"], edges["target"], strict=True)
    ]
    row = np.flatnonzero(joined & (edges.numbers("separate") == 0))[0]
    sql(result, "UPDATE edges SET separate = 1 WHERE fid = ?", int(row) + 1)
    ends = shapely.points(shapely.get_coordinates(edges.geometry[row]))
    for step in (
        ("classify", result),
        ("buildgraph", result),
        ("digitize", result.with_suffix(".png"), "--edition", "open"),
    ):
        run(*step, "--output", result)
        layers = layers_of(result)
        ids = layers["regions"]["region_id"][holder_of(layers["regions"].geometry, ends)].tolist()
        assert [{*pair} for pair in sql(result, "SELECT source, target FROM edges WHERE checked AND separate")] == [
            {*ids}
        ]


def test_a_void_is_no_room_and_no_way_out(tmp_path):
    regions = corrected(corrected(two_rooms(), 1, "void"), 2, "void")
    path = assembled(tmp_path / "a.gpkg", "--pixels-per-metre", 100, regions=regions)
    problems = read_layer(path, "problems")
    assert (total_area(path), problems["problem"].tolist()) == (13.5, ["door that leads nowhere"])
    assert box(*DOOR).contains(problems.geometry[0])
    assert row_at(read_layer(path, "rooms"), 700, 400) == -1


def test_training_gets_each_results_edges_even_through_a_copy_of_its_regions(open_plan, tmp_path):
    sql(open_plan, "UPDATE edges SET separate = 1 WHERE source = 1 AND target = 4")
    write_layers(copy := tmp_path / "copy.geojson", {"regions": read_layer(open_plan, "regions")})
    _, edges = labelled_layers([tmp_path, Location(copy, copy_of=str(open_plan)), copy])
    assert [one and np.nansum(one.numbers("separate")) for one in edges] == [1, 1, None]


def test_texts_are_read_once_and_before_the_regions_are_classified(picture, tmp_path, monkeypatch):
    readings, read_texts = [], recognition.read_texts
    monkeypatch.setattr(recognition, "read_texts", lambda *given: readings.append(1) or read_texts(*given))
    for _ in range(2):
        run("digitize", picture, "--output", tmp_path / "a.gpkg")
    names = column(tmp_path / "a.gpkg", "texts", "kind").count("name")
    assert (readings, sum(column(tmp_path / "a.gpkg", "regions", "h_names"))) == ([1], names)
    for option, count in (("--read-text", names), ("--no-read-text", 0)):
        run("vectorize", picture, option, "--output", tmp_path / "b.gpkg")
        assert (sum(column(tmp_path / "b.gpkg", "regions", "h_names")), [*layers_of(tmp_path / "b.gpkg")]) == (
            count,
            ["regions"],
        )
    assert names > 2
