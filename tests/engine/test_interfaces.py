import subprocess
import sys
from pathlib import Path

import networkx
import pytest

import floorgraph
from floorgraph import api
from floorgraph.core.app.cli import main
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
