"""A user corrects three plans and retrains. They reclass regions, and cut those that span two things."""

import functools
import shutil
from pathlib import Path

import numpy as np
import shapely

from floorgraph.core.base.classes import CLASSES
from floorgraph.core.geometry.layers import Layer
from floorgraph.core.geometry.overlap import overlaps
from floorgraph.core.learning.examples import bits
from floorgraph.core.results.storage import read_layer, write_layers
from floorgraph.core.synthetic.labels import write_set
from floorgraph.core.synthetic.plans import generate
from floorgraph.core.synthetic.style import Style, WallStyle
from training.regions import allowed_shares, best_classes, true_classes
from training.sets import LabelledPlan, labelled_plans

from .bench import Bench, floorgraph, on_all_cores, table

MINUTES = 4.3  # for the hints, which with the rest stays under five
# Pale bands for walls beside black furniture and heavy tiles: nothing that the generator draws by chance.
PALE = WallStyle("solid", (205, 205, 205))
ODD = Style(
    PALE,
    PALE,
    faint_ink=(0, 0, 0),
    opening_ink=(190, 190, 190),
    pen=0.045,
    furniture_fill=(0, 0, 0),
    tiles=True,
    door_arc="none",
    window="one line",
)


def _corrected(plan: LabelledPlan, folder: Path, edition: str) -> None:
    """Where a wall or an opening is not in the regions, the user draws it."""
    picture, result = shutil.copy(plan.path, folder / "plans"), folder / f"{plan.path.stem}.gpkg"
    floorgraph("digitize", picture, "--edition", edition, "--no-read-text", "--output", result)
    regions = read_layer(result, "regions")
    found = shapely.union_all(regions.geometry[np.isin(true_classes(regions, plan), ["wall", "door", "window"])])
    true = plan.shapes[np.isin(plan.allowed, [bits([name]) for name in ("wall", "door", "window")])]
    missed = true[
        shapely.area(shapely.difference(true, found.buffer(0.04 * plan.pixels_per_metre))) > 0.15 * shapely.area(true)
    ]
    write_layers(folder / "cuts.shp", {"cuts": Layer(missed)})
    floorgraph(
        "digitize", picture, "--edition", edition, "--no-read-text", "--cuts", folder / "cuts.shp", "--output", result
    )
    regions = read_layer(result, "regions")
    right = best_classes(allowed_shares(regions.geometry, plan))[
        np.arange(len(regions)), [CLASSES.index(name) for name in regions["class"]]
    ]
    write_layers(
        result, {"regions": regions.having({"class": np.where(right, regions["class"], true_classes(regions, plan))})}
    )


def _wrong_area(results: Path, plan: LabelledPlan) -> list[float]:
    """As classed, as it would be with true classes, and the whole. A doorway's label may take in its swing."""
    regions, inside = read_layer(results / f"{plan.path.stem}.gpkg", "regions"), plan.allowed & bits(["outside"]) == 0
    found = overlaps(regions.geometry, shapely.make_valid(plan.shapes[inside]))
    wrong = [
        plan.allowed[inside][found.second] & [bits([name]) for name in classes[found.first]] == 0
        for classes in (regions["class"], true_classes(regions, plan))
    ]
    return [*(wrong @ found.area), found.area.sum()]


def _case(bench: Bench, plans: Path, name: str, edition: str) -> None:
    folder = bench.work / f"corrected-{name}"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "plans").mkdir(parents=True)
    taught = labelled_plans(plans, name)
    for index in np.random.default_rng(0).choice(len(taught), 3, replace=False):
        _corrected(taught[index], folder, edition)
    ways = {
        "before": None,
        "graph network only": (),
        "with the plans": ("--plans", folder / "plans", "--minutes", MINUTES),
    }
    rows = {}
    for index, (way, options) in enumerate(ways.items()):
        model, row = edition, {}
        if options is not None:
            model = folder / f"{index}.safetensors"
            row["seconds to train"] = round(
                floorgraph("train", folder, "--edition", edition, *options, "--output", model).wall
            )
        results, others = (
            bench.digitized(test, f"retrained-{name}-{index}", "--no-read-text", "--model", model)
            for test in (plans / name / "test", bench.folder("cubicasa"))
        )
        wrong, least, inside = np.sum(
            on_all_cores(functools.partial(_wrong_area, results), labelled_plans(plans, name, "test")), axis=0
        )
        elsewhere = bench.scored(bench.folder("cubicasa"), others)
        row |= {
            "wrong area": float(wrong / inside),
            "wrong with true classes": float(least / inside),
            "1 - room_f1": 1 - bench.scored(plans / name / "test", results)["room_f1"],
        }
        rows[way] = row | {f"cubicasa {figure}": elsewhere[figure] for figure in ("room_f1", "opening_f1")}
    table(f"Three corrected {name} plans, from the {edition} edition", rows)


def measure(bench: Bench) -> None:
    _case(bench, bench.shared / "plans", "cvc-black", "open")
    plans = (
        (
            f"{'train' if seed < 3 else 'test'}/{seed}",
            generate(7000 + seed, trade="home", pixels_per_metre=80, style=ODD, wear=False),
        )
        for seed in range(23)
    )
    write_set(bench.work / "odd-style", plans)
    _case(bench, bench.work, "odd-style", "default")
