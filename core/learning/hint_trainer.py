"""Gradient steps for the hint network, on labels that may only narrow a pixel down to several classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..hints.network import HintNetwork, as_input, best_device, has_bfloat16
from .examples import ANYTHING, KNOWN, SET, Crop, bits

# For the classes from wall to object. They cover few pixels, and cross-entropy alone would neglect them.
DICE_WEIGHTS = (0.2, 0.35, 0.2, 0.05, 0.05, 0.05, 0.03, 0.03)
SMALL_CLASSES = len(DICE_WEIGHTS)
MAP_WEIGHTS = {"outline": 2.0, "lettering": 0.3}
SCALE_WEIGHT = 0.5
BARRIERS, OPENINGS = bits(["wall", "railing"]), bits(["door", "window"])


class Batch(NamedTuple):
    """The fields of `Crop`, stacked."""

    pictures: Tensor
    labels: Tensor
    octaves: Tensor
    weights: Tensor

    @classmethod
    def of(cls, crops: Sequence[Crop]) -> "Batch":
        arrays = (
            np.array([crop.picture for crop in crops]),
            np.array([crop.labels for crop in crops]).view(np.int16),  # torch does little with unsigned numbers
            np.array([crop.octaves for crop in crops], np.float32),
            np.array([crop.weight for crop in crops], np.float32),
        )
        return cls(*map(torch.from_numpy, arrays))


class HintTrainer:
    def __init__(self, network: HintNetwork, compiled: bool = False) -> None:
        """Compiling takes a minute, and nearly doubles the speed on a GPU."""
        self.device = best_device()
        self.network = network.to(self.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self.optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, betas=(0.9, 0.99), fused=True)
        self.loss = torch.compile(hint_loss, dynamic=False) if compiled else hint_loss

    def step(self, batch: Batch, rate: float) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=has_bfloat16(self.device)):
            loss = self.loss(self.network, Batch(*(part.to(self.device) for part in batch)))
        self.optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.step()
        return loss.detach()


def hint_loss(network: HintNetwork, batch: Batch) -> Tensor:
    logits, octaves = network(as_input(batch.pictures))
    labels, classes, weights = batch.labels.int(), len(network.architecture.classes), batch.weights[:, None, None]
    allowed = torch.where(weights > 0, labels & ANYTHING, ANYTHING)
    loss = class_loss(logits[:, :classes], allowed, weights * _emphasis(allowed))
    for index, name in enumerate(network.architecture.maps, classes):
        known = (labels & KNOWN[name] != 0) * weights
        loss = loss + MAP_WEIGHTS[name] * map_loss(logits[:, index].float(), (labels & SET[name] != 0).float(), known)
    misses = functional.smooth_l1_loss(octaves, batch.octaves.nan_to_num(), beta=0.2, reduction="none")
    # Most crops are near the working scale. Counted alike, they would teach it to answer "this one" when in doubt.
    rarity = torch.where(batch.octaves.abs() > 0.65, 1.0, 0.15) * batch.octaves.isfinite()
    return loss + SCALE_WEIGHT * (misses * rarity).mean()


def class_loss(logits: Tensor, allowed: Tensor, weights: Tensor) -> Tensor:
    """-log of the probability given to the allowed classes, plus a Dice term for the small ones."""
    probabilities = logits.float().softmax(1)
    masks = (1 << torch.arange(logits.shape[1], device=logits.device, dtype=allowed.dtype))[:, None, None]
    possible = (allowed[:, None] & masks != 0).float()
    loss = -(((probabilities * possible).sum(1) + 1e-7).log() * weights).mean()

    true = (allowed[:, None] == masks[:SMALL_CLASSES]).float()
    found = probabilities[:, :SMALL_CLASSES] * (true + 1 - possible[:, :SMALL_CLASSES])
    hits, sizes = (found * true).sum((0, 2, 3)), (found + true).sum((0, 2, 3))
    misses = 1 - (2 * hits + 50) / (sizes + 50)
    return loss + sum(weight * misses[index] for index, weight in enumerate(DICE_WEIGHTS))


def map_loss(logits: Tensor, true: Tensor, weights: Tensor) -> Tensor:
    """Plain cross-entropy, so that a border which is half seen gets half the probability."""
    return (functional.binary_cross_entropy_with_logits(logits, true, reduction="none") * weights).mean()


def _emphasis(allowed: Tensor) -> Tensor:
    """Count the surroundings of walls and openings more. Weighting the classes themselves would fatten them."""

    def around(mask: int) -> Tensor:
        return functional.max_pool2d((allowed & (ANYTHING ^ mask) == 0).float(), 5, 1, 2)

    return 0.6 + 1.2 * around(BARRIERS) + 2.5 * around(OPENINGS)
