"""The files in `stored` were written by released versions. Add one for each new format, and never rewrite them."""

import shutil
from pathlib import Path

import pytest
import shapely
from PIL import Image

from drawn import layers_of, run, two_rooms
from editing import bounds, sql, total_area
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.classify.classify import classify
from floorgraph.core.classify.model import load_model
from floorgraph.core.geometry.layers import Layer

STORED = Path(__file__).with_name("stored")


def test_a_result_in_format_1_keeps_its_edits_and_scale_when_rebuilt(tmp_path):
    path = Path(shutil.copy(STORED / "format-1.gpkg", tmp_path))
    run("assemble", path, "--output", path)
    result = layers_of(path)
    assert result["regions"]["class"][2] == "altar"
    assert [*zip(result["rooms"]["name"], result["rooms"]["owner"], strict=True)] == [
        ("Vestry", "parish"),
        ("Chapel", None),
    ]
    assert result["rooms"]["area_m2"].tolist() == pytest.approx([13.5, 13.5])


def test_a_model_in_format_1_gives_the_classes_that_it_learnt():
    found = classify(Layer(two_rooms().geometry), load_model(STORED / "format-1.safetensors"))
    assert found["class"].tolist() == ["room", "room", "altar", "door", "window", "wall", "outside"]


@pytest.fixture
def stored(tmp_path):
    """What release 1.0.0 made of `format-1-plan.png`: a plain result, an edited one, and that placed."""
    return shutil.copytree(STORED, tmp_path / "stored")


@pytest.mark.parametrize("kind", ["plain", "edited", "placed"])
@pytest.mark.parametrize("command", ["assemble", "classify", "digitize", "place"])
def test_a_result_in_format_1_opens_whole(kind, command, stored):
    path = stored / f"format-1-{kind}.gpkg"
    before = layers_of(path)
    run(command, stored / "format-1-plan.png" if command == "digitize" else path, "--output", path)
    run("assemble", path, "--output", path)
    after = layers_of(path)
    assert after.keys() == before.keys()
    for field in set(before["rooms"].columns) - {"area_m2", "as_made"}:
        assert after["rooms"][field].tolist() == before["rooms"][field].tolist(), field
    assert after["rooms"]["area_m2"] == pytest.approx(
        before["rooms"]["area_m2"], rel=0.03 if command == "digitize" else 0.005
    )
    assert after["texts"]["text"].tolist() == before["texts"]["text"].tolist()
    assert ("altar" in after["regions"]["class"]) == (kind != "plain")
    assert (after["rooms"].crs, after["sheet"]["format"].tolist()) == (before["rooms"].crs, [2])
    if kind == "placed" or command != "place":
        assert bounds(path) == pytest.approx(
            shapely.total_bounds(before["rooms"].geometry), abs=0.1 if kind == "placed" else 5
        )


def test_a_placed_result_in_format_1_knows_its_pixels_and_where_its_edits_came_from(stored):
    edited, placed = stored / "format-1-edited.gpkg", stored / "format-1-placed.gpkg"
    copy = shutil.copy(placed, stored / "copy.gpkg")
    run("assemble", placed, "--pixels-per-metre", 70, "--output", placed)
    assert total_area(placed) == pytest.approx(total_area(edited), rel=0.002)
    run("place", edited, "--output", copy)
    sql(placed, "UPDATE rooms SET name = 'Nave' WHERE room_id = 2")
    with pytest.raises(FloorgraphError, match="would be lost"):
        run("place", edited, "--output", placed)


def test_a_result_in_format_1_tells_another_picture_of_the_same_size(stored):
    picture = stored / "format-1-plan.png"
    Image.open(picture).transpose(Image.Transpose.ROTATE_180).save(picture)
    with pytest.raises(FloorgraphError, match="another picture"):
        run("digitize", picture, "--output", stored / "format-1-edited.gpkg")
