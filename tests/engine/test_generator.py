import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from rasterio import features

from drawn import box, flat
from floorgraph.core.base.classes import CLASSES
from floorgraph.core.results.storage import layer_names, read_layer
from floorgraph.core.sources.reading import PIXELS
from floorgraph.core.synthetic.canvas import Canvas
from floorgraph.core.synthetic.genres import GENRES
from floorgraph.core.synthetic.labels import write_set
from floorgraph.core.synthetic.plans import generate
from floorgraph.core.synthetic.style import Style
from floorgraph.core.synthetic.surveyed import Survey


def test_a_seed_gives_one_plan_and_another_seed_another():
    assert np.array_equal(generate(4).picture, generate(4).picture)
    assert generate(4).picture.shape != generate(5).picture.shape


@given(st.integers(0, 10**6))
@settings(max_examples=12)
def test_the_labels_cover_the_sheet_once(seed):
    plan = generate(seed, trade="home", genre="drawing")
    shapes, classes = plan.truth()
    sheet = box(0, 0, *plan.picture.shape[1::-1])
    assert shapely.is_valid(shapes).all()
    assert shapely.area(shapes).sum() == pytest.approx(sheet.area, rel=1e-6)
    assert {"wall", "room", "outside"} <= set(classes) <= set(CLASSES)


@pytest.mark.parametrize("degrees", [0, 20])
def test_solid_walls_are_drawn_where_they_are_labelled(degrees):
    bare = Style(
        furniture="bare",
        lettering="none",
        dimensions=False,
        title_block=False,
        opening_ink=(200, 200, 200),
        faint_ink=(200, 200, 200),
    )
    plan = flat(style=bare, pixels_per_metre=100, degrees=degrees)
    labelled = (
        features.rasterize([shape for shape, _ in plan.shapes("wall")], plan.picture.shape[:2], transform=PIXELS) > 0
    )
    drawn = (plan.picture[..., 0] < 100) & (
        features.rasterize([plan.footprint.buffer(3)], labelled.shape, transform=PIXELS) > 0
    )
    assert (labelled & drawn).sum() / (labelled | drawn).sum() > 0.95


def test_a_large_floor_has_hundreds_of_rooms_and_lifts():
    plan = generate(1, trade="hospital", size=(90, 60), pixels_per_metre=10)
    assert len(plan.rooms) > 200
    assert {"corridor", "lift", "stairs"} <= {room.use for room in plan.rooms}


def test_a_set_has_the_layers_that_scoring_reads(tmp_path, plan):
    write_set(tmp_path, [("test/one", plan)])
    assert (tmp_path / "test" / "one.png").is_file()
    assert layer_names(tmp_path / "labels.gpkg") == ["truth", "openings", "rooms"]
    assert set(read_layer(tmp_path / "labels.gpkg", "rooms")["plan"]) == {"one"}


def test_a_wall_thinner_than_a_pixel_still_shows():
    canvas = Canvas(shapely.box(0, 0, 2, 2), 20, 0, (255, 255, 255))
    canvas.fill(shapely.box(0.2, 0.2, 0.6, 1.8) | shapely.box(0.6, 1, 1.8, 1.03), (0, 0, 0))
    assert (canvas.picture[:, 14:35, 0] == 0).any(axis=0).all()


@pytest.mark.parametrize("genre", GENRES)
def test_every_genre_labels_rooms_that_do_not_overlap_and_are_floor(genre):
    plan = generate(11, trade="office", genre=genre, size=(20, 12))
    rooms = np.array([room.shape for room in plan.rooms])
    built = shapely.union_all([shape for shape, _ in plan.shapes("wall", "door", "window")])
    assert len(rooms) > 4
    assert shapely.union_all(rooms).area == pytest.approx(shapely.area(rooms).sum(), rel=1e-4)
    assert shapely.area(shapely.intersection(rooms, built)).sum() < 0.002 * shapely.area(rooms).sum()
    assert built.is_empty == (genre == "directory")


def test_a_surveyed_layout_is_drawn_again_with_its_rooms_and_its_door():
    rooms = shapely.box([0, 4.2], 0, [4, 7], 3)
    survey = Survey(rooms, np.array([shapely.box(4, 1, 4.2, 1.9)]), np.array([], object))
    plan = generate(0, trade="home", survey=survey, style=Style(), pixels_per_metre=100, wear=False)
    assert sorted(room.shape.area / 100**2 for room in plan.rooms) == pytest.approx([8.4, 12], rel=0.04)
    [(door, _)] = plan.shapes("door")
    assert all(door.distance(room.shape) < 1 for room in plan.rooms)
