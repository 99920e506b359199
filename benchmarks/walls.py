"""`floorgraph detectwalls` on the test folders: its first step alone, and both."""

import sys

import numpy as np

from training.sets import pictures

from .bench import OTHER_CVC, Bench, floorgraph, table, timed

CVC = ("cvc-black", *OTHER_CVC)
FIGURES = ("wall_ink_jaccard", "wall_ink_recall", "wall_iou")


def measure(bench: Bench) -> None:
    rows: dict[str, dict] = {}
    for name in (*CVC, "cubicasa", "cis"):
        plans, rows[name] = bench.folder(name), {}
        for steps, option in (("step 1", "--no-appearance"), ("both", "--appearance")):
            results = bench.work / f"walls{option}" / name
            (results / "summary.csv").unlink(missing_ok=True)  # or nothing would be done to time
            cost = floorgraph("detectwalls", plans, option, "--output", results)
            figures = bench.scored(plans, results)
            rows[name] |= {f"{steps}: {figure}": figures[figure] for figure in FIGURES}
        baseline = timed(sys.executable, bench.shared / "baseline.py", *pictures(plans))
        rows[name]["time against the baseline"] = cost.against(baseline)
    rows["mean of the cvc sets"] = {
        key: float(np.mean([rows[name][key] for name in CVC])) for key in [*rows["cis"]][:-1]
    }
    table("Walls without a model", rows)
