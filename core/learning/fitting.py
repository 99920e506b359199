"""The one training loop, for every graph network."""

import copy
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor

from ..base.progress import Progress, silent
from ..classify.classifier import Classifier
from ..classify.encoding import Encoded, joined

REHEARSAL_WEIGHT = 1.0
REHEARSED_PER_STEP = 3
MEMORY_REGIONS = 5000


@dataclass(frozen=True)
class Lesson:
    """One plan's graph with what is known of its classes."""

    graph: Encoded
    allowed: Tensor  # (regions, classes): the classes that each region could be
    weights: Tensor  # 0 where nothing is known
    lookalikes: tuple[Encoded, ...] = ()  # the same regions in other proportions

    def varied(self, rng: np.random.Generator) -> "Lesson":
        graphs = (self.graph, *self.lookalikes)
        return replace(self, graph=graphs[rng.integers(len(graphs))]) if self.lookalikes else self


@dataclass(frozen=True)
class Schedule:
    epochs: int
    rate: float
    batch: int  # plans
    patience: int  # epochs without a better validation score, after which training stops
    annealed: bool = True  # else Adam at a constant rate, as in the paper
    blindness: float = 0.0  # how often a region's hints are hidden, so that the network does not just copy them
    deference: float = 0.0  # how much the hints count as a second label, so that careless labels do not overrule them


@dataclass
class Curve:
    training_loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    validation_accuracy: list[float] = field(default_factory=list)
    kept_epoch: int = 0


def batched(lessons: Sequence[Lesson]) -> Lesson:
    graph = joined([lesson.graph for lesson in lessons])
    return Lesson(graph, torch.cat([one.allowed for one in lessons]), torch.cat([one.weights for one in lessons]))


def loss_of(logits: Tensor, lesson: Lesson) -> Tensor:
    """The weighted mean of -log(the probability given to the allowed classes)."""
    misses = logits.logsumexp(1) - logits.masked_fill(~lesson.allowed, -1e4).logsumexp(1)
    return misses @ lesson.weights / lesson.weights.sum().clamp(min=1e-6)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Batches are too small to gain from more, which stall on a busy machine and make sums vary."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@_one_thread()
def fit(
    classifier: Classifier,
    lessons: Sequence[Lesson],
    validation: Sequence[Lesson],
    schedule: Schedule,
    rng: np.random.Generator,
    rehearsal: Sequence[tuple[Encoded, Tensor]] = (),
    progress: Progress = silent,
) -> Curve:
    """Train in place, and end on the best epoch. `rehearsal` pairs graphs with the probabilities to keep for them."""
    steps = math.ceil(len(lessons) / schedule.batch)
    optimizer = torch.optim.AdamW(
        classifier.parameters(), schedule.rate, weight_decay=0.05 * schedule.annealed, fused=True
    )
    held_out = batched(validation) if validation else None
    curve, best, best_state = Curve(), (-1.0, 0.0), None
    for epoch in range(schedule.epochs):
        classifier.train()
        losses = []
        for step, chosen in enumerate(np.array_split(rng.permutation(len(lessons)), steps)):
            done = (epoch * steps + step + 1) / (schedule.epochs * steps)
            if schedule.annealed:
                optimizer.param_groups[0]["lr"] = schedule.rate * min(done / 0.05, 1.02 - done)
            batch = batched([lessons[index].varied(rng) for index in chosen])
            logits = classifier(_blinded(batch.graph, classifier, schedule.blindness))
            loss = loss_of(logits, batch)
            losses.append(loss.item())
            if schedule.deference:
                loss = loss + schedule.deference * _dissent(logits, batch, classifier)
            if rehearsal:
                loss = loss + REHEARSAL_WEIGHT * _forgetting(classifier, rehearsal, rng)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(classifier.parameters(), 1.0 if schedule.annealed else math.inf)
            optimizer.step()
        curve.training_loss.append(float(np.mean(losses)))
        progress((epoch + 1) / schedule.epochs, "")
        if held_out is None:
            curve.kept_epoch = epoch
            continue
        accuracy, missed = _validated(classifier, held_out)
        curve.validation_accuracy.append(accuracy)
        curve.validation_loss.append(missed)
        # A later epoch wins a near tie: it has had the lower rate, and a few plans cannot tell them apart.
        if accuracy > best[0] - 0.006 * schedule.annealed:
            best, best_state, curve.kept_epoch = (
                max(best, (accuracy, missed)),
                copy.deepcopy(classifier.state_dict()),
                epoch,
            )
        elif epoch - curve.kept_epoch >= schedule.patience:
            break
    if best_state:
        classifier.load_state_dict(best_state)
    classifier.eval()
    return curve


def _blinded(graph: Encoded, classifier: Classifier, blindness: float) -> Encoded:
    if not blindness:
        return graph
    nodes = graph.nodes.clone()
    nodes[torch.rand(len(nodes)) < blindness, classifier.hinted_columns] = 0
    return replace(graph, nodes=nodes)


def _dissent(logits: Tensor, lesson: Lesson, classifier: Classifier) -> Tensor:
    """Cross-entropy against the hints, of a network whose classes are theirs."""
    hints = lesson.graph.nodes[:, classifier.hinted_columns][:, : logits.shape[1]]
    weights = lesson.weights.clamp(min=0.1)
    return -(hints * logits.log_softmax(1)).sum(1) @ weights / weights.sum()


def _forgetting(
    classifier: Classifier, rehearsal: Sequence[tuple[Encoded, Tensor]], rng: np.random.Generator
) -> Tensor:
    """Cross-entropy against the earlier model, among its own classes: a new class may take regions from any of them."""
    graphs, earlier = zip(
        *(rehearsal[index] for index in rng.integers(len(rehearsal), size=REHEARSED_PER_STEP)), strict=True
    )
    wanted = torch.cat(earlier)
    return torch.nn.functional.cross_entropy(classifier(joined(graphs))[:, : wanted.shape[1]], wanted)


@torch.no_grad()
def _validated(classifier: Classifier, held_out: Lesson) -> tuple[float, float]:
    logits = classifier.eval()(held_out.graph)
    right = held_out.allowed.gather(1, logits.argmax(1, keepdim=True))[:, 0]
    return (right.float() @ held_out.weights / held_out.weights.sum()).item(), loss_of(logits, held_out).item()


def remembered(new: Sequence[Encoded], old: Sequence[Encoded]) -> list[Encoded]:
    """A bounded sample of graphs, taken in turn from the new ones and from what was remembered before."""
    kept: list[Encoded] = []
    size = 0
    for index in range(max(len(new), len(old))):
        for graph in (*new[index : index + 1], *old[index : index + 1]):
            if size + len(graph) <= MEMORY_REGIONS or not kept:
                kept.append(graph)
                size += len(graph)
    return kept
