from dataclasses import dataclass
from pathlib import Path

from ..base.interface import Command, Kind, Parameter
from ..base.locations import Location
from ..base.progress import Progress
from . import common
from .options import ModelOptions
from .train import FIGURES, FOLDER, LABELLED, REPORT_TYPES


@dataclass(frozen=True, kw_only=True)
class Options(ModelOptions):
    input: list[Location]
    folder: Path | None
    baseline: str | None
    output: Path


def run(options: Options, progress: Progress) -> dict[str, float]:
    from ..classify.model import load_model
    from ..learning.labelled import labelled_graphs
    from ..learning.report import write_report
    from ..learning.scores import evaluate
    from .jobs.regions import labelled_layers

    model = load_model(options.chosen_model)
    plans = labelled_graphs(*labelled_layers([*options.input, options.folder]))
    scores = evaluate(plans, model.classifier)
    seen = sum(plan.fingerprint in model.trained_on for plan in plans)
    basis = f"the given plans, {seen} of which it was trained on" if seen else "plans that it was not trained on"
    earlier = later = None
    if options.baseline:
        old = load_model(options.baseline)
        if unseen := [plan for plan in plans if plan.fingerprint not in model.trained_on | old.trained_on]:
            earlier, later = evaluate(unseen, old.classifier), evaluate(unseen, model.classifier)
        else:
            progress(1, "The models are not compared, because one or the other was trained on every plan.")
    write_report(options.output, Path(options.chosen_model).name, scores, basis, None, earlier, later)
    return {"MICRO_F1": scores.by_count.micro_f1, "MACRO_F1": scores.by_count.macro_f1}


COMMAND = Command(
    "evaluate",
    "Evaluate model",
    common.LEARNING,
    "Compares a model's classes with the `class` column, and writes a report with precision, recall and F1 "
    "for each class, by count and by area, and a confusion matrix.",
    (
        LABELLED,
        FOLDER,
        *common.MODEL,
        Parameter(
            "BASELINE",
            Kind.MODEL,
            "Older model to compare with",
            "A file, `default` or `open`.",
            optional=True,
            choices=common.MODEL_TYPES,
        ),
        Parameter("OUTPUT", Kind.NEW_FILE, "Report", choices=REPORT_TYPES),
    ),
    Options,
    run,
    figures=FIGURES,
)
