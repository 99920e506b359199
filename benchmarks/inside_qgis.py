"""The part of `interfaces` that runs in QGIS's Python. Usage: inside_qgis.py PLAN FOLDER"""

import json
import os
import sys
import time
from collections.abc import Callable

import processing
from qgis.core import QgsApplication, QgsProcessingFeedback


def best_of_three(work: Callable[[str], object]) -> float:
    times = []
    for _ in range(3):
        began = time.perf_counter()
        work(f"{sys.argv[2]}/{time.time_ns()}.gpkg")
        times.append(time.perf_counter() - began)
    return min(times)


application = QgsApplication([], False)
application.initQgis()
began = time.perf_counter()
plugin = __import__("floorgraph").classFactory(None)
plugin.initProcessing()
figures = {"loading the plugin": time.perf_counter() - began}
engine, plan, temporary = sys.modules["floorgraph.processing_provider.engine"], sys.argv[1], "TEMPORARY_OUTPUT"
ways = {
    "warm engine": lambda out: engine.run(
        ["digitize", plan, "--no-read-text", "--output", out], QgsProcessingFeedback()
    ),
    "Processing": lambda out: processing.run("floorgraph:digitize", {"INPUT": plan, "READ_TEXT": False, "OUTPUT": out}),
    "three-step model": lambda _: processing.run(
        "floorgraph:threesteps", {"INPUT": plan, "regions": temporary, "edges": temporary}
    ),
}
print(json.dumps(figures | {name: best_of_three(work) for name, work in ways.items()}), flush=True)
engine.stop_idle()
os._exit(0)  # QGIS's objects must not be torn down after the application
