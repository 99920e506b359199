import json
import subprocess

import pytest
from qgis.core import QgsVectorLayer

from floorgraph.core.base.files import SAMPLE_PLAN


@pytest.fixture(scope="module", autouse=True)
def enabled():
    subprocess.run(
        ["qgis_process", "plugins", "enable", "floorgraph"], capture_output=True, check=False
    )  # it fails if already enabled


def qgis_process(name, **values):
    arguments = [f"{key}={value}" for key, value in values.items()]
    return subprocess.run(
        ["qgis_process", "--json", "run", f"floorgraph:{name}", "--", *arguments],
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.parametrize(("name", "output"), [("digitize", "OUTPUT"), ("threesteps", "regions")])
def test_it_gives_styled_classified_regions(name, output, tmp_path):
    done = qgis_process(name, INPUT=SAMPLE_PLAN, edges=tmp_path / "edges.gpkg", **{output: tmp_path / "out.gpkg"})
    regions = QgsVectorLayer(json.loads(done.stdout)["results"][output] + "|layername=regions")
    assert regions.renderer().type() == "categorizedSymbol"
    assert {"wall", "door", "window", "room"} <= regions.uniqueValues(regions.fields().indexOf("class"))


def test_a_bad_file_gets_a_message_and_no_traceback(tmp_path):
    (tmp_path / "plan.png").write_text("not a picture")
    done = qgis_process("digitize", INPUT=tmp_path / "plan.png", OUTPUT=tmp_path / "out.gpkg")
    assert done.returncode != 0
    assert "plan.png is not an image" in done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr
    assert not (tmp_path / "out.gpkg").exists()
