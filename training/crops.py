"""An endless supply of crops, made on every core and kept on the training device."""

from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np
import shapely
import torch
from torch.utils.data import IterableDataset, get_worker_info

from floorgraph.core.learning.examples import Example, random_crop
from floorgraph.core.learning.generated import generated_example
from floorgraph.core.learning.hint_trainer import Batch
from floorgraph.core.synthetic.plans import TRADES, GeneratedPlan, generate
from floorgraph.core.synthetic.surveyed import Survey

from .recipe import GENERATED, RECIPE, REDRAWN

CHUNK = 8  # crops that a worker hands over at a time
POOL = 5  # generated plans that a worker crops at a time; one is replaced for each chunk
LAST_SEED = 50_000_000  # later seeds are left for the graph network and for tests


def drawn(name: str, surveys: Sequence[Survey], rng: np.random.Generator, first_seed: int = 0) -> GeneratedPlan:
    """An invented plan, or a real layout in an invented style."""
    while True:
        seed, survey, trade = first_seed + int(rng.integers(LAST_SEED)), None, None
        if name != GENERATED:
            survey = surveys[rng.integers(len(surveys))]
            homes = RECIPE["sets"][name.removeprefix(REDRAWN)].get("homes")
            trade = "home" if homes else str(rng.choice([trade for trade in TRADES if trade != "home"]))
        try:
            return generate(seed, trade=trade, survey=survey)
        except (shapely.errors.GEOSException, ValueError, IndexError):  # a real outline that cannot be built
            continue


class CropStream(IterableDataset):
    def __init__(
        self, sources: Mapping[str, Sequence], shares: Mapping[str, float], size: int, seed: Sequence[int]
    ) -> None:
        self.sources, self.shares, self.size, self.seed = sources, shares, size, seed

    def __iter__(self) -> Iterator[tuple[str, Batch]]:
        cv2.setNumThreads(1)
        worker = get_worker_info()
        rng = np.random.default_rng([*self.seed, worker.id if worker else 0])
        odds = np.array([*self.shares.values()]) / sum(self.shares.values())
        recent: dict[str, list[Example]] = {name: [] for name in self.shares}
        while True:
            name = str(rng.choice([*self.shares], p=odds))
            pool: Sequence[Example] = self.sources[name]
            if name == GENERATED or name.startswith(REDRAWN):
                pool = recent[name] = [generated_example(drawn(name, self.sources[name], rng)), *recent[name]][:POOL]
            # A large floor has more to teach than a flat, but not in proportion.
            sizes = np.array(
                [example.labels.size**0.5 / example.pixels_per_metre * example.working_scale for example in pool]
            )
            chosen = rng.choice(len(pool), CHUNK, p=sizes / sizes.sum())
            yield name, Batch.of([random_crop(pool[index], rng, self.size) for index in chosen])


class CropStore:
    """The latest crops of every source. A GPU takes them faster than they are made, so each is shown a few times."""

    def __init__(self, capacity: int, size: int, names: Sequence[str], device: torch.device) -> None:
        shapes = ((size, size, 3), (size, size), (), ())
        types = (torch.uint8, torch.int16, torch.float32, torch.float32)
        self.crops = Batch(
            *(
                torch.zeros(capacity, *shape, dtype=kind, device=device)
                for shape, kind in zip(shapes, types, strict=True)
            )
        )
        self.names, self.owners, self.added = list(names), np.full(capacity, -1), 0

    def add(self, name: str, chunk: Batch) -> None:
        rows = slice(start := self.added % len(self.owners), start + CHUNK)
        for stored, new in zip(self.crops, chunk, strict=True):
            stored[rows].copy_(new, non_blocking=True)
        self.owners[rows], self.added = self.names.index(name), self.added + CHUNK

    def sample(self, shares: Mapping[str, float], count: int, rng: np.random.Generator) -> Batch:
        """Only from the sources that `shares` names. The batch is turned and mirrored as a whole."""
        wanted = np.array([*(shares.get(name, 0) for name in self.names), 0])
        odds = wanted[self.owners] / np.maximum(np.bincount(self.owners + 1)[self.owners + 1], 1)
        rows = torch.from_numpy(rng.choice(len(odds), count, p=odds / odds.sum())).to(
            self.crops.labels.device, non_blocking=True
        )
        pictures, labels, octaves, weights = (part[rows] for part in self.crops)
        flips, swap = [axis for axis in (1, 2) if rng.random() < 0.5], rng.integers(1, 3)
        pictures, labels = (part.flip(flips).transpose(1, swap).contiguous() for part in (pictures, labels))
        return Batch(pictures, labels, octaves, weights)
