import sys
from pathlib import Path

import pytest

from floorgraph.core.app import environment
from floorgraph.core.app.environment import State
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.base.progress import silent


def touched(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


@pytest.mark.parametrize(
    ("platform", "executable", "prefix", "python"),
    [
        ("win32", "OSGeo4W/bin/qgis-bin.exe", "OSGeo4W/apps/Python312", "OSGeo4W/apps/Python312/python.exe"),
        ("win32", "QGIS 3.40/bin/qgis-ltr-bin.exe", "elsewhere", "QGIS 3.40/bin/python3.exe"),
        ("darwin", "QGIS.app/Contents/MacOS/QGIS", "QGIS.app/Contents/MacOS", "QGIS.app/Contents/MacOS/bin/python3"),
        ("darwin", "QGIS.app/Contents/MacOS/QGIS", "QGIS.app/Contents/Frameworks", "QGIS.app/Contents/MacOS/python"),
        ("linux", "usr/bin/qgis.bin", "usr", "usr/bin/python3"),
    ],
)
def test_the_python_that_came_with_qgis_is_found(platform, executable, prefix, python, tmp_path):
    touched(tmp_path, executable, python)
    assert environment.own_python(platform, str(tmp_path / executable), str(tmp_path / prefix)) == tmp_path / python


def test_the_engine_does_not_inherit_qgiss_libraries():
    variables = dict.fromkeys(["PYTHONHOME", "PYTHONPATH", "PROJ_DATA", "GDAL_DATA", "PATH", "HOME"], "x")
    assert set(environment.engine_variables(variables)) == {"PATH", "HOME"}


def test_cuda_is_downloaded_only_for_a_gpu():
    builds = [
        environment.torch_build(gpu, platform) for platform in ("linux", "win32", "darwin") for gpu in (False, True)
    ]
    assert builds == ["cpu", "cu130", None, "cu130", None, None]


def test_an_unfinished_or_old_engine_is_noticed(tmp_path):
    touched(tmp_path, environment.python_in(Path()))
    assert environment.state_of(tmp_path) is State.MISSING
    (tmp_path / environment.STAMP).write_text("torch==1.0")
    assert environment.state_of(tmp_path) is State.OUTDATED
    (tmp_path / environment.STAMP).write_bytes(environment.LOCK.read_bytes())
    assert environment.state_of(tmp_path) is State.READY


def test_set_up_without_the_wheels_says_so_and_is_not_taken_for_ready(tmp_path):
    with pytest.raises(FloorgraphError, match="It needs a wheel of every package"):
        environment.set_up(tmp_path / "engine", Path(sys.executable), tmp_path / "no wheels", None, True, silent)
    assert environment.state_of(tmp_path / "engine") is State.MISSING


def test_another_python_is_tried_when_qgiss_own_will_not_do(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "own_python", lambda: tmp_path / "broken")
    monkeypatch.setattr(environment, "SPARE_PYTHON", sys.executable)
    with pytest.raises(FloorgraphError, match="It needs a wheel of every package"):
        environment.set_up(tmp_path / "engine", None, tmp_path / "no wheels", None, True, silent)
    assert (tmp_path / "engine" / environment.BASE).read_text() == sys.executable


def test_set_up_keeps_out_of_a_folder_with_other_files(tmp_path):
    touched(tmp_path, "thesis.odt")
    with pytest.raises(FloorgraphError, match="holds other files"):
        environment.set_up(tmp_path, None, None, None, False, silent)
