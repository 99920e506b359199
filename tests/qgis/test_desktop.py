import json
import os
import subprocess
from pathlib import Path

from qgis.core import Qgis


def test_a_walk_through_the_plugin_in_the_qgis_window(tmp_path):
    script = Path(__file__).with_name("desktop_walk.py")
    settings = tmp_path / "profile/profiles/default/QGIS/QGIS3.ini"
    settings.parent.mkdir(parents=True)
    settings.write_text("[app]\nnews-feed\\items\\httpsfeedqgisorg\\disabled=true\n")  # it stays off the network
    command = ["qgis", "--nologo", "--noversioncheck", "--profiles-path", tmp_path / "profile", "--code", script]
    if Qgis.versionInt() < 34400:  # its window crashes offscreen, before any plugin loads
        command = ["xvfb-run", "-a", "env", "QT_QPA_PLATFORM=xcb", *command]
    # QGIS insists that DISPLAY is set, also when it draws offscreen.
    subprocess.run(command, env={"DISPLAY": "", **os.environ, "WALK_FOLDER": str(tmp_path)}, timeout=400, check=True)
    assert json.loads((tmp_path / "seen.json").read_text()) == {
        "3d": "vector",
        "doors after the key": 0,
        "undo restores them": True,
        "rooms joined": True,
        "classes offered": 12,
        "algorithms": 15,
        "unloaded": True,
    }
