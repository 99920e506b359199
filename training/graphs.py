"""Train an edition's two graph networks: one for the regions' classes, and one for the borders between rooms."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import shapely
import torch

from floorgraph.core.base.classes import CLASSES
from floorgraph.core.classify.borders import VERDICTS
from floorgraph.core.classify.classifier import Classifier
from floorgraph.core.classify.classify import predict
from floorgraph.core.classify.encoding import BORDERS, RICH, encode, features, joined
from floorgraph.core.classify.model import BorderModel, Model
from floorgraph.core.graph.cells import CellGraph
from floorgraph.core.graph.graph import build_graph
from floorgraph.core.learning.borders import border_lesson
from floorgraph.core.learning.examples import ANYTHING
from floorgraph.core.learning.fitting import Lesson, Schedule, fit, remembered

from .borders import true_separation
from .caches import cached
from .cutting import WITHOUT_HINTS, CutPlan, cut_plans
from .hints import hint_network
from .recipe import GENERATED, RECIPE, REDRAWN
from .regions import allowed_shares, best_classes, nearly_as_hinted
from .sets import labelled_plans

MOST_REGIONS = 1500  # a plan that noise has shattered would outweigh a dozen others
BATCH, RATE, BLINDNESS, DEFERENCE = 10, 4e-3, 0.04, 0.12
BORDER_SCHEDULE = Schedule(epochs=30, rate=3e-3, batch=16, patience=0)
JOINED_ODDS = 2.0  # a factor on the finished network's odds, chosen on validation: a spare border invents a room
EMPHASIS = np.array([{"wall": 1.5, "door": 2.5, "window": 2.5}.get(name, 1.0) for name in CLASSES])

Log = Callable[[str], None]


def class_lesson(plan: CutPlan, hinted: bool) -> Lesson:
    regions, labels = plan.regions, plan.labels
    shares = allowed_shares(regions.geometry, labels)
    allowed = best_classes(shares)
    if hinted and labels.path.name:  # drawn by hand, unlike a generated plan's
        allowed |= nearly_as_hinted(regions, labels)
    known = allowed @ (1 << np.arange(len(CLASSES))) != ANYTHING
    # Mistakes cost by area, and more where they open or close a room. A mixed region teaches little.
    weights = np.clip(shapely.area(regions.geometry) ** 0.5 / labels.pixels_per_metre, 0.25, 2.5)
    weights *= known * shares.max(1) ** 2 * np.where(allowed.sum(1) <= 2, (allowed * EMPHASIS).max(1), 1)
    return Lesson(encode(build_graph(regions), RICH), torch.from_numpy(allowed), torch.from_numpy(weights).float())


def _prepared(plans: Path, work: Path, source: str, name: str, count: int, seed: int) -> list[tuple[CutPlan, Lesson]]:
    stem = f"{source}.{name}.{count}"
    cut = cached(work / f"{stem}.cut", lambda: cut_plans(plans, work, source, name, count, seed))
    cut = [plan for plan in cut if 1 < len(plan.regions) <= MOST_REGIONS]
    lessons = cached(
        work / f"{stem}.lessons", lambda: [class_lesson(plan, source not in WITHOUT_HINTS) for plan in cut]
    )
    return list(zip(cut, lessons, strict=True))


def _prepare(*arguments: object) -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    _prepared(*arguments)  # type: ignore[arg-type]


def train_graphs(edition: str, plans: Path, work: Path, seed: int, log: Log = print) -> Model:
    recipe = RECIPE["editions"][edition]
    jobs = [
        (plans, work, source, name, count, seed)
        for source, counts in recipe["graphs"].items()
        for name, count in counts.items()
    ]
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        list(pool.map(_prepare, *zip(*jobs, strict=True)))
    prepared = [pair for job in jobs for pair in _prepared(*job)]
    log(f"{edition}: {len(prepared)} plans are cut")
    # Only invented plans are remembered, so that the file holds nothing of anyone's drawings.
    invented = [pair for job in jobs if job[3] == GENERATED and job[2] not in WITHOUT_HINTS for pair in _prepared(*job)]
    torch.manual_seed(seed)
    classifier = _class_network(prepared, recipe, seed, log)
    borders = _border_network([plan for plan, _ in prepared], [plan for plan, _ in invented], classifier, seed, log)
    memory = remembered([lesson.graph for _, lesson in invented if len(lesson.graph) < 300], [])
    return Model(
        classifier,
        edition,
        hint_network(work, edition, "final"),
        memory,
        borders=borders,
        plans=_learnt_from(plans, recipe),
    )


def _class_network(prepared: Sequence[tuple[CutPlan, Lesson]], recipe: dict, seed: int, log: Log) -> Classifier:
    lessons = [lesson for _, lesson in prepared]
    names = [[*part] for part in features(build_graph(prepared[0][0].regions), RICH)]
    classifier = Classifier("default", RICH, CLASSES, names)
    classifier.fit_scaling(joined([lesson.graph for lesson in lessons]))
    schedule = Schedule(recipe["graph_epochs"], RATE, BATCH, patience=0, blindness=BLINDNESS, deference=DEFERENCE)
    curve = fit(classifier, lessons, [], schedule, np.random.default_rng(seed))
    log(f"classes: {sum(len(lesson.graph) for lesson in lessons)} regions, loss {curve.training_loss[-1]:.3f}")
    odds = [recipe.get("favoured", {}).get(name, 1.0) for name in CLASSES]
    classifier.body.get_parameter("head.bias").data += torch.tensor(odds).log()
    return classifier


def _border_network(
    plans: Sequence[CutPlan], invented: Sequence[CutPlan], classes: Classifier, seed: int, log: Log
) -> BorderModel:
    def labelled(some: Sequence[CutPlan]) -> list[tuple[CellGraph, Lesson]]:
        found = []
        for plan in some:
            if (graph := build_graph(plan.regions)).cells.any() and plan.labels.rooms is not None:
                cells = CellGraph(graph, predict(graph, classes)[0])
                separate, weights = true_separation(cells, plan.regions.geometry, plan.labels)
                found += [(cells, border_lesson(cells, separate, weights))] if weights.any() else []
        return found

    pairs = labelled(plans)
    lessons = [lesson for _, lesson in pairs]
    classifier = Classifier("default", BORDERS, VERDICTS, [[*part] for part in pairs[0][0].features()[:2]])
    classifier.fit_scaling(joined([lesson.graph for lesson in lessons]))
    curve = fit(classifier, lessons, [], BORDER_SCHEDULE, np.random.default_rng(seed))
    classifier.body.get_parameter("head.bias").data[VERDICTS.index("joined")] += np.log(JOINED_ODDS)
    taught = sum(int((lesson.weights > 0).sum()) for lesson in lessons)
    log(f"borders: {taught} of them, loss {curve.training_loss[-1]:.3f}")
    return BorderModel(classifier, remembered([lesson.graph for _, lesson in labelled(invented[:30])], []))


def _learnt_from(plans: Path, recipe: dict) -> dict[str, list[str]]:
    names = {*recipe["shares"], *(name for counts in recipe["graphs"].values() for name in counts)}
    return {
        name: [plan.path.stem for plan in labelled_plans(plans, name) if not plan.held_out] if name != GENERATED else []
        for name in sorted({name.removeprefix(REDRAWN) for name in names})
    }
