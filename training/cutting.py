"""Training plans cut into regions, by hints as poor as unseen plans will give, with their labels beside them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import shapely
from rasterio.transform import Affine

from floorgraph.core.geometry.arrays import Geometries, Image
from floorgraph.core.geometry.ground import moved
from floorgraph.core.geometry.layers import Layer
from floorgraph.core.hints.prediction import Reader
from floorgraph.core.learning.examples import bits
from floorgraph.core.regions.columns import caption_counts
from floorgraph.core.regions.vectorize import Settings, vectorize
from floorgraph.core.sources.reading import PIXELS, Plan, read_plan
from floorgraph.core.sources.tone import dark_on_light

from .crops import LAST_SEED, drawn
from .examples import source_of
from .hints import hint_network
from .recipe import GENERATED, RECIPE, REDRAWN
from .sets import LabelledPlan, labelled_plans
from .texts import misread_captions, texts_of
from .warping import warped

WITHOUT_HINTS = ("ink", "paper")
LARGEST_SCALE = 100.0  # px/m; more only costs time here
WINDOW_PIXELS = 1500  # at the working scale, of a floor that is too large to take whole
COARSE_SHARE, COARSE_SCALES = 0.4, (8, 16)  # of large floors, which are shrunk to so many px/m
READ_SHARE = 0.7  # of plans; the others are cut as with READ_TEXT off
SCALE_ERROR = 0.15  # octaves, as the network's own estimate has


@dataclass(frozen=True)
class Sample:
    picture: Image
    labels: LabelledPlan
    texts: Layer | None


@dataclass(frozen=True)
class CutPlan:
    regions: Layer
    labels: LabelledPlan


def cut_plans(plans: Path, work: Path, source: str, name: str, count: int, seed: int) -> list[CutPlan]:
    """`source` is one of `WITHOUT_HINTS`, or a hint network as in "default.early"."""
    rng = np.random.default_rng([seed, *f"{source} {name}".encode()])
    reader = None if source in WITHOUT_HINTS else Reader.of(hint_network(work, *source.split(".")))
    found = []
    for sample in islice(_samples(plans, work, name, rng), count):
        sample = _disturbed(sample, rng) if reader and sample.labels.path.name else sample
        hints = reader and reader.hints(
            sample.picture, sample.labels.pixels_per_metre * 2 ** rng.normal(0, SCALE_ERROR)
        )
        texts = sample.texts if rng.random() < READ_SHARE else None
        regions = vectorize(Plan("", sample.picture), hints, Settings(buffered=source == "paper"))
        found.append(CutPlan(regions.having(caption_counts(regions.geometry, texts)), sample.labels))
    return found


def _samples(plans: Path, work: Path, name: str, rng: np.random.Generator) -> Iterator[Sample]:
    if name == GENERATED or name.startswith(REDRAWN):
        surveys = source_of(plans, work, name)
        while True:
            made = drawn(name, surveys, rng, LAST_SEED)
            shapes, classes = made.truth()
            allowed, rooms = np.array([bits([one]) for one in classes]), np.array([room.shape for room in made.rooms])
            labels = LabelledPlan(Path(), shapes, allowed, made.pixels_per_metre, True, False, rooms)
            yield Sample(dark_on_light(made.picture), labels, misread_captions(made, rng))
    taught = [plan for plan in labelled_plans(plans, name) if not plan.held_out]
    for plan in cycle(taught[index] for index in rng.permutation(len(taught))):
        texts = texts_of(plan, work) if RECIPE["sets"][name].get("read") else None
        yield Sample(read_plan(plan.path).picture, plan, texts)


def _disturbed(sample: Sample, rng: np.random.Generator) -> Sample:
    """Turned and coarsened, so that a network which has seen the plan does not simply remember it."""
    scale = sample.labels.pixels_per_metre
    factor = min(1.0, LARGEST_SCALE / scale) * rng.choice([1, 1, rng.uniform(0.45, 1)]) if scale > 30 else 1.0
    if sample.labels.rooms is not None and len(sample.labels.rooms) > 25 and scale > COARSE_SCALES[1]:
        sample = _window(sample, rng, WINDOW_PIXELS / 36 * scale)
        if rng.random() < COARSE_SHARE:
            factor, sample = rng.uniform(*COARSE_SCALES) / scale, replace(sample, texts=None)
    turn = Affine.rotation(90 * rng.integers(4) + rng.choice([0, 0, 0, rng.uniform(-45, 45)]))
    picture, applied = warped(sample.picture, turn @ Affine.scale(factor * rng.choice([-1, 1]), factor))
    return _transformed(sample, picture, PIXELS @ applied @ PIXELS)


def _window(sample: Sample, rng: np.random.Generator, side: float) -> Sample:
    x, y = rng.choice(sample.labels.rooms).centroid.coords[0]
    column, row = max(int(x - side / 2), 0), max(int(-y - side / 2), 0)
    picture = np.ascontiguousarray(sample.picture[row : row + int(side), column : column + int(side)])
    return _transformed(sample, picture, Affine.translation(-column, row))


def _transformed(sample: Sample, picture: Image, change: Affine) -> Sample:
    def placed(shapes: Geometries | None) -> Geometries | None:
        return None if shapes is None else shapely.make_valid(moved(shapes, change), method="structure")

    labels, texts = sample.labels, sample.texts
    scale = labels.pixels_per_metre * abs(change.determinant) ** 0.5
    labels = replace(labels, shapes=placed(labels.shapes), rooms=placed(labels.rooms), pixels_per_metre=scale)
    return Sample(picture, labels, replace(texts, geometry=placed(texts.geometry)) if texts else None)
