import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
import shapely
from PIL import Image
from rasterio.transform import Affine

from drawn import assert_covers, box, flat, indoor_rooms, layers_of, matched, run
from floorgraph.core.classify.classify import classify
from floorgraph.core.classify.model import load_model
from floorgraph.core.geometry.ground import moved, to_metres
from floorgraph.core.geometry.layers import Layer
from floorgraph.core.graph.edges import edge_layer
from floorgraph.core.graph.graph import build_graph
from floorgraph.core.regions.corrections import transfer_labels
from floorgraph.core.results.storage import read_layer
from floorgraph.core.synthetic.labels import label_layers
from floorgraph.core.synthetic.style import Style, WallStyle


def test_a_plan_becomes_its_rooms_doors_and_windows(first_result, plan):
    result, rooms = layers_of(first_result), indoor_rooms(plan)
    assert_covers(result["regions"].geometry, box(0, 0, *plan.picture.shape[1::-1]))
    assert matched(result["rooms"].geometry, rooms, 0.95) == len(rooms) == len(result["rooms"])
    for kind in ("door", "window"):
        true = np.array([shape for shape, _ in plan.shapes(kind)])
        assert matched(result["openings"].geometry[result["openings"]["class"] == kind], true, 0.6) == len(true)


@pytest.mark.parametrize("edition", ["default", "open"])
@pytest.mark.parametrize("notation", ["hollow", "hatched", "filled"])
def test_both_editions_read_other_wall_notations(edition, notation, tmp_path):
    walls = WallStyle(notation, (170, 170, 170))
    plan = flat(style=Style(outer_walls=walls, inner_walls=walls))
    Image.fromarray(plan.picture).save(tmp_path / "plan.png")
    run("digitize", tmp_path / "plan.png", "--output", tmp_path / "plan.gpkg", "--edition", edition, "--no-read-text")
    assert matched(read_layer(tmp_path / "plan.gpkg", "rooms").geometry, indoor_rooms(plan)) == len(indoor_rooms(plan))


@pytest.mark.parametrize("method", ["ink", "paper"])
def test_regions_without_hints_are_classified_too(method, tmp_path):
    plan = flat(
        style=Style(thresholds=2, lettering="none", dimensions=False, title_block=False, furniture="fitted"),
        pixels_per_metre=100,
    )
    Image.fromarray(plan.picture).save(tmp_path / "plan.png")
    run("digitize", tmp_path / "plan.png", "--output", tmp_path / "plan.gpkg", "--method", method, "--no-read-text")
    regions = read_layer(tmp_path / "plan.gpkg", "regions")
    true = transfer_labels(regions, label_layers("plan", plan)["truth"])
    assert np.average(true["class"] == regions["class"], weights=shapely.area(regions.geometry)) > 0.9


def test_the_chain_of_stages_gives_what_the_one_step_gives(picture, first_result, tmp_path):
    regions, edges, classified, assembled = (tmp_path / f"{name}.gpkg" for name in "abcd")
    run("vectorize", picture, "--output", regions)
    run("buildgraph", regions, "--output", edges)
    run("classify", regions, "--edges", edges, "--output", classified)
    run("assemble", classified, "--plan", picture, "--output", assembled)
    chain, whole = layers_of(assembled), layers_of(first_result)
    for layer, field in (("regions", "class"), ("regions", "confidence"), ("rooms", "name"), ("rooms", "area_m2")):
        assert chain[layer][field].tolist() == whole[layer][field].tolist()


def test_an_edited_edge_layer_is_honoured(first_result):
    regions, model = read_layer(first_result, "regions"), load_model("default")
    edges = edge_layer(regions, build_graph(regions))
    cut_off = classify(regions, model, edges.rows(np.arange(len(edges)) % 2 == 0))
    assert classify(regions, model, edges)["confidence"].tolist() == regions["confidence"].tolist()
    assert cut_off["confidence"].tolist() != regions["confidence"].tolist()


@pytest.mark.parametrize(
    ("crs", "origin"), [("EPSG:3067", (385_000, 6_672_000)), ("EPSG:4326", (25, 60)), ("EPSG:2263", (1e6, 2e5))]
)
def test_a_plan_gets_the_same_classes_in_any_crs(first_result, crs, origin):
    regions = read_layer(first_result, "regions")
    placed = Layer(
        moved(regions.geometry, ~to_metres(crs, *origin) @ Affine.rotation(33) @ Affine.scale(1 / 70)),
        regions.columns,
        crs,
    )
    assert classify(placed, load_model("default"))["predicted"].tolist() == regions["predicted"].tolist()


def test_every_layer_of_a_result_has_a_default_style(first_result):
    with closing(sqlite3.connect(first_result)) as package:
        styled = {name for (name,) in package.execute("SELECT f_table_name FROM layer_styles WHERE useAsDefault")}
    assert styled == set(layers_of(first_result))


def test_commands_without_a_network_do_not_import_torch(picture, first_result, tmp_path):
    commands = [
        ["vectorize", picture, "--method", "ink"],
        ["buildgraph", first_result],
        ["assemble", first_result],
        ["detectwalls", picture],
        ["transferlabels", first_result, "--labels", f"{first_result}|layername=rooms"],
        ["place", first_result],
    ]
    commands = [
        [*map(str, command), "--output", str(tmp_path / f"{index}.gpkg")] for index, command in enumerate(commands)
    ]
    commands.append(["export", str(first_result), "--output", str(tmp_path / "rooms.gml")])
    script = "import sys; from floorgraph.core.app.cli import main; "
    script += f"sys.exit(any(map(main, {commands})) or 'torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
