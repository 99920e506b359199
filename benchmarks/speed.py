"""Time against `baseline.py` on the test folders, in one run, and where the time goes."""

import cProfile
import pstats
import shutil
import sys
import time
from pathlib import Path

from floorgraph.core.app.cli import execute
from floorgraph.core.base.progress import silent
from floorgraph.core.graph.graph import build_graph
from floorgraph.core.regions.vectorize import vectorize
from floorgraph.core.sources.reading import read_plan
from training.sets import pictures

from .bench import Bench, Cost, floorgraph, on_all_cores, table, timed

STAGES = {
    "read_plan": "reading",
    "hints": "hints",
    "vectorize": "regions",
    "build_graph": "graph",
    "classify": "features and classes",
    "read_texts": "text",
    "rebuilt": "assembly",
    "write_result": "writing",
}


def _same_stages(path: Path) -> None:
    graph = build_graph(vectorize(read_plan(path)))
    graph.paper_features, graph.distances  # noqa: B018


def _in_process(work: object, paths: list[Path]) -> Cost:
    wall, cpu = time.perf_counter(), time.process_time()
    for path in paths:
        work(path)
    return Cost(time.perf_counter() - wall, time.process_time() - cpu, 0)


def _profile(job: tuple[list[Path], Path]) -> dict[str, object]:
    paths, folder = job
    shutil.rmtree(folder, ignore_errors=True)
    profile = cProfile.Profile()
    for index, path in enumerate(paths):
        arguments = ["digitize", str(path), "--output", str(folder / f"{path.stem}.gpkg")]
        profile.runcall(execute, arguments, silent) if index else execute(arguments, silent)
    times = {name: entry[3] for (file, _, name), entry in pstats.Stats(profile).stats.items() if "/core/" in file}
    return {title: round(1000 * times[name] / (len(paths) - 1)) for name, title in STAGES.items()}


def measure(bench: Bench) -> None:
    rows: dict[str, dict] = {}
    for name in ("song-yu", "cubicasa", "cvc-black", "cvc-textured2"):
        paths, out = pictures(bench.folder(name)), bench.work / "timed"
        baseline = _in_process(lambda path: bench.script("baseline").run(str(path)), paths)
        rows[name] = {
            "baseline, seconds": f"{baseline.wall:.1f}",
            "the same stages": _in_process(_same_stages, paths).against(baseline),
        }
        started = timed(sys.executable, bench.shared / "baseline.py", "--help")
        baseline = Cost(baseline.wall + started.wall, baseline.cpu + started.cpu, 0)
        for title, option in {"digitize without text": "--no-read-text", "with text": "--read-text"}.items():
            if name == "cubicasa" or (name != "song-yu" and option == "--no-read-text"):
                shutil.rmtree(out, ignore_errors=True)
                cost = floorgraph("digitize", bench.folder(name), option, "--output", out)
                rows[name] |= {title: cost.against(baseline), "GB per worker": f"{cost.gigabytes:.1f}"}
    table("Time against the baseline", rows)
    jobs = {
        name: (pictures(bench.folder(name))[:11], bench.work / f"profiled-{name}") for name in ("cubicasa", "cvc-black")
    }
    table(
        "Milliseconds per plan, on one core, under the profiler",
        dict(zip(jobs, on_all_cores(_profile, jobs.values()), strict=True)),
    )
