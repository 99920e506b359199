"""Train the editions' hint networks side by side, from ImageNet weights, for a set time."""

import copy
import os
import queue
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from torch.utils.data import DataLoader

from floorgraph.core.hints.network import Architecture, HintNetwork, best_device
from floorgraph.core.learning.hint_trainer import HintTrainer

from .crops import CHUNK, CropStore, CropStream
from .recipe import RECIPE

BACKBONE = "timm/resnet18.a1_in1k"
CROP, CPU_CROP = 384, 224  # pixels; the first is most of what the network can see at once
WARM_UP_STEPS = 150
COOLING_SHARE = 0.6  # of a round's time, over which the rate falls to nothing
AVERAGED_STEPS = 300
AVERAGE_EVERY = 10
SAVE_EVERY_S = 45


def pretrained() -> HintNetwork:
    network = HintNetwork(Architecture())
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


def hint_network(work: Path, edition: str, round_name: str) -> HintNetwork:
    network = HintNetwork(Architecture())
    network.load_state_dict(load_file(work / f"{edition}.{round_name}.safetensors"))
    return network


def train_round(
    networks: Mapping[str, HintNetwork],
    sources: Mapping[str, Sequence],
    round_name: str,
    seconds: float,
    work: Path,
    seed: int,
    log: Callable[[str], None] = print,
) -> None:
    """Each edition sees only its own shares. The averaged weights are saved as EDITION.ROUND.safetensors."""
    device, options = best_device(), RECIPE["rounds"][round_name]
    on_gpu = device.type == "cuda"
    torch.backends.cudnn.benchmark = True
    batch, size, capacity = (32, CROP, 2000 * CHUNK) if on_gpu else (8, CPU_CROP, 100 * CHUNK)
    shares = {edition: RECIPE["editions"][edition]["shares"] for edition in networks}
    wanted = {name: max(own.get(name, 0) / sum(own.values()) for own in shares.values()) for name in sources}
    seeds = [seed, *round_name.encode()]
    chunks = _made_in_background(CropStream(sources, wanted, size, seeds), on_gpu)
    store, rng = CropStore(capacity, size, [*sources], device), np.random.default_rng(seeds)
    trainers = {edition: HintTrainer(network, compiled=on_gpu) for edition, network in networks.items()}
    averages = {edition: copy.deepcopy(trainer.network) for edition, trainer in trainers.items()}
    losses: dict[str, list] = {edition: [] for edition in networks}
    began = saved = time.monotonic()
    step, done = 0, 0.0
    while done < 1:
        # A fast device takes whatever is ready. A slow one takes no more than it uses, and so gets the cores.
        while store.added < 10 * batch or (not chunks.empty() and store.added < (step + 10) * batch):
            store.add(*chunks.get())
        step, done = step + 1, (time.monotonic() - began) / seconds
        rate = options["rate"] * min(step / WARM_UP_STEPS, 1, max(0.01, (1 - done) / COOLING_SHARE))
        for edition, trainer in trainers.items():
            losses[edition].append(trainer.step(store.sample(shares[edition], batch, rng), rate))
            if step % AVERAGE_EVERY == 0:
                _average(
                    averages[edition], trainer.network, AVERAGE_EVERY / min(step / 8 + AVERAGE_EVERY, AVERAGED_STEPS)
                )
        if time.monotonic() - saved > SAVE_EVERY_S or done >= 1:
            saved = time.monotonic()
            for edition, average in averages.items():
                _save(average, work / f"{edition}.{round_name}.{'safetensors' if done >= 1 else 'unfinished'}")
                loss = torch.stack(losses[edition]).mean()
                log(f"{edition}: {saved - began:.0f} s, step {step}, {store.added} crops, loss {loss:.3f}")
                losses[edition].clear()


def _made_in_background(stream: CropStream, on_gpu: bool) -> queue.Queue:
    workers = max(1, len(os.sched_getaffinity(0)) - 2)
    loader = iter(DataLoader(stream, None, num_workers=workers, pin_memory=on_gpu, prefetch_factor=4, in_order=False))
    chunks: queue.Queue = queue.Queue(200)

    def fill() -> None:
        for chunk in loader:
            chunks.put(chunk)

    threading.Thread(target=fill, daemon=True).start()
    return chunks


@torch.no_grad()
def _average(average: HintNetwork, network: HintNetwork, share: float) -> None:
    old, new = ([part for part in one.state_dict().values() if part.is_floating_point()] for one in (average, network))
    torch._foreach_lerp_(old, new, share)


def _save(network: HintNetwork, path: Path) -> None:
    """Only the kernels are halved: a running variance may be too large or too small for that."""
    save_file(
        {
            name: (part.half() if part.ndim == 4 else part).cpu().contiguous()
            for name, part in network.state_dict().items()
        },
        path,
    )
