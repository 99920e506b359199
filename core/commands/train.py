from dataclasses import dataclass, replace
from pathlib import Path

from ..base import schema
from ..base.choices import EDITIONS, NETWORKS
from ..base.errors import FloorgraphError
from ..base.interface import Command, Kind, Parameter
from ..base.locations import Location
from ..base.progress import Progress, within
from . import common
from .options import ModelOptions

LABELLED = Parameter(
    "INPUT",
    Kind.POLYGON_LAYERS,
    "Labelled regions",
    "Regions with no class are left out.",
    optional=True,
    layer=schema.REGIONS,
)
FOLDER = Parameter(
    "FOLDER", Kind.FOLDER, "Folder of results", "Every GeoPackage in it with regions is used too.", optional=True
)
REPORT_TYPES = {".html": "HTML"}
FIGURES = {"MICRO_F1": "Micro F1", "MACRO_F1": "Macro F1"}
FEATURES = {"usual": "The network's usual ones", "rich": "Rich", "paper": "The paper's four"}


@dataclass(frozen=True, kw_only=True)
class Options(ModelOptions):
    input: list[Location]
    folder: Path | None
    plans: list[Path]
    minutes: float
    network: str
    features: str
    epochs: int | None
    folds: int
    augment: bool
    seed: int
    output: Path
    report: Path | None


def run(options: Options, progress: Progress) -> dict[str, float]:
    from ..classify.model import load_model, save_model
    from ..learning.labelled import labelled_graphs
    from ..learning.report import write_report
    from ..learning.train import Options as Settings
    from ..learning.train import train
    from .jobs.regions import labelled_layers

    start = load_model(options.chosen_model) if options.chosen_model != "none" else None
    features = None if options.features == "usual" else options.features
    if start and (
        options.network not in ("default", start.classifier.network)
        or features not in (None, start.classifier.features)
    ):
        raise FloorgraphError(
            "A model keeps its network and features. Leave NETWORK and FEATURES alone, or give no MODEL."
        )
    layers, edges = labelled_layers([*options.input, options.folder])
    plans, done = labelled_graphs(layers, edges), 0.05
    progress(done, f"Training on {len(plans)} labelled plan(s).")
    if options.plans:
        from ..learning.cuts import plans_for, with_better_cuts

        if start is None:
            raise FloorgraphError("Learning cuts from PLANS needs a model to start from. Choose an EDITION or a MODEL.")
        pairs, done = plans_for(layers, options.plans, edges), 0.9
        start, recut = with_better_cuts(start, pairs, 60 * options.minutes, options.seed, within(progress, 0.05, done))
        plans = [replace(plan, copies=(new,)) for plan, new in zip(plans, labelled_graphs(recut), strict=True)]
    settings = Settings(options.network, features, options.epochs, options.folds, options.augment, options.seed)
    outcome = train(plans, settings, start, within(progress, done, 1))
    report = options.report or options.output.with_suffix(".html")
    write_report(
        report, options.output.name, outcome.scores, outcome.basis, outcome.curve, outcome.earlier, outcome.later
    )
    save_model(outcome.model, options.output)
    progress(1, f"The figures are from {outcome.basis}. The report is {report}.")
    return {"MICRO_F1": outcome.scores.by_count.micro_f1, "MACRO_F1": outcome.scores.by_count.macro_f1}


COMMAND = Command(
    "train",
    "Train model",
    common.LEARNING,
    "Trains a graph network on regions that have a `class`, which may be any name. Corrections count for more than "
    "predictions that were left alone. One corrected plan is enough to start from an existing model. "
    "It learns from corrections to `separate` in the `edges` of the same files too. "
    "From five plans up, a tenth are held out to validate, and training stops when they stop improving.",
    (
        LABELLED,
        FOLDER,
        Parameter(
            "EDITION",
            Kind.CHOICE,
            "Built-in model to start from",
            default="none",
            choices={"none": "None: start fresh", **EDITIONS},
        ),
        Parameter(
            "MODEL",
            Kind.MODEL,
            "Your own model to start from",
            "Used instead.",
            optional=True,
            choices=common.MODEL_TYPES,
        ),
        Parameter(
            "PLANS",
            Kind.FILES,
            "Pictures of the plans",
            "Files or a folder. With them the model also learns where to cut, which mends missed doors and walls. "
            "Each plan must then be corrected all over.",
            optional=True,
        ),
        Parameter("MINUTES", Kind.NUMBER, "Minutes for learning to cut", "Only with PLANS.", 4, minimum=0.01),
        Parameter(
            "NETWORK", Kind.CHOICE, "Network", "Song and Yu's ten need DGL.", "default", advanced=True, choices=NETWORKS
        ),
        Parameter(
            "FEATURES",
            Kind.CHOICE,
            "Features",
            "Usually the rich ones for the default network, and the paper's for its own.",
            "usual",
            advanced=True,
            choices=FEATURES,
        ),
        Parameter(
            "EPOCHS",
            Kind.INTEGER,
            "Epochs",
            "Chosen from the network and the data if not set.",
            optional=True,
            advanced=True,
            minimum=1,
        ),
        Parameter(
            "FOLDS", Kind.INTEGER, "Cross-validation folds", "1 is no cross-validation.", 1, advanced=True, minimum=1
        ),
        Parameter(
            "AUGMENT",
            Kind.SWITCH,
            "Add the paper's affine copy of each plan",
            "The rich features do not need it.",
            False,
            advanced=True,
        ),
        Parameter("SEED", Kind.INTEGER, "Random seed", default=0, advanced=True, minimum=0),
        Parameter("OUTPUT", Kind.NEW_FILE, "Model", choices=common.MODEL_TYPES),
        Parameter(
            "REPORT",
            Kind.NEW_FILE,
            "Report",
            "Written beside the model if not set.",
            optional=True,
            choices=REPORT_TYPES,
        ),
    ),
    Options,
    run,
    figures=FIGURES,
)
