import ast
import dataclasses
import subprocess
import sys
from pathlib import Path

import networkx
import pytest

import floorgraph
from editing import assembled
from floorgraph import api
from floorgraph.core.app.algorithms import COMMANDS
from floorgraph.core.app.cli import main
from floorgraph.core.base import schema
from floorgraph.core.base.files import version

ROOT = Path(floorgraph.__file__).parent


def test_the_python_api_returns_layers_and_a_graph_of_rooms(picture, plan):
    layers, rooms = api.digitize(picture, read_text=False, pixels_per_metre=70)
    assert len(layers["rooms"]) == len(plan.rooms) == len(rooms) - 1
    assert networkx.is_connected(rooms)
    assert sorted(area for _, area in rooms.nodes(data="area_m2") if area) == pytest.approx(
        sorted(layers["rooms"]["area_m2"]), abs=0.01
    )


@pytest.mark.parametrize(
    "arguments", [[], ["digitize", "a.png"], ["vectorize", "a.png", "--output", "a.gpkg", "--min-area", "nan"]]
)
def test_a_wrong_command_gets_one_line(arguments, capsys):
    assert main(arguments) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_the_reference_is_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/write_reference.py", tmp_path / "algorithms.md"], check=True)
    assert (tmp_path / "algorithms.md").read_text() == (ROOT / "docs/algorithms.md").read_text(), "run `make reference`"


def test_the_plugin_and_the_package_have_one_version():
    assert f'version = "{version()}"' in (ROOT / "pyproject.toml").read_text()


def test_the_python_api_takes_points_and_lists_as_numbers(tmp_path):
    path = assembled(tmp_path / "a.gpkg")
    api.run("assemble", path, point_a=(0, 0), point_b=[-60, -80], distance=1, levels=[-1], output=path)
    rooms = api.open_result(path).layers["rooms"]
    assert (rooms["area_m2"].tolist(), rooms["level"].tolist()) == ([13.5, 13.5], [-1, -1])


@pytest.mark.parametrize("name", COMMANDS)
def test_every_job_takes_a_dataclass_of_its_parameters(name):
    declared = {parameter.name.lower() for parameter in COMMANDS[name].parameters}
    fields = dataclasses.fields(COMMANDS[name].options)
    assert (
        {one.name for one in fields if one.default is dataclasses.MISSING} <= declared <= {one.name for one in fields}
    )


def test_a_results_layers_are_named_only_in_the_schema():
    names = {*schema.OF_A_RESULT, schema.UNMATCHED} - {schema.EDGES, schema.SHEET}  # those have other senses too
    files = [path for folder in ("core", "processing_provider", "ui") for path in (ROOT / folder).rglob("*.py")]
    naming = {
        path.name
        for path in files
        if path.parent.name != "synthetic"  # its layers of labels are a format of their own
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and node.value in names
    }
    assert naming == {"schema.py"}
