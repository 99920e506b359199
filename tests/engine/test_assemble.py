from dataclasses import replace

import networkx
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from drawn import LEFT_ROOM, RIGHT_ROOM, box, corner_count, corrected, layer, row_at, true_regions, two_rooms
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.base.roles import parse_roles
from floorgraph.core.geometry.layers import Layer, stacked
from floorgraph.core.rooms.assemble import Options, assemble
from floorgraph.core.rooms.nibs import without_nibs
from floorgraph.core.rooms.passages import TOUCHING_M
from floorgraph.core.synthetic.plans import generate

METRIC = Options(units_per_metre=100)


def test_rooms_reach_the_walls_and_include_the_floor_under_furniture():
    rooms = assemble(two_rooms(), METRIC)["rooms"]
    assert shapely.equals_exact(
        shapely.normalize(rooms.geometry), shapely.normalize([box(*LEFT_ROOM), box(*RIGHT_ROOM)]), 1e-6
    ).all()
    assert (rooms["area_m2"].tolist(), rooms["scale_source"].tolist()) == ([13.5, 13.5], ["user", "user"])


def test_openings_know_their_width_and_their_rooms():
    openings = assemble(two_rooms(), METRIC)["openings"]
    found = {
        row[0]: (row[1], {*row[2:]})
        for row in zip(*(openings[f].tolist() for f in ("class", "width_m", "room_a", "room_b")), strict=True)
    }
    assert found == {"door": (0.9, {1, 2}), "window": (1.5, {1, None})}


def test_rooms_follow_a_correction():
    [room] = assemble(corrected(two_rooms(), 3, "room"), METRIC)["rooms"]["area_m2"]
    assert room == pytest.approx(27.09)


def guessed(regions, row, name):
    regions = corrected(regions, row, name)
    return regions.having({"predicted": regions["class"]})


def test_a_lift_with_no_walls_is_furniture_unless_a_person_says_so():
    assert assemble(guessed(two_rooms(), 2, "lift"), METRIC)["rooms"]["area_m2"].tolist() == [13.5, 13.5]
    assert assemble(corrected(two_rooms(), 2, "lift"), METRIC)["rooms"]["area_m2"].tolist() == [13.5, 12.7, 0.8]


def test_a_sealed_cupboard_is_no_room_unless_a_person_says_so():
    regions, inside, outside = two_rooms(), box(610, 210, 690, 290), box(600, 200, 700, 300)
    regions.geometry[1:3] = box(*RIGHT_ROOM) - outside, outside - inside
    regions = stacked(
        [guessed(regions, 2, "wall"), layer([inside], class_=["room"], predicted=["room"], plan=["flat"])]
    )
    assert len(assemble(regions, METRIC)["rooms"]) == 2
    assert len(assemble(regions.having({"checked": np.arange(8) == 7}), METRIC)["rooms"]) == 3


def test_a_door_drawn_over_a_room_takes_its_place():
    merged = corrected(two_rooms(), 3, "room")
    result = assemble(stacked([merged, layer([box(200, 110, 230, 490)], class_=["wall"], plan=["flat"])]), METRIC)
    assert not shapely.overlaps(result["rooms"].geometry[:, None], result["walls"].geometry).any()
    assert sorted(result["rooms"]["area_m2"]) == pytest.approx([0.8 * 3.6, 27.09 - 1.1 * 3.6], abs=0.01)


def test_a_users_class_goes_by_its_role():
    glazed = corrected(two_rooms(), 3, "Glazing")
    assert len(assemble(glazed)["rooms"]) == 1
    assert len(assemble(glazed, Options(parse_roles("glazing = Barrier")))["rooms"]) == 2
    with pytest.raises(FloorgraphError, match="ROLE is one of barrier"):
        parse_roles("glazing=glass")


def test_metres_are_null_without_a_scale_and_marked_when_estimated():
    doorless = assemble(corrected(two_rooms(), 3, "wall"))["rooms"]
    assert np.isnan(doorless["area_m2"]).all()
    assert doorless["scale_source"].tolist() == [None, None]
    rooms = assemble(two_rooms())["rooms"]
    assert rooms["scale_source"].tolist() == ["estimate", "estimate"]
    assert rooms["area_m2"] == pytest.approx(13.5 * (0.8 / 0.9) ** 2, abs=0.01)


def test_a_divider_splits_a_room_and_makes_no_wall():
    plain = assemble(two_rooms(), METRIC)
    divided = assemble(two_rooms(), replace(METRIC, dividers=layer([shapely.LineString([(320, -130), (320, -470)])])))
    assert sorted(divided["rooms"]["area_m2"]) == pytest.approx([1.75 * 3.6, 2 * 3.6, 13.5])
    assert shapely.area(divided["walls"].geometry).sum() == pytest.approx(shapely.area(plain["walls"].geometry).sum())
    assert not len(divided["problems"])


