"""`floorgraph digitize` on campus sheets, campus maps and mall directories, in both editions."""

from pathlib import Path

from rasterio.transform import Affine

from floorgraph.core.base.choices import EDITIONS

from .bench import BUILDINGS, Bench, table
from .robustness import changed_set

FIGURES = ("room_f1", "room_right", "room_overlap", "room_tidy", "door_f1")
COARSE_SCALE = 12  # px/m, which is what pictures of whole hospitals and offices often have
COARSE = f"kth at {COARSE_SCALE} px/m"


def folders(bench: Bench) -> dict[str, Path]:
    coarse = bench.work / f"kth-{COARSE_SCALE}-{bench.split}" / bench.split
    if not coarse.with_name("labels.gpkg").exists():
        changes = {plan.path.stem: Affine.scale(COARSE_SCALE / plan.pixels_per_metre) for plan in bench.labelled("kth")}
        changed_set(bench.folder("kth"), coarse, changes)
    return {**{name: bench.folder(name) for name in BUILDINGS}, COARSE: coarse}


def measure(bench: Bench) -> None:
    for edition in EDITIONS:
        figures = {
            name: bench.scored(plans, bench.digitized(plans, edition, "--edition", edition))
            for name, plans in folders(bench).items()
        }
        table(f"Other buildings, {edition} edition", figures, FIGURES)
