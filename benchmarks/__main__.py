"""Print the published figures as Markdown tables."""

import argparse
import importlib
import platform
import tempfile
from pathlib import Path

import psutil

from .bench import Bench

PARTS = (
    "accuracy",
    "buildings",
    "borders",
    "hints",
    "stages",
    "robustness",
    "text",
    "walls",
    "paper",
    "large_building",
    "retraining",
    "speed",
    "sizes",
    "interfaces",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds plans/, score.py and baseline.py")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"all, or some of: {', '.join(PARTS)}")
    parser.add_argument(
        "--work", type=Path, help="keeps results between runs; empty it when the code or a model changes"
    )
    parser.add_argument("--split", choices=("test", "validation"), default="test", help="choose settings on validation")
    options = parser.parse_args()
    print(f"{platform.machine()}, {psutil.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.shared.resolve(), (options.work or Path(scratch)).resolve(), options.split)
        for part in options.parts or PARTS:
            importlib.import_module(f".{part}", __package__).measure(bench)
