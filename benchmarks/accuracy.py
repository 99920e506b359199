"""`floorgraph digitize` on the test folders, in both editions."""

from floorgraph.core.base.choices import EDITIONS

from .bench import SETS, Bench, table, with_cvc_mean

FIGURES = ("wall_iou", "wall_ink_jaccard", "room_f1", "opening_f1", "door_f1", "window_f1")
DETAILS = ("door_iou", "window_iou", "room_overlap", "room_area_within_5pc", "room_tidy", "opening_width_within_15pc")


def measure(bench: Bench) -> None:
    for edition in EDITIONS:
        figures = {name: bench.scored(bench.folder(name), bench.results(name, edition)) for name in SETS}
        table(f"Digitizing, {edition} edition", with_cvc_mean(figures), FIGURES)
        table(f"Outlines, {edition} edition", {name: figures[name] for name in ("cubicasa", "song-yu")}, DETAILS)
