"""The files in `stored` were written by released versions. Add one for each new format, and never rewrite them."""

import shutil
from pathlib import Path

import pytest

from drawn import layers_of, run, two_rooms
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
