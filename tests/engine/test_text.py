from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image

from drawn import box, layer, row_at, run, two_rooms
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.geometry.coverage import holder_of
from floorgraph.core.results.storage import read_layer, write_layers
from floorgraph.core.rooms.assemble import Options, assemble
from floorgraph.core.rooms.scale import from_printed_areas
from floorgraph.core.sheet.captions import kind_of, kinds_of
from floorgraph.core.sheet.numbers import parted
from floorgraph.core.sheet.spelling import mended
from floorgraph.core.sheet.vocabulary import load_vocabulary, read_words


def rooms_with(*texts, options=None):
    """Each text is (words, column, row)."""
    boxes = layer([box(x - 40, y - 10, x + 40, y + 10) for _, x, y in texts], text=[words for words, _, _ in texts])
    corners = shapely.get_coordinates(boxes.geometry).reshape(-1, 5, 2)[:, [2, 1, 0, 3]]
    result = assemble(
        two_rooms(), replace(options or Options(), texts=layer(shapely.polygons(corners), text=boxes["text"]))
    )
    return result["rooms"], result["problems"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Master Bedroom 2", "bedroom"),
        ("SEJOUR", "living room"),
        ("Salle d’eau", "bathroom"),
        ("W.C.", "toilet"),
        ("Mieterkeller", "storage"),
        ("Baño", "bathroom"),
        ("MH 2", "bedroom"),
        ("OH+K", "living room"),
        ("Dr K Smith", None),
    ],
)
def test_names_tell_their_types(name, expected):
    assert load_vocabulary().type_of(name) == expected


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("12,5 m²", "area"),
        ("12.5", "area"),
        ("338 SF", "area"),
        ("3.60 x 4.20", "dimension"),
        ("12'6\"", "dimension"),
        ("3100A", "number"),
        ("B-12", "number"),
        ("Atelier", "name"),
    ],
)
def test_areas_and_dimensions_are_not_names(text, kind):
    assert kind_of(text, False, load_vocabulary()) == kind


@pytest.mark.parametrize("pattern", ["A:24{}", "1.0{}", "{}", "13{} +38,53", "20{} B"])
def test_texts_that_count_upwards_are_room_numbers_even_in_a_box(pattern):
    texts = np.array([pattern.format(count) for count in range(1, 6)], object)
    assert set(kinds_of(texts, np.ones(5, bool), load_vocabulary())) == {"number"}


@pytest.mark.parametrize(
    ("texts", "kind"),
    [(["12.1", "12.2", "12.1", "12.2", "8.4", "21.7"], "area"), (["1200", "3600", "1201", "2400", "900"], "dimension")],
)
def test_measures_that_happen_to_be_close_are_no_numbering(texts, kind):
    ruled = np.full(len(texts), kind == "dimension")
    assert set(kinds_of(np.array(texts, object), ruled, load_vocabulary())) == {kind}


def test_one_spoilt_letter_is_mended_and_other_words_are_left_alone():
    spoilt = {"KTCHEN": "KITCHEN", "Bedropm": "Bedroom", "Hall]": "Hall"}
    spoilt |= {"Weberraal": "Webersaal", "Wébersaal": "Webersaal"}
    sound = ["Webersaal", "Webersaal", "Stove", "Bedrooms", "Kitchen 2", "Bedrock", "Küche", "Officer"]
    assert mended([*spoilt, *sound], load_vocabulary()) == [*spoilt.values(), *sound]


def test_numbers_that_ran_together_are_parted_where_the_sheet_numbers_its_rooms_so():
    texts = ["31063100A", "123456", *map(str, range(3200, 3208))]
    boxes = np.tile(np.array([(0, 0), (90, 0), (90, 10), (0, 10)], float), (10, 1, 1))
    pieces, corners, lines = parted(texts, boxes)
    assert (pieces[:3], lines[:3].tolist()) == (["3106", "3100A", "123456"], [0, 0, 1])
    assert corners[:2, :, 0].round().tolist() == [[0, 40, 40, 0], [40, 90, 90, 40]]
    assert parted(texts[:3], boxes[:3])[0] == texts[:3]


def test_a_user_can_extend_the_vocabulary(tmp_path):
    (tmp_path / "own.txt").write_text("# ours\r\nclean room: renrum; Salle blanche\r\nstorage: office\r\n", "utf-8-sig")
    words = load_vocabulary(read_words(tmp_path / "own.txt"))
    assert [words.type_of(name) for name in ("RENRUM 3", "salle blanche", "Office", "Bad")] == [
        "clean room",
        "clean room",
        "storage",
        "bathroom",
    ]
    (tmp_path / "own.txt").write_text("renrum, clean room")
    with pytest.raises(FloorgraphError, match=r"Line 1 of own\.txt has no colon"):
        read_words(tmp_path / "own.txt")


