"""Train an edition's graph network, on hints as poor as unseen plans will give it."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import shapely
import torch
from rasterio.transform import Affine

from floorgraph.core.base.classes import CLASSES
from floorgraph.core.classify.classifier import Classifier
from floorgraph.core.classify.encoding import RICH, encode, features, joined
from floorgraph.core.classify.model import Model
from floorgraph.core.geometry.ground import moved
from floorgraph.core.graph.graph import build_graph
from floorgraph.core.learning.examples import ANYTHING, bits
from floorgraph.core.hints.network import HintNetwork
from floorgraph.core.hints.prediction import Reader
from floorgraph.core.learning.fitting import Lesson, Schedule, fit
from floorgraph.core.learning.train import remembered
from floorgraph.core.regions.vectorize import Settings, vectorize
from floorgraph.core.sources.reading import PIXELS, Plan, read_plan
from floorgraph.core.sources.tone import dark_on_light
from floorgraph.core.synthetic.plans import generate

from .regions import allowed_shares, best_classes, nearly_as_hinted
from .sets import GENERATED, RECIPE, LabelledPlan, labelled_plans
from .warping import warped

MOST_REGIONS = 1500  # a plan that noise has shattered would outweigh a dozen others
FIRST_SEED = 50_000_000  # far from the seeds that the hint network has seen
LARGEST_SCALE = 110.0  # px/m; more only costs time here
BATCH, RATE, BLINDNESS, DEFERENCE = 10, 4e-3, 0.04, 0.12
EMPHASIS = np.array([{"wall": 1.5, "door": 2.5, "window": 2.5}.get(name, 1.0) for name in CLASSES])


def hint_network(work: Path, name: str) -> HintNetwork:
    """`name` is an edition, or an edition's half-trained network as in "default.early"."""
    network = HintNetwork()
    network.load_state_dict(
        torch.load(work / f"{name if '.' in name else name + '.hints'}.checkpoint", "cpu")["average"]
    )
    return network


def _plans(plans: Path, name: str, count: int, rng: np.random.Generator) -> Iterator[tuple[Plan, LabelledPlan]]:
    if name == GENERATED:
        for seed in rng.integers(FIRST_SEED, 2 * FIRST_SEED, count).tolist():
            made = generate(seed)
            shapes, classes = made.truth()
            allowed = np.array([bits([name]) for name in classes])
            yield (
                Plan("", dark_on_light(made.picture)),
                LabelledPlan(Path(), shapes, allowed, made.pixels_per_metre, True, False),
            )
        return
    taught = [plan for plan in labelled_plans(plans, name) if not plan.held_out]
    for index in islice(cycle(rng.permutation(len(taught))), count):
        yield read_plan(taught[index].path), taught[index]


def _disturbed(plan: Plan, labels: LabelledPlan, rng: np.random.Generator) -> tuple[Plan, LabelledPlan]:
    """Turned and coarsened, so that a network which has seen the plan does not simply remember it."""
    factor = min(1.0, LARGEST_SCALE / labels.pixels_per_metre) * rng.choice([1, 1, rng.uniform(0.45, 1)])
    turn = Affine.rotation(90 * rng.integers(4) + rng.choice([0, 0, 0, rng.uniform(-45, 45)]))
    picture, applied = warped(plan.picture, turn @ Affine.scale(factor * rng.choice([-1, 1]), factor))
    shapes = moved(labels.shapes, PIXELS @ applied @ PIXELS)
    return Plan("", picture), replace(labels, shapes=shapes, pixels_per_metre=labels.pixels_per_metre * factor)


def lesson_from(plan: Plan, labels: LabelledPlan, reader: Reader | None, buffered: bool = False) -> Lesson | None:
    regions = vectorize(plan, reader and reader.hints(plan.picture), Settings(buffered=buffered))
    if not 1 < len(regions) <= MOST_REGIONS:
        return None
    shares = allowed_shares(regions.geometry, labels)
    allowed = best_classes(shares)
    if reader and labels.path.name:  # drawn by hand, unlike a generated plan's
        allowed |= nearly_as_hinted(regions, labels)
    known = allowed @ (1 << np.arange(len(CLASSES))) != ANYTHING
    # Mistakes cost by area, and more where they open or close a room. A mixed region teaches little.
    weights = np.clip(shapely.area(regions.geometry) ** 0.5 / labels.pixels_per_metre, 0.25, 2.5)
    weights *= known * shares.max(1) ** 2 * np.where(allowed.sum(1) <= 2, (allowed * EMPHASIS).max(1), 1)
    return Lesson(encode(build_graph(regions), RICH), torch.from_numpy(allowed), torch.from_numpy(weights).float())


def stored_lessons(plans: Path, work: Path, source: str, name: str, count: int, seed: int) -> list[Lesson]:
    """`source` is "ink", "paper", or the hint network that cuts the regions."""
    cache = work / f"{source}.{name}.{count}.lessons"
    if not cache.exists():
        rng = np.random.default_rng([seed, *f"{source} {name}".encode()])
        reader = None if source in ("ink", "paper") else Reader.of(hint_network(work, source))
        pairs = (_disturbed(*pair, rng) if reader else pair for pair in _plans(plans, name, count, rng))
        lessons = [lesson_from(*pair, reader, source == "paper") for pair in pairs]
        cache.write_bytes(pickle.dumps([lesson for lesson in lessons if lesson]))
    return pickle.loads(cache.read_bytes())


def train_graph(edition: str, plans: Path, work: Path, seed: int, log: Callable[[str], None] = print) -> Model:
    recipe = RECIPE["editions"][edition]
    lessons, generated = [], []
    for source, counts in recipe["graphs"].items():
        for name, count in counts.items():
            found = stored_lessons(plans, work, source, name, count, seed)
            lessons += found
            generated += found if name == GENERATED and source not in ("ink", "paper") else []
            log(f"{edition} graphs: {len(found)} of {name} by {source}, {sum(len(one.graph) for one in found)} regions")
    torch.manual_seed(seed)
    sample = build_graph(vectorize(Plan("", generate(0).picture)))
    names = [[*part] for part in features(sample, RICH)]
    classifier = Classifier("default", RICH, CLASSES, names)
    classifier.fit_scaling(joined([lesson.graph for lesson in lessons]))
    schedule = Schedule(recipe["graph_epochs"], RATE, BATCH, patience=0, blindness=BLINDNESS, deference=DEFERENCE)
    curve = fit(classifier, lessons, [], schedule, np.random.default_rng(seed))
    log(f"{edition} graphs: loss {curve.training_loss[-1]:.3f}")
    odds = [recipe.get("favoured", {}).get(name, 1.0) for name in CLASSES]
    classifier.body.get_parameter("head.bias").data += torch.tensor(odds).log()
    # Only generated plans are remembered, so that the file holds nothing of anyone's drawings.
    memory = remembered([lesson.graph for lesson in generated], [])
    return Model(classifier, edition, hint_network(work, edition), memory)
