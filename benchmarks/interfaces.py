"""The same work through Processing, `qgis_process` and the command line."""

import json
import os
import subprocess
import time
from pathlib import Path

from training.sets import pictures

from .bench import Bench, floorgraph, table, timed

ROOT = Path(__file__).resolve().parent.parent
WITH_QGIS = ROOT / "scripts" / "with-qgis"


def measure(bench: Bench) -> None:
    rows = {}
    for name in ("cubicasa", "cvc-textured2"):
        plan, folder = pictures(bench.folder(name))[0], bench.work / f"interfaces-{time.time_ns()}"
        inside = [WITH_QGIS, "python3", Path(__file__).with_name("inside_qgis.py"), plan, folder]
        printed = subprocess.run(
            inside,
            env=os.environ | {"PYTHONPATH": str(ROOT / ".build/plugins")},
            capture_output=True,
            text=True,
            check=True,
        )
        rows[f"a {name} plan"] = json.loads(printed.stdout.splitlines()[-1]) | {
            "qgis_process": timed(
                WITH_QGIS,
                "qgis_process",
                "run",
                "floorgraph:digitize",
                "--",
                f"INPUT={plan}",
                "READ_TEXT=0",
                f"OUTPUT={folder}/a.gpkg",
            ).wall,
            "command line": floorgraph("digitize", plan, "--no-read-text", "--output", folder / "b.gpkg").wall,
        }
    table("Seconds to digitize without text", rows)
