"""What every benchmark uses: the sets, the scorer, the command line and a table to print."""

import functools
import importlib.util
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import psutil

from training.sets import LabelledPlan, labelled_plans, pictures, validation_plans

OTHER_CVC = ("cvc-textured", "cvc-textured2", "cvc-parallel")
SETS = ("cubicasa", "cvc-black", *OTHER_CVC, "cis", "song-yu")
BUILDINGS = ("kth", "supelec", "malls")
FLOORGRAPH = str(Path(sys.executable).with_name("floorgraph"))


class Cost(NamedTuple):
    wall: float
    cpu: float
    gigabytes: float

    def against(self, baseline: "Cost") -> str:
        return f"{self.wall / baseline.wall:.2f} (CPU {self.cpu / baseline.cpu:.2f})"


@dataclass(frozen=True)
class Bench:
    shared: Path
    work: Path
    split: str = "test"  # or "validation": the plans of each `train` folder that the shipped models did not learn from

    def folder(self, name: str, split: str | None = None) -> Path:
        source = self.shared / "plans" / name
        if (split := split or self.split) != "validation":
            return source / split
        folder = self.work / "sets" / name / split
        if not folder.exists():
            folder.mkdir(parents=True)
            folder.with_name("labels.gpkg").symlink_to(source / "labels.gpkg")
            for path in validation_plans(source / "train"):
                shutil.copyfile(path, folder / path.name)
        return folder

    def labelled(self, name: str) -> list[LabelledPlan]:
        plans = labelled_plans(self.shared / "plans", name, "test" if self.split == "test" else "train")
        return [plan for plan in plans if plan.held_out or self.split == "test"]

    def script(self, name: str) -> ModuleType:
        return _script(self.shared / f"{name}.py")

    def digitized(self, plans: Path, label: str, *options: object) -> Path:
        """The command skips plans that it has done already."""
        results = self.work / f"{label}-{self.split}" / plans.parent.name
        floorgraph("digitize", plans, "--output", results, *options)
        return results

    def results(self, name: str, edition: str = "default") -> Path:
        return self.digitized(self.folder(name), edition, "--edition", edition)

    def scored(self, plans: Path, results: Path) -> dict[str, float]:
        """What `score.py PLANS RESULTS` prints."""
        total: Counter = Counter()
        for counts in on_all_cores(functools.partial(self._counted, results), pictures(plans)):
            total.update(counts)
        return self.script("score").figures(total)

    def _counted(self, results: Path, picture: Path) -> Counter:
        return self.script("score").count_plan(
            picture, picture.parent.parent / "labels.gpkg", results / f"{picture.stem}.gpkg"
        )


@functools.cache
def _script(path: Path) -> ModuleType:
    specification = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def one_thread() -> None:
    import cv2
    import torch

    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    cv2.setNumThreads(1)


@functools.cache
def _pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"), initializer=one_thread)


def on_all_cores(work: Callable[[Any], Any], items: Iterable) -> list:
    return list(_pool().map(work, items))


def floorgraph(*arguments: object) -> Cost:
    return timed(FLOORGRAPH, *arguments)


def timed(*command: object) -> Cost:
    """Memory is the peak of the largest process."""
    began = time.perf_counter()
    with psutil.Popen(
        [str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        complaint = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed: {complaint}")
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6)


def with_cvc_mean(figures: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
    names = set.intersection(*(set(figures[name]) for name in OTHER_CVC))
    return figures | {
        "mean of the three other cvc sets": {
            key: float(np.mean([figures[name][key] for name in OTHER_CVC])) for key in names
        }
    }


def table(title: str, rows: dict[str, dict[str, object]], columns: Sequence[str] | None = None) -> None:
    columns = columns or list(dict.fromkeys(name for row in rows.values() for name in row))
    print(f"\n## {title}\n\n| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, row in rows.items():
        cells = [
            f"{value:.3f}" if isinstance(value := row.get(column, ""), float) else str(value) for column in columns
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
