"""A graph network together with its classes and the scaling of its features."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from ..graph.graph import RegionGraph
from .encoding import FIRST_HINTED, RICH, Encoded, encode
from .gated import GatedNetwork

FURTHEST = 8.0  # standard deviations; a sheet far larger than any in training must not swamp the other features


class Ensemble(nn.ModuleList):
    """Networks that were trained apart, and that answer with the mean of their logits."""

    def forward(self, graph: Encoded, raw_edges: Tensor) -> Tensor:
        return torch.stack([member(graph, raw_edges) for member in self]).mean(0)


class Classifier(nn.Module):
    node_scaling: Tensor  # the mean and the standard deviation of each feature
    edge_scaling: Tensor

    def __init__(
        self, network: str, features: str, classes: Sequence[str], names: Sequence[Sequence[str]], members: int = 1
    ) -> None:
        """`names` are those of the node features and of the edge features."""
        super().__init__()
        self.names, (node_features, edge_features) = names, map(len, names)
        self.network, self.features, self.classes = network, features, tuple(classes)
        self.register_buffer("node_scaling", torch.ones(2, node_features))
        self.register_buffer("edge_scaling", torch.ones(2, edge_features))
        if network == "default":
            bodies = [GatedNetwork(node_features, edge_features, len(classes)) for _ in range(members)]
            self.body: nn.Module = bodies[0] if members == 1 else Ensemble(bodies)
        else:
            from .variants import PaperNetwork

            self.body = PaperNetwork(network, node_features, len(classes))

    @property
    def members(self) -> list[nn.Module]:
        return list(self.body) if isinstance(self.body, Ensemble) else [self.body]

    @property
    def hinted_columns(self) -> slice:
        """Of the node features."""
        return slice(self.names[0].index(FIRST_HINTED) if self.features == RICH else len(self.names[0]), None)

    def encode(self, graph: RegionGraph) -> Encoded:
        return encode(graph, self.features, self.names)

    def fit_scaling(self, graph: Encoded) -> None:
        """Prepare a new network for graphs like this one."""
        for scaling, values in ((self.node_scaling, graph.nodes), (self.edge_scaling, graph.edges)):
            if len(values) > 1:
                scaling[0], scaling[1] = values.mean(0), torch.where(values.std(0) > 1e-6, values.std(0), 1)
        # Hints are in range already, and zero must go on meaning that there are none.
        self.node_scaling[:, self.hinted_columns] = torch.tensor([[0.0], [0.5]])
        if self.features == RICH and self.network == "default":
            # It starts out as a vote of the hints, and learns only where to differ.
            weights = self.body.get_parameter("head.weight").data.mul_(0.1)
            for row, name in enumerate(self.classes):
                if f"log_hint_{name}" in self.names[0]:
                    weights[row, self.names[0].index(f"log_hint_{name}") - len(self.names[0])] = 2.0

    def forward(self, graph: Encoded) -> Tensor:
        nodes = (graph.nodes - self.node_scaling[0]) / self.node_scaling[1]
        edges = (graph.edges - self.edge_scaling[0]) / self.edge_scaling[1]
        return self.body(
            replace(graph, nodes=nodes.clamp(-FURTHEST, FURTHEST), edges=edges.clamp(-FURTHEST, FURTHEST)), graph.edges
        )

    @torch.no_grad()
    def probabilities(self, graph: Encoded) -> Tensor:
        return self.eval()(graph).softmax(1)

    def knowing(self, classes: Sequence[str]) -> "Classifier":
        """A copy with an output for each of these classes that it lacks."""
        grown = copy.deepcopy(self)
        grown.classes = (*self.classes, *(name for name in classes if name not in self.classes))
        for member in grown.members:
            old = member.get_submodule("head").state_dict()
            member.head = head = nn.Linear(old["weight"].shape[1], len(grown.classes))
            with torch.no_grad():
                head.weight[: len(self.classes)], head.bias[: len(self.classes)] = old["weight"], old["bias"]
        return grown