def test_an_open_plan_room_keeps_all_its_names_and_a_name_its_lines():
    rooms, _ = rooms_with(
        ("Kitchen", 200, 200),
        ("Dining", 400, 400),
        ("Children's", 780, 400),
        ("bedroom", 780, 422),
        ("9.1 m2", 780, 444),
    )
    assert rooms["name"].tolist() == ["Kitchen / Dining", "Children's bedroom"]
    assert rooms["type"].tolist() == ["kitchen", "bedroom"]


def test_several_numbers_and_a_wrong_printed_area_are_problems():
    texts = ("101", 200, 200), ("102", 400, 400), ("103", 780, 400), ("20 m2", 780, 430)
    rooms, problems = rooms_with(*texts, options=Options(units_per_metre=100))
    assert rooms["number"].tolist() == ["101 / 102", "103"]
    assert [*zip(problems["problem"], problems["room_id"], strict=True)] == [
        ("room with several numbers", 1),
        ("area differs from the printed one", 2),
    ]


def test_printed_areas_give_the_scale_only_where_they_agree():
    areas = np.array([10.0, 20, 30, 40, 50])
    assert from_printed_areas(areas, np.array([12.1, 24.2, 36.3, 7, np.nan]), 1.0).metres == pytest.approx(1.1)
    assert from_printed_areas(areas, np.array([12.1, 50, 14, 7, np.nan]), 1.0) is None


@pytest.mark.parametrize("turns", range(4))
def test_names_and_the_scale_are_read_at_any_right_angle(plan, turns, tmp_path):
    Image.fromarray(np.rot90(plan.picture, turns)).save(tmp_path / "plan.png")
    run("digitize", tmp_path / "plan.png", "--output", tmp_path / "plan.gpkg")
    rooms, named = read_layer(tmp_path / "plan.gpkg", "rooms"), [room for room in plan.rooms if room.name]
    assert sorted(filter(None, rooms["name"])) == sorted(room.name for room in named)
    assert set(rooms["scale_source"]) == {"printed areas"}
    assert rooms["area_m2"].max() == pytest.approx(max(room.shape.area for room in plan.rooms) / 70**2, rel=0.03)
    if not turns:
        assert (
            rooms["name"][holder_of(rooms.geometry, np.array([named[0].shape.point_on_surface()]))[0]] == named[0].name
        )


def test_reading_can_be_turned_off(picture, tmp_path):
    run("digitize", picture, "--no-read-text", "--output", tmp_path / "plan.gpkg")
    rooms = read_layer(tmp_path / "plan.gpkg", "rooms")
    assert (set(rooms["name"]), set(rooms["scale_source"])) == ({None}, {"estimate"})


@pytest.mark.parametrize(
    "scale",
    [
        ("--pixels-per-metre", 100),
        ("--drawing-scale", 100, "--dpi", 254),
        ("--point-a=0,0", "--point-b=300,-400", "--distance", 5),
    ],
)
def test_the_users_scale_comes_first(scale, tmp_path):
    write_layers(tmp_path / "a.gpkg", {"regions": two_rooms()})
    run("assemble", tmp_path / "a.gpkg", *scale, "--output", tmp_path / "a.gpkg")
    rooms = read_layer(tmp_path / "a.gpkg", "rooms")
    assert (rooms["area_m2"][row_at(rooms, 200, 200)], rooms["scale_source"][0]) == (13.5, "user")


def test_a_drawing_scale_uses_the_files_resolution_and_distrusts_a_screens(plan, tmp_path):
    for dpi in (177.8, 72):
        Image.fromarray(plan.picture).save(tmp_path / f"{dpi}.png", dpi=(dpi, dpi))
    run("digitize", tmp_path / "177.8.png", "--drawing-scale", 100, "--no-read-text", "--output", tmp_path / "a.gpkg")
    rooms = read_layer(tmp_path / "a.gpkg", "rooms")
    assert rooms["area_m2"] == pytest.approx(shapely.area(rooms.geometry) / 70**2, rel=1e-3)
    with pytest.raises(FloorgraphError, match="Give it as DPI"):
        run("digitize", tmp_path / "72.png", "--drawing-scale", 100, "--output", tmp_path / "b.gpkg")
