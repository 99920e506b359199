"""The model file: one safetensors file, so that loading it runs no code."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ..base.choices import EDITIONS, NETWORKS
from ..base.errors import FloorgraphError
from ..base.files import RESOURCES, require_file, whole_file
from ..hints.network import Architecture, HintNetwork
from ..hints.prediction import Reader
from .classifier import Classifier
from .encoding import Encoded

FORMAT = 2
FORMAT_1_DEFAULTS = {  # what that format took for granted
    "hint_network": {
        "classes": (
            "wall",
            "door",
            "window",
            "railing",
            "swing",
            "stair",
            "lift",
            "object",
            "room",
            "porch",
            "outside",
        ),
        "maps": (),
        "dilations": (2, 4),
        "family": "resnet18-unet",
    },
    "members": 1,
    "borders": None,
    "plans": {},
}


@dataclass(frozen=True)
class BorderModel:
    classifier: Classifier
    memory: list[Encoded] = field(default_factory=list)


@dataclass(frozen=True)
class Model:
    """Without a hint network or a border model of its own, it uses its edition's."""

    classifier: Classifier
    edition: str = "default"  # whose terms it falls under
    hint_network: HintNetwork | None = None
    memory: list[Encoded] = field(default_factory=list)  # graphs to rehearse when it is trained further
    trained_on: frozenset[str] = frozenset()  # fingerprints of plans' regions, to keep them out of comparisons
    borders: BorderModel | None = None
    plans: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the names of all that it learnt from, by set

    def hints_from(self) -> HintNetwork:
        return self.hint_network or load_model(self.edition).hints_from()

    def borders_from(self) -> BorderModel:
        return self.borders or load_model(self.edition).borders_from()

    @functools.cached_property
    def reader(self) -> Reader:
        return Reader.of(self.hints_from())


def model_path(name: str | Path) -> Path:
    """`name` is an edition or a file."""
    return RESOURCES / "models" / f"{name}.safetensors" if name in EDITIONS else Path(name)


def save_model(model: Model, path: Path) -> None:
    parts: dict[str, Mapping[str, torch.Tensor]] = {}

    def described(prefix: str, classifier: Classifier, memory: Sequence[Encoded]) -> dict:
        parts[f"{prefix}graph"] = classifier.state_dict()
        parts.update({f"{prefix}memory.{index}": graph.tensors() for index, graph in enumerate(memory)})
        return {
            "network": classifier.network,
            "features": classifier.features,
            "feature_names": classifier.names,
            "classes": classifier.classes,
            "members": len(classifier.members),
            "memories": len(memory),
        }

    if model.hint_network:
        parts["hints"] = model.hint_network.state_dict()
    description = {
        "format": FORMAT,
        "edition": model.edition,
        "terms": EDITIONS[model.edition],
        **described("", model.classifier, model.memory),
        "borders": model.borders and described("borders.", model.borders.classifier, model.borders.memory),
        "hint_network": model.hint_network and asdict(model.hint_network.architecture),
        "trained_on": sorted(model.trained_on),
        "plans": model.plans,
    }
    tensors = {
        f"{part}.{name}": _stored(name, tensor) for part, state in parts.items() for name, tensor in state.items()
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

    def graph_network(prefix: str, about: dict) -> tuple[Classifier, list[Encoded]]:
        if about["network"] not in NETWORKS or not 0 < about["members"] <= len(tensors):
            raise ValueError("unknown network")
        classifier = Classifier(
            about["network"], about["features"], about["classes"], about["feature_names"], about["members"]
        )
        classifier.load_state_dict(part(f"{prefix}graph."))
        return classifier.eval(), [Encoded(**part(f"{prefix}memory.{index}.")) for index in range(about["memories"])]

    if description["edition"] not in EDITIONS:
        raise ValueError("unknown edition")
    if description["format"] == 1:
        description = {**description, **FORMAT_1_DEFAULTS}
    hint_network = None
    if hints := part("hints."):
        hint_network = HintNetwork(Architecture.checked(**description["hint_network"]))
        hint_network.load_state_dict(hints)
    classifier, memory = graph_network("", description)
    borders = description["borders"] and BorderModel(*graph_network("borders.", description["borders"]))
    trained_on = frozenset(description["trained_on"])
    return Model(classifier, description["edition"], hint_network, memory, trained_on, borders, description["plans"])
