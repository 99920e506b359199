"""The model file: one safetensors file, so that loading it runs no code."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ..base.choices import EDITIONS, NETWORKS
from ..base.errors import FloorgraphError
from ..base.files import RESOURCES, require_file, whole_file
from ..hints.network import HintNetwork
from ..hints.prediction import Reader
from .classifier import Classifier
from .encoding import Encoded

FORMAT = 1


@dataclass(frozen=True)
class Model:
    classifier: Classifier
    edition: str = "default"  # whose hint network it uses unless it has its own, and whose terms it falls under
    hint_network: HintNetwork | None = None
    memory: list[Encoded] = field(default_factory=list)  # graphs to rehearse when it is trained further
    trained_on: frozenset[str] = frozenset()  # fingerprints of plans, to keep them out of comparisons

    def hints_from(self) -> HintNetwork:
        return self.hint_network or load_model(self.edition).hints_from()

    @functools.cached_property
    def reader(self) -> Reader:
        return Reader.of(self.hints_from())


def model_path(name: str | Path) -> Path:
    """`name` is an edition or a file."""
    return RESOURCES / "models" / f"{name}.safetensors" if name in EDITIONS else Path(name)


def save_model(model: Model, path: Path) -> None:
    classifier = model.classifier
    parts = {
        "graph": classifier.state_dict(),
        **{f"memory.{i}": graph.tensors() for i, graph in enumerate(model.memory)},
    }
    if model.hint_network:
        parts["hints"] = model.hint_network.state_dict()
    tensors = {
        f"{part}.{name}": _stored(name, tensor) for part, state in parts.items() for name, tensor in state.items()
    }
    description = {
        "format": FORMAT,
        "network": classifier.network,
        "features": classifier.features,
        "feature_names": classifier.names,
        "classes": classifier.classes,
        "edition": model.edition,
        "terms": EDITIONS[model.edition],
        "memories": len(model.memory),
        "trained_on": sorted(model.trained_on),
    }
    with whole_file(path) as draft:
        draft.write_bytes(save(tensors, {"floorgraph": json.dumps(description)}))


def _stored(name: str, tensor: torch.Tensor) -> torch.Tensor:
    if not tensor.is_floating_point():
        return tensor.cpu().int()
    fits = not name.endswith("scaling") and (not tensor.numel() or tensor.abs().max() < 6e4)
    return (tensor.half() if fits else tensor).cpu().contiguous()


def load_model(name: str | Path) -> Model:
    path = model_path(name)
    require_file(path)
    return _load(path.resolve(), path.stat().st_mtime_ns)


@functools.lru_cache(3)
def _load(path: Path, modified: int) -> Model:
    try:
        with safe_open(path, "pt") as file:
            notes = (file.metadata() or {}).get("floorgraph")
            if notes is None:
                raise FloorgraphError(f"{path.name} is not a Floorgraph model: another program made it.")
            description = json.loads(notes)
            if description["format"] > FORMAT:
                raise FloorgraphError(f"{path.name} was made by a newer Floorgraph. Upgrade the plugin to use it.")
            return _model(description, {name: file.get_tensor(name).clone() for name in file.keys()})  # noqa: SIM118
    except (SafetensorError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise FloorgraphError(f"{path.name} is damaged, or is not a Floorgraph model.") from error


def _model(description: dict, tensors: dict[str, torch.Tensor]) -> Model:
    def part(prefix: str) -> dict[str, torch.Tensor]:
        return {
            name.removeprefix(prefix): tensor.float() if tensor.is_floating_point() else tensor.long()
            for name, tensor in tensors.items()
            if name.startswith(prefix)
        }

    if description["network"] not in NETWORKS or description["edition"] not in EDITIONS:
        raise ValueError("unknown network or edition")
    names = description["feature_names"]
    classifier = Classifier(description["network"], description["features"], description["classes"], names)
    classifier.load_state_dict(part("graph."))
    hint_network = None
    if hints := part("hints."):
        hint_network = HintNetwork()
        hint_network.load_state_dict(hints)
    memory = [Encoded(**part(f"memory.{index}.")) for index in range(description["memories"])]
    return Model(classifier.eval(), description["edition"], hint_network, memory, frozenset(description["trained_on"]))
