"""Sheets that are no architect's drawing of a home. They are drawn here, at 50 px/m, and not by the generator."""

import cv2
import numpy as np
import pytest
import shapely

from drawn import corner_count, run
from floorgraph.core.results.storage import read_layer

BLACK, WHITE, GREEN = (0, 0, 0), (255, 255, 255), (60, 150, 0)
LEFT, TOP, BAY, DEPTH, CORRIDOR, BAYS = 90, 90, 190, 240, 100, 3
RIGHT, BOTTOM = LEFT + BAYS * BAY, TOP + 2 * DEPTH + CORRIDOR
FRONTS = ((TOP + DEPTH, -1), (TOP + DEPTH + CORRIDOR, 1))  # each row's corridor wall, and the way into its rooms
ROOMS = 2 * BAYS + 1
not_yet = pytest.mark.xfail(strict=True, reason="the shipped hint network is not trained far enough for this")


def write(sheet, text, x, y, size=0.6):
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
    cv2.putText(sheet, text, (x - width // 2, y + height // 2), cv2.FONT_HERSHEY_SIMPLEX, size, BLACK, 1, cv2.LINE_AA)


def offices(inner, outer, doors, label=None, width=RIGHT + 90):
    """Two rows of rooms on a corridor. `doors` is None, "gaps" or "leaves"."""
    sheet = np.full((BOTTOM + 90, width, 3), 255, np.uint8)
    for front, way in FRONTS:
        cv2.line(sheet, (LEFT, front), (RIGHT, front), BLACK, inner)
        for bay, left in enumerate(range(LEFT, RIGHT, BAY)):
            cv2.line(sheet, (left, front), (left, front + way * DEPTH), BLACK, inner)
            if doors:
                sheet[front - inner : front + inner + 1, left + 30 : left + 75] = 255
            if doors == "leaves":
                cv2.line(sheet, (left + 30, front), (left + 30, front + way * 45), BLACK)
                cv2.ellipse(sheet, (left + 30, front), (45, 45), 0, 0, 90 * way, BLACK, 1, cv2.LINE_AA)
            if label:
                write(sheet, label(bay + BAYS * (way > 0)), left + BAY // 2, front + way * DEPTH // 2, 0.8)
    sheet[TOP - outer : BOTTOM + outer, LEFT - outer : LEFT + 1] = 0
    sheet[TOP - outer : BOTTOM + outer, RIGHT : RIGHT + outer] = 0
    sheet[TOP - outer : TOP + 1, LEFT:RIGHT] = sheet[BOTTOM : BOTTOM + outer, LEFT:RIGHT] = 0
    return sheet


def hall():
    sheet = np.full((760, 1100, 3), 255, np.uint8)
    sheet[90:670, 90:1010] = 60
    sheet[102:658, 102:998] = sheet[658:670, 200:248] = 255
    cv2.line(sheet, (200, 658), (200, 610), BLACK)
    return cv2.ellipse(sheet, (200, 658), (48, 48), 0, 0, -90, BLACK, 1, cv2.LINE_AA)


@pytest.fixture
def digitized(tmp_path):
    def digitize(sheet):
        cv2.imwrite(str(tmp_path / "sheet.png"), sheet)
        run("digitize", tmp_path / "sheet.png", "--output", tmp_path / "sheet.gpkg")
        return read_layer(tmp_path / "sheet.gpkg", "rooms"), read_layer(tmp_path / "sheet.gpkg", "openings")

    return digitize


def test_a_map_of_single_lines_has_its_numbered_rooms(digitized):
    rooms, _ = digitized(offices(2, 2, "leaves", lambda index: str(411 + index)))
    assert sorted(filter(None, rooms["number"])) == [str(411 + index) for index in range(2 * BAYS)]
    assert len(rooms) == ROOMS


@not_yet
def test_a_map_with_no_doors_has_its_rooms_and_no_doors(digitized):
    rooms, openings = digitized(offices(2, 2, None, lambda index: "STUDY"))
    assert (len(rooms), len(openings)) == (ROOMS, 0)


def test_routes_and_signs_neither_open_nor_part_rooms(digitized):
    sheet, middle = offices(6, 12, "gaps"), TOP + DEPTH + CORRIDOR // 2
    cv2.line(sheet, (LEFT + 30, middle), (RIGHT - 60, middle), GREEN, 4)
    for x in range(LEFT + 52, RIGHT, BAY):
        cv2.line(sheet, (x, TOP + 110), (x, BOTTOM - 110), GREEN, 4)
        for y, shift, colour in ((TOP + 110, 0, GREEN), (middle, 70, GREEN), (BOTTOM - DEPTH + 40, 80, (30, 30, 220))):
            cv2.rectangle(sheet, (x + shift - 22, y - 22), (x + shift + 22, y + 22), colour, cv2.FILLED)
            cv2.fillPoly(sheet, [np.array([(-14, 0), (12, -13), (12, 13)]) + (x + shift, y)], WHITE)
    rooms, openings = digitized(sheet)
    assert len(rooms) == ROOMS
    assert openings["class"].tolist() == ["door"] * 2 * BAYS


@not_yet
def test_a_robots_speckled_map_has_its_rooms(digitized):
    sheet = cv2.resize(offices(6, 5, "gaps")[..., 0], None, fx=0.4, fy=0.4, interpolation=cv2.INTER_NEAREST)
    draws = np.random.default_rng(0).random(sheet.shape)
    sheet = np.where(draws < 0.004, 0, np.where(draws > 0.9, 254, sheet)).astype(np.uint8)
    inside = np.s_[int(0.4 * (TOP - 5)) : int(0.4 * (BOTTOM + 5)), int(0.4 * (LEFT - 5)) : int(0.4 * (RIGHT + 5))]
    assert len(digitized(np.pad(sheet[inside], 60, constant_values=205))[0]) == ROOMS


@not_yet
def test_grid_lines_between_columns_are_no_walls_or_windows(digitized):
    sheet = hall()
    for start in range(20, 1080, 60):
        for dash in (np.s_[start : start + 44], np.s_[start + 50 : start + 54]):
            sheet[dash, 96:1010:302] = sheet[96:670:284, dash] = 0
    for x, y in ((398, 380), (700, 380)):
        cv2.rectangle(sheet, (x - 9, y - 9), (x + 9, y + 9), BLACK, 2)
    rooms, openings = digitized(sheet)
    assert (len(rooms), openings["class"].tolist()) == (1, ["door"])


def test_shelves_in_line_with_stubs_of_wall_part_no_room(digitized):
    sheet = hall()
    for x in range(330, 800, 55):
        for y in range(270, 490, 44):
            cv2.rectangle(sheet, (x - 10, y), (x + 10, y + 44), (110, 110, 110))
        cv2.line(sheet, (x, 270), (x, 490), (110, 110, 110))
    for x in (330, 550, 770):
        sheet[100:200, x - 5 : x + 5] = sheet[560:660, x - 5 : x + 5] = 60
    rooms, openings = digitized(sheet)
    assert (len(rooms), openings["class"].tolist()) == (1, ["door"])


def test_a_box_of_notes_and_a_key_plan_are_no_rooms(digitized):
    sheet, left = offices(6, 14, "leaves", lambda index: str(21 + index), RIGHT + 480), RIGHT + 120
    cv2.rectangle(sheet, (left, 90), (left + 280, 290), BLACK, 2)
    for row, text in enumerate(("REMARKS", "Sizes are nominal", "Ask before drilling")):
        write(sheet, text, left + 140, 135 + 55 * row, 0.7)
    for corners in ((0, 380, 280, 600), (50, 430, 230, 550), (50, 430, 130, 480)):
        cv2.rectangle(sheet, (left + corners[0], corners[1]), (left + corners[2], corners[3]), BLACK, 2)
    write(sheet, "LOCATION", left + 140, 625)
    assert len(digitized(sheet)[0]) == ROOMS


@not_yet
def test_a_shaft_is_no_room(digitized):
    sheet = offices(6, 14, "leaves")
    corners = np.array([(RIGHT - 80, TOP), (RIGHT, TOP), (RIGHT, TOP + 100), (RIGHT - 80, TOP + 100)])
    cv2.polylines(sheet, [corners], True, BLACK, 6)
    cv2.polylines(sheet, [corners[[0, 2]], corners[[1, 3]]], False, BLACK, 1, cv2.LINE_AA)
    rooms, _ = digitized(sheet)
    assert len(rooms) == ROOMS
    assert not shapely.contains_xy(rooms.geometry, RIGHT - 40, -TOP - 25).any()


@pytest.mark.parametrize("degrees", [17, pytest.param(33, marks=not_yet)])
def test_turned_rooms_keep_four_corners(digitized, degrees):
    turn = cv2.getRotationMatrix2D((RIGHT / 2, BOTTOM / 2), degrees, 1) + [(0, 0, 200), (0, 0, 200)]
    sheet = cv2.warpAffine(offices(6, 14, "leaves"), turn, (1150, 1150), flags=cv2.INTER_CUBIC, borderValue=WHITE)
    assert [corner_count(room) for room in digitized(sheet)[0].geometry] == [4] * ROOMS
