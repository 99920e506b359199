import json
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
import shapely
import torch
from safetensors.torch import save_file

from drawn import corrected, flat, run, true_regions
from floorgraph.core.base.choices import NETWORKS
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.classify.classify import classify
from floorgraph.core.classify.model import load_model, model_path, save_model
from floorgraph.core.geometry.layers import filled, stacked
from floorgraph.core.learning.labelled import CORRECTED, UNTOUCHED, labelled_graphs
from floorgraph.core.learning.scores import Confusion, evaluate
from floorgraph.core.learning.train import Options, train
from floorgraph.core.results.storage import read_layer, write_layers


@pytest.fixture(scope="module")
def layers():
    regions = [true_regions(flat(seed, pixels_per_metre=20)) for seed in range(12)]
    return [one.having({"plan": filled(len(one), str(index))}) for index, one in enumerate(regions)]


@pytest.fixture(scope="module")
def plans(layers):
    return labelled_graphs(layers)


def weights(model):
    return torch.cat([tensor.flatten().float() for tensor in model.classifier.state_dict().values()])


def test_a_model_learns_any_classes_and_works_on_unseen_plans(layers, tmp_path):
    renamed = [corrected(one, one["class"] == "wall", " Mur porteur") for one in layers]
    write_layers(tmp_path / "a.gpkg", {"regions": stacked(renamed[:10])})
    run("train", tmp_path, "--epochs", 60, "--output", tmp_path / "m.safetensors")
    model = load_model(tmp_path / "m.safetensors")
    assert "mur porteur" in model.classifier.classes
    assert evaluate(labelled_graphs(renamed[10:]), model.classifier).by_count.micro_f1 > 0.8


def test_training_is_seeded(plans):
    first, again, other = (weights(train(plans[:3], Options(epochs=3, seed=seed)).model) for seed in (1, 1, 2))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_corrections_count_for_more_and_unlabelled_regions_for_nothing(first_result):
    regions = corrected(corrected(read_layer(first_result, "regions"), 0, "lift"), 1, None)
    assert labelled_graphs([regions])[0].weights[:3].tolist() == [CORRECTED, 0, UNTOUCHED]


def test_a_doubtful_guess_that_nobody_reviewed_is_not_learnt(first_result):
    regions, start = read_layer(first_result, "regions"), load_model("default")
    guess = np.arange(len(regions)) == shapely.area(regions.geometry).argmax()

    def trained(name, confidence):
        classes = np.where(guess, name, regions["class"])
        layer = regions.having({"class": classes, "predicted": classes, "confidence": np.where(guess, confidence, 1)})
        return weights(train(labelled_graphs([layer]), Options(epochs=3), start).model)

    assert torch.equal(trained("wall", 0.5), trained("room", 0.5))
    assert not torch.equal(trained("wall", 0.99), trained("room", 0.99))


def test_one_corrected_plan_teaches_a_new_class_and_the_old_ones_stay(first_result):
    regions, start = read_layer(first_result, "regions"), load_model("default")
    rooms = np.where(regions["class"] == "room", shapely.area(regions.geometry), 0)
    model = train(labelled_graphs([corrected(regions, rooms.argmax(), "hall")]), Options(), start).model
    assert classify(regions, model)["predicted"][rooms.argmax()] == "hall"
    before, after = (
        torch.cat([one.classifier.probabilities(graph)[:, :11].argmax(1) for graph in start.memory])
        for one in (start, model)
    )
    assert (before == after).float().mean() > 0.95


def test_cross_validation_judges_every_plan_once(plans):
    outcome = train(plans[:4], Options(epochs=2, folds=4, augment=True))
    assert outcome.scores.by_count.matrix.sum() == sum(len(plan.graph) for plan in plans[:4])
    with pytest.raises(FloorgraphError, match="5 folds need"):
        train(plans[:4], Options(folds=5))


def test_training_stops_early_when_validation_stalls(plans):
    shuffled = [
        replace(plans[0], classes=np.random.default_rng(seed).permutation(plans[0].classes)) for seed in range(5)
    ]
    curve = train(shuffled, Options("gcn")).curve
    assert len(curve.training_loss) == curve.kept_epoch + 101 < 1000
    assert curve.validation_accuracy[curve.kept_epoch] == max(curve.validation_accuracy)


def test_the_papers_augmentation_scales_by_seven_tenths_and_mirrors(plans):
    before, after = plans[0].graph.paper_features, plans[0].augmented().graph.paper_features
    assert after["area"] == pytest.approx(0.49 * before["area"])
    assert plans[0].augmented().graph.moments.centroid == pytest.approx(0.7j * plans[0].graph.moments.centroid.conj())


