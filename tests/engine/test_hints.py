from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from drawn import box, flat
from floorgraph.core.base.classes import CLASSES
from floorgraph.core.classify.model import load_model
from floorgraph.core.hints import prediction
from floorgraph.core.hints.network import Architecture, HintNetwork
from floorgraph.core.learning.examples import ANYTHING, KNOWN, SET, bits, labelled_example, random_crop
from floorgraph.core.learning.hint_trainer import class_loss
from floorgraph.core.synthetic.plans import generate
from floorgraph.core.synthetic.style import Style


@pytest.mark.parametrize("edition", ["default", "open"])
@pytest.mark.parametrize("scale", [25, 70, 300])
def test_the_scale_is_found_from_a_thumbnail_to_a_fine_scan(edition, scale):
    found = load_model(edition).reader.scale(flat(pixels_per_metre=scale).picture)
    assert abs(np.log2(found / scale)) < 0.45


def test_the_scale_of_a_large_floor_is_found():
    floor = generate(3, trade="office", size=(110, 60), pixels_per_metre=30, style=Style(), wear=False)
    assert abs(np.log2(load_model("default").reader.scale(floor.picture) / 30)) < 0.35


def test_tiles_leave_no_seams(monkeypatch):
    floor = generate(2, trade="office", size=(26, 14), pixels_per_metre=36, style=Style(), wear=False)
    reader = load_model("default").reader
    whole = reader.hints(floor.picture, 36)
    monkeypatch.setattr(prediction, "TILE", 256)
    tiled = reader.hints(floor.picture, 36)
    differences = np.abs(whole.of("wall", "door", "window").astype(int) - tiled.of("wall", "door", "window"))
    assert differences.max() < 64


def test_a_partial_label_is_content_with_any_class_that_it_allows():
    logits = torch.full((1, len(CLASSES), 4, 4), -20.0)
    logits[:, CLASSES.index("stair")] = 20

    def loss(allowed):
        return class_loss(logits, torch.full((1, 4, 4), allowed), torch.ones(1, 4, 4)).item()

    assert loss(bits(["room", "stair"])) == pytest.approx(0, abs=1e-4) == loss(ANYTHING)
    assert loss(bits(["room", "object"])) > 10


@pytest.mark.parametrize("seed", range(5))
def test_a_crops_labels_stay_on_its_picture(plan, seed):
    example = labelled_example(
        plan.picture, [(shape, bits([name])) for shape, name in plan.painted], 70, scale_is_known=False
    )
    crop = random_crop(example, np.random.default_rng(seed), 224)
    shades, walls = crop.picture.mean(2), crop.labels == bits(["wall"])
    assert abs(np.corrcoef(shades.ravel(), walls.ravel())[0, 1]) > 0.75


def test_an_outline_is_known_in_labelled_rooms_and_set_along_their_edges():
    room = box(100, 100, 300, 260)
    example = labelled_example(np.full((360, 400), 255, np.uint8), [(room, bits(["room"]))], 36, rooms=np.array([room]))
    row = example.labels[180]
    assert np.flatnonzero(row & SET["outline"]) == pytest.approx([*range(97, 103), *range(297, 303)], abs=0)
    assert (row[97:303] & KNOWN["outline"]).all()
    assert not (row[:90] & KNOWN["outline"]).any()


def test_a_hint_network_in_model_format_1_still_gives_hints(tmp_path):
    torch.manual_seed(0)
    network = HintNetwork(Architecture(CLASSES[:11], (), (2, 4))).eval()
    stored = Path(__file__).with_name("stored") / "format-1.safetensors"
    with safe_open(stored, "pt") as file:
        tensors = load_file(stored) | {f"hints.{name}": tensor for name, tensor in network.state_dict().items()}
        save_file(tensors, tmp_path / "own.safetensors", file.metadata())
    model = load_model(tmp_path / "own.safetensors")
    hints = model.reader.hints(flat().picture, 70)
    assert torch.equal(model.hint_network.classes.weight, network.classes.weight)
    assert hints.probabilities[: len(CLASSES)].sum(0, dtype=int) == pytest.approx(255, abs=6)
    assert not hints.of("void").any()
    assert (hints.of("outline") >= hints.of("wall")).all()


def test_a_shipped_model_records_what_it_learnt_from():
    default, open_edition = (load_model(edition) for edition in ("default", "open"))
    assert default.plans["kth"]
    assert set(open_edition.plans) == {"generated", "cis", "supelec", "malls"}
    assert default.hint_network.architecture == open_edition.hint_network.architecture == Architecture()
