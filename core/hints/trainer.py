"""Gradient steps for the hint network, on labels that may only narrow a pixel down to several classes."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..base.classes import CLASSES
from .examples import ANYTHING, Crop, bits
from .network import HintNetwork, as_input, best_device, has_bfloat16

BATCH = 8
# For the classes from wall to object. They cover few pixels, and cross-entropy alone would neglect them.
DICE_WEIGHTS = (0.2, 0.35, 0.2, 0.05, 0.05, 0.05, 0.03, 0.03)
SMALL_CLASSES = len(DICE_WEIGHTS)


class HintTrainer:
    def __init__(self, network: HintNetwork) -> None:
        self.device = best_device()
        self.network = network.to(self.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self.optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.03, betas=(0.9, 0.99), fused=True)
        self.halved = has_bfloat16(self.device)

    def step(self, crops: list[Crop], rate: float) -> float:
        def stacked(arrays: list, dtype: type) -> Tensor:
            return torch.from_numpy(np.array(arrays, dtype)).to(self.device)

        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.halved):
            levels = self.network.encode(as_input(stacked([crop.picture for crop in crops], np.uint8)))
            logits, octaves = self.network.decode(levels), self.network.octaves(levels)
        allowed = stacked([crop.allowed for crop in crops], np.int64)
        loss = class_loss(logits, allowed, stacked([_weights(crop) for crop in crops], np.float32))
        true_octaves = stacked([crop.octaves for crop in crops], np.float32)
        known = true_octaves.isfinite()
        misses = functional.smooth_l1_loss(octaves[known], true_octaves[known], beta=0.2, reduction="none")
        # Most crops are near the working scale. Counted alike, they would teach it to answer "this one" when in doubt.
        rarity = torch.where(true_octaves[known].abs() > 0.55, 1.0, 0.15)
        loss = loss + misses @ rarity / len(crops)

        self.optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.step()
        return loss.item()


def class_loss(logits: Tensor, allowed: Tensor, weights: Tensor) -> Tensor:
    """-log of the probability given to the allowed classes, plus a Dice term for the small ones."""
    table = (torch.arange(ANYTHING + 1, device=logits.device)[:, None] >> torch.arange(len(CLASSES)).to(allowed)) & 1
    probabilities = logits.contiguous().float().softmax(1)
    possible = functional.embedding(allowed, table.float()).permute(0, 3, 1, 2).contiguous()
    loss = -(((probabilities * possible).sum(1) + 1e-7).log() * weights).mean()

    true = possible[:, :SMALL_CLASSES] * (possible.sum(1, keepdim=True) == 1)
    found = probabilities[:, :SMALL_CLASSES] * (true + 1 - possible[:, :SMALL_CLASSES])
    hits, sizes = (found * true).sum((0, 2, 3)), (found + true).sum((0, 2, 3))
    return loss + (1 - (2 * hits + 50) / (sizes + 50)) @ torch.tensor(DICE_WEIGHTS).to(loss)


def _weights(crop: Crop) -> np.ndarray:
    """Count the surroundings of walls and openings more. Weighting the classes themselves would fatten them."""

    def around(*classes: str) -> np.ndarray:
        return cv2.dilate((crop.allowed & (ANYTHING ^ bits(classes)) == 0).view(np.uint8), np.ones((5, 5), np.uint8))

    return crop.weight * (0.6 + 1.2 * around("wall", "railing") + 2.5 * around("door", "window"))