@pytest.mark.parametrize("network", [name for name in NETWORKS if name != "default"])
def test_each_of_the_papers_networks_learns_and_is_saved(network, plans, tmp_path):
    outcome = train(plans[:2], Options(network, epochs=12))
    assert outcome.curve.training_loss[-1] < 0.75 * outcome.curve.training_loss[0]
    save_model(outcome.model, tmp_path / "m.safetensors")
    loaded = load_model(tmp_path / "m.safetensors")
    assert loaded.classifier.names == [["area", "degree", "moment_11", "zernike_42"], ["distance"]]
    assert evaluate(plans[:2], loaded.classifier).by_count.micro_f1 == pytest.approx(
        outcome.scores.by_count.micro_f1, abs=0.05
    )


@pytest.mark.parametrize(("aggregate", "heard"), [("sum", [1.5, 3]), ("mean", [0.75, 1.5]), ("max", [1.5, 3])])
def test_the_distance_weighted_layer_follows_equations_4_and_5(aggregate, heard):
    from floorgraph.core.classify.variants import DistanceWeighted, dgl

    # Node 0 hears 1 and 2 from distances 0 and ln 3, so softmin gives them 3/4 and 1/4.
    # W₀ = diag(2, 3) turns their (1, 0) and (0, 4) into (1.5, 0) and (0, 3).
    graph = dgl.graph(([1, 2], [0, 0]))
    graph.edata["distance"] = torch.tensor([[0.0], [np.log(3)]], dtype=torch.float32)
    layer = DistanceWeighted(2, 1, aggregate)
    layer.load_state_dict({"w0.weight": torch.tensor([[2.0, 0], [0, 3]]), "w1.weight": torch.tensor([[1.0, 10]])})
    found = layer(graph, torch.tensor([[5.0, 7], [1, 0], [0, 4]]))
    assert found[:, 0].tolist() == pytest.approx([5 + heard[0] + 10 * (7 + heard[1]), 1, 40])


def test_without_dgl_the_default_works_and_a_variant_says_how_to_get_it(plans, monkeypatch):
    monkeypatch.setitem(sys.modules, "dgl", None)
    monkeypatch.delitem(sys.modules, "floorgraph.core.classify.variants", raising=False)
    assert train(plans[:1], Options(epochs=1)).model.classifier.network == "default"
    with pytest.raises(FloorgraphError, match="pip install dgl"):
        train(plans[:1], Options("gcn"))


def test_precision_recall_and_f1():
    confusion = Confusion(np.array([[8.0, 2, 0], [1, 3, 0], [0, 0, 0]]))
    assert (confusion.precision[0], confusion.recall[0], confusion.micro_f1) == pytest.approx((8 / 9, 0.8, 11 / 14))
    assert confusion.macro_f1 == pytest.approx((16 / 19 + 6 / 9) / 2)


def test_the_report_stands_alone_compares_models_and_keeps_class_names_as_text(layers, tmp_path):
    name = "<script>alert(1)</script>"
    write_layers(tmp_path / "a.gpkg", {"regions": stacked([corrected(one, 1, name) for one in layers[:6]])})
    run("train", tmp_path / "a.gpkg", "--edition", "open", "--epochs", 3, "--output", tmp_path / "m.safetensors")
    tags, texts, page = [], [], HTMLParser()
    page.handle_starttag, page.handle_data = lambda tag, attributes: tags.append({tag, *dict(attributes)}), texts.append
    page.feed((tmp_path / "m.html").read_text())
    assert not set().union(*tags) & {"script", "link", "src", "href"}
    assert {name, "Old model against new", "Confusion matrix", "Learning curve"} <= {text.strip() for text in texts}
    run(
        "evaluate",
        tmp_path / "a.gpkg",
        "--model",
        tmp_path / "m.safetensors",
        "--baseline",
        "open",
        "--output",
        tmp_path / "e.html",
    )
    assert "On the 1 plan that neither was trained on" in (tmp_path / "e.html").read_text()


def test_given_the_plan_the_model_carries_a_hint_network_of_its_own(result, tmp_path):
    model = tmp_path / "own.safetensors"
    run("train", result, "--edition", "open", "--plans", tmp_path, "--minutes", 0.03, "--epochs", 2, "--output", model)
    own, built_in = (load_model(name).hint_network.classes.weight for name in (model, "open"))
    assert 0 < (own - built_in).abs().max() < 0.1
    run("digitize", result.with_suffix(".png"), "--model", model, "--no-read-text", "--output", tmp_path / "again.gpkg")
    assert len(read_layer(tmp_path / "again.gpkg", "rooms")) == len(read_layer(result, "rooms"))


def test_bad_model_files_are_refused_with_their_cause(tmp_path):
    (tmp_path / "cut").write_bytes(model_path("open").read_bytes()[:100_000])
    torch.save({"weights": torch.ones(3)}, tmp_path / "pickle")
    save_file({"weights": torch.ones(3)}, tmp_path / "foreign")
    save_file({}, tmp_path / "newer", {"floorgraph": json.dumps({"format": 99})})
    for name, cause in {
        "cut": "damaged",
        "pickle": "not a Floorgraph model",
        "foreign": "another program",
        "newer": "newer Floorgraph",
    }.items():
        with pytest.raises(FloorgraphError, match=cause):
            load_model(tmp_path / name)
