"""Train an edition's hint network, from ImageNet weights. Seeded, and resumed from the work folder."""

import copy
import functools
import pickle
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from floorgraph.core.hints.examples import Example, labelled_example, random_crop
from floorgraph.core.hints.generated import generated_example
from floorgraph.core.hints.network import HintNetwork
from floorgraph.core.hints.trainer import BATCH, HintTrainer

from .sets import GENERATED, RECIPE, LabelledPlan, labelled_plans

BACKBONE = "timm/resnet18.a1_in1k"
PEAK_RATE = 1.5e-3
WARM_UP_STEPS = 150
COOLING_SHARE = 0.45  # the rate is flat until this share of the steps is left, so a run can be lengthened
SAVE_EVERY = 100
EARLY_STEP = 5000  # this half-trained network is kept, to give the graph network poor hints to learn from
POOL, CROPS_PER_PLAN = 96, 5  # generated plans in use at a time, and how often each is cropped


def pretrained() -> HintNetwork:
    network = HintNetwork()
    weights = load_file(hf_hub_download(BACKBONE, "model.safetensors"))
    renamed = {"stem.0": "conv1", "stem.1": "bn1"}
    parts = {"first.0": "conv1", "first.1": "bn1", "second.0": "conv2", "second.1": "bn2"}
    parts |= {"shortcut.0": "downsample.0", "shortcut.1": "downsample.1"}
    for stage in range(3):
        for block in range(2):
            renamed |= {f"stages.{stage}.{block}.{a}": f"layer{stage + 1}.{block}.{b}" for a, b in parts.items()}
    state = network.state_dict()
    for key in state:
        module, _, tensor = key.rpartition(".")
        if module in renamed:
            state[key] = weights[f"{renamed[module]}.{tensor}"]
    network.load_state_dict(state)
    return network


def example(plan: LabelledPlan) -> Example:
    picture = cv2.imread(str(plan.path), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
    shapes = zip(plan.shapes, plan.allowed.tolist(), strict=True)
    return labelled_example(picture, shapes, plan.pixels_per_metre, plan.scale_is_known)


def stored_examples(plans: Path, name: str, work: Path) -> list[Example]:
    cache = work / f"{name}.examples"
    if not cache.exists():
        cache.write_bytes(pickle.dumps([example(plan) for plan in labelled_plans(plans, name) if not plan.held_out]))
    return pickle.loads(cache.read_bytes())


def rate(step: int, steps: int) -> float:
    return PEAK_RATE * min((step + 1) / WARM_UP_STEPS, 1.0, 0.01 + (steps - step) / (COOLING_SHARE * steps))


def train_hints(edition: str, plans: Path, work: Path, seed: int, log: Callable[[str], None] = print) -> HintNetwork:
    shares, steps = (RECIPE["editions"][edition][key] for key in ("shares", "hint_steps"))
    odds = np.array([*shares.values()]) / sum(shares.values())
    torch.manual_seed(seed)
    trainer = HintTrainer(pretrained())
    average, start = copy.deepcopy(trainer.network), 0
    checkpoint = work / f"{edition}.hints.checkpoint"
    parts = {"network": trainer.network, "average": average, "optimizer": trainer.optimizer}
    if checkpoint.exists():
        saved = torch.load(checkpoint, trainer.device)
        start = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    if start >= steps:
        return average

    real = {name: stored_examples(plans, name, work) for name in shares if name != GENERATED}
    new_plans_per_step = BATCH * shares[GENERATED] / sum(shares.values()) / CROPS_PER_PLAN
    generated = functools.lru_cache(2 * POOL)(generated_example)
    losses, began = [], time.perf_counter()
    for step in range(start, steps):
        rng = np.random.default_rng([seed, step])
        crops = []
        for name in rng.choice([*shares], BATCH, p=odds):
            if name == GENERATED:
                chosen = generated(1_000_000 * (seed + 1) + int(step * new_plans_per_step + rng.integers(POOL)))
            else:
                chosen = real[name][rng.integers(len(real[name]))]
            crops.append(random_crop(chosen, rng))
        losses.append(trainer.step(crops, rate(step, steps)))
        for mean, now in zip(average.state_dict().values(), trainer.network.state_dict().values(), strict=True):
            if mean.is_floating_point():
                mean.lerp_(now, max(1 / (step + 1), 0.005))
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
            unfinished = checkpoint.with_suffix(".part")
            torch.save({"step": step + 1, **{name: part.state_dict() for name, part in parts.items()}}, unfinished)
            unfinished.replace(checkpoint)
            if step + 1 == EARLY_STEP:
                shutil.copyfile(checkpoint, work / f"{edition}.early.checkpoint")
            log(f"{edition} hints: step {step + 1}, loss {np.mean(losses):.3f}, {time.perf_counter() - began:.0f} s")
            losses.clear()
    return average
