import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from drawn import assert_covers, box, corner_count, layer, painted, two_rooms
from floorgraph.core.base import fields
from floorgraph.core.base.classes import CLASSES
from floorgraph.core.hints.hints import PLANES, Hints
from floorgraph.core.regions.vectorize import vectorize
from floorgraph.core.rooms.assemble import Options, assemble
from floorgraph.core.sources.reading import Plan


def voted(picture, hints):
    regions = vectorize(Plan("flat", picture), hints)
    votes = np.column_stack([regions[name] for name in fields.HINTS]).argmax(1)
    return regions.having({"class": np.array(CLASSES, object)[votes]})


@given(st.floats(0, 90))
@settings(max_examples=8)
def test_an_open_doorway_separates_two_rooms_of_four_corners_at_any_rotation(degrees):
    result = assemble(voted(*painted(two_rooms(), degrees)), Options(units_per_metre=100))
    assert [corner_count(room) for room in result["rooms"].geometry] == [4, 4]
    assert result["rooms"]["area_m2"] == pytest.approx(3.75 * 3.6, rel=0.015)
    door = result["openings"].rows(result["openings"]["class"] == "door")
    assert door["width_m"] == pytest.approx([0.9], abs=0.025)


def test_edges_follow_the_ink_where_the_hints_are_off():
    picture, hints = painted(two_rooms())
    regions = voted(picture, Hints(np.roll(hints.probabilities, 1, axis=2), 100.0))
    rooms = assemble(regions)["rooms"]
    assert shapely.total_bounds(rooms.geometry) == pytest.approx([320, -830, 1080, -470], abs=0.8)


def test_a_curved_wall_stays_curved():
    outer, inner = (shapely.Point(500, -300).buffer(radius, 64) for radius in (270, 250))
    regions = voted(*painted(layer([inner, outer - inner], class_=["room", "wall"])))
    [room] = assemble(regions)["rooms"].geometry
    assert corner_count(room) > 24
    assert room.hausdorff_distance(shapely.Point(700, -650).buffer(250, 64)) < 3


def test_hatching_and_tiles_do_not_multiply_regions():
    picture, hints = painted(two_rooms())
    plain = len(voted(picture, hints))
    rows, columns = np.indices(picture.shape)
    walls = cv2.erode((picture < 128).view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    picture[walls & ((rows + columns) % 12 > 1)] = 255
    picture[470:830, 320:695][((rows % 20 == 0) | (columns % 20 == 0))[470:830, 320:695]] = 0
    assert len(voted(picture, hints)) <= plain + 1


@given(st.integers(0, 10**6), st.integers(3, 25), st.floats(1, 12))
def test_any_hints_give_valid_polygons_that_cover_the_sheet(seed, grain, sharpness):
    rng = np.random.default_rng(seed)
    logits = np.array(
        [cv2.resize(one, (120, 100)) for one in rng.normal(0, sharpness, (len(PLANES), 100 // grain, 120 // grain))]
    )
    hints = Hints((255 * np.exp(logits) / np.exp(logits).sum(0)).astype(np.uint8), 72.0)
    picture = cv2.resize(rng.integers(0, 256, (20, 24), np.uint8), (240, 200))
    regions = voted(picture, hints)
    assert_covers(regions.geometry, box(0, 0, 240, 200))
    result = assemble(regions)
    shapes = np.concatenate([result[name].geometry for name in ("rooms", "walls", "openings")])
    assert shapely.is_valid(shapes).all()
    assert shapely.area(shapes).sum() == pytest.approx(shapely.union_all(shapes).area, abs=1e-3)


@pytest.mark.parametrize("pixels", [1, 2, 3])
def test_a_chink_between_a_door_and_its_jamb_joins_no_rooms(pixels):
    picture, hints = painted(two_rooms())
    hints.probabilities[:, 216 : 216 + pixels, 245:260] = 0
    hints.probabilities[PLANES.index("room"), 216 : 216 + pixels, 245:260] = 255
    assert len(assemble(voted(picture, hints))["rooms"]) == 2