def test_separate_drawings_are_told_apart_and_given_their_levels():
    one = two_rooms().rows(np.arange(6))
    both = stacked(
        [Layer(np.array([shapely.affinity.translate(shape, 1000) for shape in one.geometry]), one.columns), one]
    )
    rooms = assemble(both, Options(levels=[0, 1]))["rooms"]
    assert [(rooms["drawing"][row], rooms["level"][row]) for row in (row_at(rooms, x, 400) for x in (200, 1200))] == [
        (1, 0),
        (2, 1),
    ]
    with pytest.raises(FloorgraphError, match="3 levels, and the sheet has 2"):
        assemble(both, Options(levels=[0, 1, 2]))


def test_wall_lines_are_connected_and_know_their_thickness_and_side():
    lines = assemble(two_rooms(), METRIC)["wall_lines"]
    centre = box(110, 110, 890, 490).boundary | shapely.LineString([(500, -110), (500, -490)])
    assert shapely.union_all(lines.geometry).hausdorff_distance(centre) < 2
    assert networkx.is_connected(networkx.Graph([tuple(line.coords) for line in lines.geometry]))
    assert lines["thickness_m"] == pytest.approx(np.where(lines["exterior"], 0.2, 0.1), abs=0.015)
    assert lines["exterior"].tolist().count(False) == 1


def test_problems_name_a_room_with_no_door_and_a_door_to_nowhere():
    assert (
        assemble(corrected(two_rooms(), 3, "wall"), METRIC)["problems"]["problem"].tolist() == ["room with no door"] * 2
    )
    assert assemble(corrected(two_rooms(), 4, "door").rows(np.arange(6)), METRIC)["problems"]["problem"].tolist() == [
        "door that leads nowhere"
    ]


def test_a_nib_goes_and_a_pier_stays():
    room = shapely.box(0, 0, 4, 3)
    assert without_nibs(room - shapely.box(1, 0, 1.08, 0.1) - shapely.box(3.9, 2.9, 4, 3)).equals(room)
    assert corner_count(without_nibs(room - shapely.box(1, 0, 1.3, 0.2))) == 8


@given(st.integers(0, 10**6))
@settings(max_examples=15)
def test_routes_reach_every_room_that_doors_reach_and_cross_no_wall(seed):
    plan = generate(seed, pixels_per_metre=20, wear=False)
    result = assemble(true_regions(plan), Options(units_per_metre=20))
    rooms, routes = result["rooms"], result["routes"]
    walls = shapely.union_all([shape for shape, _ in plan.shapes("wall", "window")] + [*result["walls"].geometry])
    hairline = 20 * TOUCHING_M / 2  # rooms that are parted by less count as touching
    walls = walls.buffer(-hairline, join_style="mitre").buffer(hairline, join_style="mitre")
    assert (
        shapely.length(
            shapely.intersection(routes.geometry, (walls & shapely.union_all(result["walls"].geometry)).buffer(-0.02))
        ).sum()
        == 0
    )
    network = networkx.Graph([tuple(line.coords) for line in routes.geometry])
    part_of = {point: index for index, points in enumerate(networkx.connected_components(network)) for point in points}
    parts = {
        room: {part_of[line.coords[0]] for line in routes.geometry[routes["room_id"].filled(0) == room]}
        for room in rooms["room_id"]
    }
    for door, _ in plan.shapes("door"):
        joined = rooms["room_id"][
            shapely.length(shapely.intersection(door.boundary, shapely.buffer(rooms.geometry, 0.05))) > 8
        ]
        assert len(set().union(*(parts[room] or {-room} for room in joined))) <= 1


def test_pieces_in_line_are_one_door_and_doors_that_meet_at_a_corner_are_two():
    doors = [box(0, 0, 40, 10), box(40, 0, 90, 10), box(90, 0, 100, 90)]
    regions = layer([*doors, box(-200, -200, 300, 300) - shapely.union_all(doors)], class_=["door"] * 3 + ["room"])
    assert shapely.area(assemble(regions)["openings"].geometry) == pytest.approx([900, 900])


def test_doors_in_thick_walls_are_kept_where_the_scale_is_known():
    rooms, doors = (
        [box(180, 180, 580, 580), box(660, 180, 1060, 580)],
        [box(580, 250, 660, 340), box(250, 100, 340, 180)],
    )
    building = box(100, 100, 1140, 660)
    classes = ["room", "room", "door", "door", "wall", "outside"]
    shapes = [*rooms, *doors, building - shapely.union_all([*rooms, *doors]), box(0, 0, 1300, 800) - building]
    assert (
        assemble(layer(shapes, class_=classes, predicted=classes), METRIC)["openings"]["width_m"].tolist() == [0.9] * 2
    )


@pytest.mark.parametrize(("role", "sealed"), [("opening", 0), ("window", 2)])
def test_an_opening_of_a_users_class_need_not_be_a_way_through(role, sealed):
    result = assemble(corrected(two_rooms(), 3, "hatch"), Options(parse_roles(f"hatch={role}"), 100))
    assert "hatch" in result["openings"]["class"]
    assert result["problems"]["problem"].tolist() == ["room with no door"] * sealed
