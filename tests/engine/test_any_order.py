"""Edits and commands in any order lose no edit and change no area."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from rasterio.transform import Affine

from drawn import layers_of, run
from editing import column, on_the_map, points_file, reshape, sql, unmatched
from floorgraph.core.geometry.coverage import holder_of
from floorgraph.core.geometry.ground import moved

PLACES = [("EPSG:3067", 385_000, 6_672_000), ("EPSG:4326", 25, 60), ("EPSG:2263", 1e6, 2e5)]
CORNERS = ((200, -150), (700, -150), (200, -450))
rows = st.integers(0, 99)
elsewhere = st.booleans()


class User(RuleBasedStateMachine):
    """It keeps its own account, by points in the picture, of what the user has done."""

    def __init__(self, start, picture):
        super().__init__()
        self.folder, self.picture, self.copies = Path(tempfile.mkdtemp()), picture, 0
        self.path = Path(shutil.copy(start, self.folder))
        sql(self.path, "UPDATE sheet SET picture = ?", str(picture))
        self.transform, self.crs = Affine.identity(), None
        layers = layers_of(self.path)
        rooms, regions = layers["rooms"], layers["regions"]
        self.areas = dict(zip(rooms["room_id"].tolist(), rooms["area_m2"], strict=True))
        self.values = {number: {"level": None} for number in self.areas}
        self.openings = layers["openings"]["width_m"].tolist()
        self.furniture = shapely.point_on_surface(regions.geometry[regions["class"] == "object"])
        self.outside = regions.geometry[regions["class"] == "outside"][0]
        self.classes = {}

    def teardown(self):
        shutil.rmtree(self.folder)

    def pick(self, row):
        return sorted(self.areas)[row % len(self.areas)]

    def region_at(self, point):
        regions = layers_of(self.path)["regions"]
        return regions, holder_of(regions.geometry, moved(np.array([point]), self.transform))[0]

    @rule(
        row=rows, cell=st.sampled_from([("name", "Mine"), ("name", None), ("level", 4), ("number", "7"), ("seats", 9)])
    )
    def type_into_a_room(self, row, cell):
        if cell[0] not in layers_of(self.path)["rooms"]:
            sql(self.path, "ALTER TABLE rooms ADD COLUMN seats INTEGER")
        sql(self.path, f"UPDATE rooms SET {cell[0]} = ? WHERE room_id = ?", cell[1], self.pick(row))
        self.values[self.pick(row)] |= dict([cell])

    @precondition(lambda self: len(self.areas) > 3)
    @rule(row=rows)
    def delete_a_room(self, row):
        sql(self.path, "DELETE FROM rooms WHERE room_id = ?", number := self.pick(row))
        del self.areas[number], self.values[number]

    @precondition(lambda self: len(self.openings) > 1)
    @rule(row=rows)
    def delete_an_opening(self, row):
        sql(
            self.path,
            "DELETE FROM openings WHERE fid = (SELECT fid FROM openings LIMIT 1 OFFSET ?)",
            row % len(self.openings),
        )
        self.openings = column(self.path, "openings", "width_m")

    @rule(row=rows, name=st.sampled_from(["stair", "altar"]))
    def correct_a_region(self, row, name):
        regions, found = self.region_at(point := self.furniture[row % len(self.furniture)])
        sql(self.path, "UPDATE regions SET class = ? WHERE region_id = ?", name, int(regions["region_id"][found]))
        self.classes[point] = name

    @precondition(lambda self: shapely.Point(-20, -20) not in self.classes)
    @rule()
    def reshape_a_region(self):
        regions, found = self.region_at(self.outside.point_on_surface())
        more = moved(np.array([shapely.box(-40, -40, 9, -9)]), self.transform)[0]
        reshape(self.path, "regions", {found: regions.geometry[found] | more})
        self.classes[shapely.Point(-20, -20)] = "outside"

    def command(self, name, *options, elsewhere):
        self.copies += elsewhere
        output = self.folder / f"{self.copies}.gpkg" if elsewhere else self.path
        run(name, self.path, *options, "--output", output)
        self.path = output

    @rule(name=st.sampled_from(["assemble", "classify"]), elsewhere=elsewhere)
    def rebuild(self, name, elsewhere):
        self.command(name, elsewhere=elsewhere)

    @rule(place=st.sampled_from(PLACES), degrees=st.integers(1, 359), elsewhere=elsewhere)
    def place_on_the_map(self, place, degrees, elsewhere):
        target, on_plan = on_the_map(70, degrees, place), [self.transform @ corner for corner in CORNERS]
        points = points_file(self.folder / "a.points", target @ ~self.transform, place[0], on_plan)
        self.command("place", "--points", points, elsewhere=elsewhere)
        self.transform, self.crs = target, place[0]

    @precondition(lambda self: self.crs is None)
    @rule(elsewhere=elsewhere)
    def place_in_metres(self, elsewhere):
        self.command("place", elsewhere=elsewhere)
        self.transform = Affine.scale(1 / 70)

    @rule()
    def digitize(self):
        run("digitize", self.picture, "--output", self.path)

    @invariant()
    def nothing_is_lost_or_changed(self):
        layers = layers_of(self.path)
        rooms, ids = layers["rooms"], layers["rooms"]["room_id"].tolist()
        assert dict(zip(ids, rooms["area_m2"], strict=True)) == pytest.approx(self.areas, abs=0.005)
        assert shapely.area(moved(rooms.geometry, ~self.transform)) / 70**2 == pytest.approx(
            rooms["area_m2"], abs=0.005
        )
        for number, values in self.values.items():
            assert {field: rooms[field].tolist()[ids.index(number)] for field in values} == values
        points = moved(np.array([*self.classes], object), self.transform)
        found = holder_of(layers["regions"].geometry, points)
        assert np.r_[layers["regions"]["class"], [None]][found].tolist() == [*self.classes.values()]
        assert sorted(layers["openings"]["width_m"]) == pytest.approx(sorted(self.openings), abs=0.005)
        assert (rooms.crs, unmatched(self.path)) == (self.crs, [])


def test_no_order_of_edits_and_commands_loses_an_edit_or_changes_an_area(picture, tmp_path):
    run("digitize", picture, "--pixels-per-metre", 70, "--output", tmp_path / "start.gpkg")
    run_state_machine_as_test(
        lambda: User(tmp_path / "start.gpkg", picture), settings=settings(max_examples=8, stateful_step_count=14)
    )
