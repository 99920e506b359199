"""Train a model on labelled plans, from nothing or from an earlier model."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from ..base.errors import FloorgraphError
from ..base.progress import Progress, silent, within
from ..classify.classifier import Classifier, Ensemble
from ..classify.classify import predict
from ..classify.encoding import PAPER, RICH, features, joined
from ..classify.model import Model
from ..graph.cells import CellGraph
from .borders import with_border_corrections
from .fitting import Curve, Lesson, Schedule, fit, remembered
from .labelled import LabelledGraph
from .scores import Scores, evaluate, scores_of

FEWEST_PLANS_TO_VALIDATE = 5  # with fewer, every plan is needed for learning
VALIDATION_SHARE = 0.1
MEMBERS, ENSEMBLE_FROM = 3, 5000  # fresh networks that vote, and the regions from which that is worth the wait
OWN_PLANS = "own"  # the set that a model file lists the user's plans under
# How long the default network trains, in regions seen and in steps.
FRESH_REGIONS, FURTHER_REGIONS, FURTHER_STEPS = 1_900_000, 600_000, 300
REGIONS_PER_BATCH = 600
STRETCHES = (0.87, 0.94, 1.06, 1.15)  # without these a fresh network learns a few hundred plans by heart
PLENTY_OF_REGIONS = 100_000  # from here on, stretching costs more than it gives


@dataclass(frozen=True)
class Options:
    network: str = "default"
    features: str | None = None  # the rich ones for the default network, else the paper's
    epochs: int | None = None
    folds: int = 1
    augment: bool = False
    seed: int = 0


@dataclass(frozen=True)
class Outcome:
    model: Model
    curve: Curve
    scores: Scores
    basis: str  # which plans the scores are from
    earlier: Scores | None = None  # the starting model, on those of them that neither model trained on
    later: Scores | None = None


def train(
    plans: Sequence[LabelledGraph], options: Options, start: Model | None = None, progress: Progress = silent
) -> Outcome:
    if options.folds > len(plans):
        raise FloorgraphError(
            f"{options.folds} folds need at least as many labelled plans, and there are {len(plans)}."
        )
    rng = np.random.default_rng(options.seed)
    # Plans that the starting model has seen go last, so that others are held out and the comparison is fair.
    seen = start.trained_on if start else frozenset()
    shuffled = sorted(
        (plans[index] for index in rng.permutation(len(plans))), key=lambda plan: plan.fingerprint in seen
    )
    rounds = options.folds + 1 if options.folds > 1 else 1
    judged, predictions = [], []
    for fold in range(rounds - 1):
        rest = [plan for index, plan in enumerate(shuffled) if index % options.folds != fold]
        model = _train_once(rest, options, start, within(progress, fold / rounds, (fold + 1) / rounds))[0]
        judged += shuffled[fold :: options.folds]
        predictions += [predict(plan.graph, model.classifier)[0] for plan in shuffled[fold :: options.folds]]
    model, curve, held_out = _train_once(shuffled, options, start, within(progress, 1 - 1 / rounds, 1))
    basis = f"{options.folds}-fold cross-validation"
    if not judged:
        judged = list(held_out or shuffled)
        predictions = [predict(plan.graph, model.classifier)[0] for plan in judged]
        basis = (
            "plans held out for validation" if held_out else "the training plans themselves, as none could be spared"
        )
    if any(np.isfinite(plan.border_verdicts).any() for plan in plans):
        verdicts = [(CellGraph(plan.graph, plan.classes), plan.border_verdicts) for plan in plans]
        model = replace(model, borders=with_border_corrections(model.borders_from(), verdicts, options.seed))
    own = sorted({*model.plans.get(OWN_PLANS, ()), *(plan.name for plan in plans if plan.name)})
    model = replace(model, plans={**model.plans, OWN_PLANS: own})
    outcome = Outcome(model, curve, scores_of(judged, predictions), basis)
    fair = [index for index, plan in enumerate(judged) if plan.fingerprint not in seen]
    if start is None or not fair or not (held_out or options.folds > 1):
        return outcome
    unseen = [judged[index] for index in fair]
    return replace(
        outcome, earlier=evaluate(unseen, start.classifier), later=scores_of(unseen, [predictions[i] for i in fair])
    )


def _train_once(
    plans: Sequence[LabelledGraph], options: Options, start: Model | None, progress: Progress
) -> tuple[Model, Curve, Sequence[LabelledGraph]]:
    torch.manual_seed(options.seed)
    spared = math.ceil(VALIDATION_SHARE * len(plans)) * (len(plans) >= FEWEST_PLANS_TO_VALIDATE)
    held_out, taught = plans[:spared], plans[spared:]
    if (
        {name for plan in held_out for name in plan.classes}
        - {name for plan in taught for name in plan.classes}
        - {None}
    ):
        held_out, taught = [], plans  # a class that only they show would never be learnt
    classes = sorted({name for plan in plans for name in plan.classes if name})
    if start:
        classifier = start.classifier.knowing(classes)
    else:
        kind = options.features or (RICH if options.network == "default" else PAPER)
        classifier = Classifier(options.network, kind, classes, [[*part] for part in features(plans[0].graph, kind)])
    counts = Counter(name for plan in taught for name in plan.classes[~plan.unreviewed])
    copies = [copy for plan in taught for copy in (*plan.copies, *([plan.augmented()] if options.augment else []))]
    lessons = [_lesson(plan, classifier, counts) for plan in [*taught, *copies]]
    if not start:
        classifier.fit_scaling(joined([lesson.graph for lesson in lessons]))
    if not start and classifier.network == "default" and counts.total() < PLENTY_OF_REGIONS:
        for index, plan in enumerate(taught):
            lookalikes = tuple(classifier.encode(plan.stretched(factor)) for factor in STRETCHES)
            lessons[index] = replace(lessons[index], lookalikes=lookalikes)
    rehearsal = [(graph, start.classifier.probabilities(graph)) for graph in start.memory] if start else []
    schedule = _schedule(classifier.network, lessons, options.epochs, fresh=start is None)
    validation = [_lesson(plan, classifier, counts) for plan in held_out]
    rng = np.random.default_rng(options.seed)
    members = MEMBERS if not start and classifier.network == "default" and counts.total() >= ENSEMBLE_FROM else 1
    curve = fit(classifier, lessons, validation, schedule, rng, rehearsal, within(progress, 0, 1 / members))
    if members > 1:
        bodies = [classifier.body]
        for member in range(1, members):
            other = Classifier(classifier.network, classifier.features, classifier.classes, classifier.names)
            other.fit_scaling(joined([lesson.graph for lesson in lessons]))
            fit(
                other,
                lessons,
                validation,
                schedule,
                rng,
                (),
                within(progress, member / members, (member + 1) / members),
            )
            bodies.append(other.body)
        classifier.body = Ensemble(bodies)
    memory = remembered([lesson.graph for lesson in lessons[: len(taught)]], start.memory if start else [])
    trained_on = frozenset(plan.fingerprint for plan in taught) | (start.trained_on if start else frozenset())
    model = replace(start or Model(classifier), classifier=classifier, memory=memory, trained_on=trained_on)
    return model, curve, held_out


def _lesson(plan: LabelledGraph, classifier: Classifier, counts: Counter) -> Lesson:
    # Learning its own guesses would make a model sure of them, and take them off the list for review.
    weights = plan.weights * ~plan.unreviewed
    if classifier.network == "default":  # rare classes count for somewhat more
        weights = weights * np.array([(counts.total() / max(counts[name], 20)) ** 0.25 for name in plan.classes])
    allowed = plan.classes[:, None] == np.array(classifier.classes, object)
    return Lesson(classifier.encode(plan.graph), torch.from_numpy(allowed), torch.from_numpy(weights).float())


def _schedule(network: str, lessons: Sequence[Lesson], epochs: int | None, fresh: bool) -> Schedule:
    if network != "default":  # section 4.3
        epochs = epochs or (300 if network.endswith("lstm") else 1000)
        return Schedule(epochs, rate=0.01, batch=10, patience=100, annealed=False)
    regions = sum(len(lesson.graph) for lesson in lessons)
    batch = max(1, round(REGIONS_PER_BATCH * len(lessons) / regions))
    steps = math.ceil(len(lessons) / batch)
    if fresh:
        epochs = epochs or int(np.clip(FRESH_REGIONS / regions, 8, 300))
        return Schedule(epochs, rate=4e-3, batch=batch, patience=max(epochs // 2, 10), blindness=0.1)
    epochs = epochs or max(8, min(FURTHER_STEPS // steps, FURTHER_REGIONS // regions))
    return Schedule(epochs, rate=1e-3, batch=batch, patience=max(epochs // 2, 10), blindness=0.05)
