"""Teach the hint network a user's drawing style, within a set time."""

import copy
import time
from collections.abc import Sequence

import numpy as np
import torch

from ..base.progress import Progress, silent
from ..hints.network import HintNetwork
from ..synthetic.plans import generate
from .examples import Example, random_crop
from .generated import generated_example
from .hint_trainer import Batch, HintTrainer

RATE = 4e-4
BATCH, CROP = 8, 224  # small, so that a laptop takes hundreds of steps
REHEARSED = 2  # generated crops in each batch, which keep the other styles in mind
STEPS_PER_GENERATED_PLAN = 3
FIRST_SEED = 200_000_000


def tuned(
    network: HintNetwork, examples: Sequence[Example], seconds: float, seed: int, progress: Progress = silent
) -> HintNetwork:
    """The rate follows the clock, so the result depends on the machine's speed as well as on the seed."""
    trainer, rng, began = HintTrainer(copy.deepcopy(network)), np.random.default_rng(seed), time.monotonic()
    for module in trainer.network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.eval()  # statistics of one style would shift how every other is seen
    generated: list[Example] = []
    step = 0
    while (done := (time.monotonic() - began) / seconds) < 1:
        if step % STEPS_PER_GENERATED_PLAN == 0:
            generated = [*generated[-23:], generated_example(generate(FIRST_SEED + 100_000 * seed + step))]
        pools = [generated] * REHEARSED + [examples] * (BATCH - REHEARSED)
        crops = [random_crop(pool[int(rng.integers(len(pool)))], rng, CROP) for pool in pools]
        step += 1
        trainer.step(Batch.of(crops), RATE * min(step / 15, 1, 1.5 * (1 - done)))
        progress(done, "")
    return trainer.network.cpu().eval().to(memory_format=torch.contiguous_format)
