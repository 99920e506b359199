"""The default graph network, whose messages are gated by the features of their edges. It needs only torch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .encoding import Encoded

WIDTH, LAYERS, DROPOUT = 64, 5, 0.1
NOISE, LOST_EDGES, BLANK_NODES = 0.15, 0.1, 0.05  # standard deviations, and two shares


class GatedLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.send, self.receive, self.edge = (nn.Linear(WIDTH, size) for size in (2 * WIDTH, WIDTH, WIDTH))
        self.update = nn.Sequential(nn.Linear(3 * WIDTH, 2 * WIDTH), nn.SiLU(), nn.Linear(2 * WIDTH, WIDTH))

    def forward(self, state: Tensor, edges: Tensor, graph: Encoded, shares: Tensor) -> Tensor:
        own = self.norm(state)
        key, value = self.send(own).index_select(0, graph.sources).chunk(2, 1)
        gate = (key + self.receive(own).index_select(0, graph.targets) + self.edge(edges)).sigmoid()
        message = gate * value

        def gathered(values: Tensor) -> Tensor:
            return torch.zeros_like(own).index_add_(0, graph.targets, values)

        # One view weighs neighbours by what they are, the other by how much of the outline they take up.
        views = [own, gathered(message) / (gathered(gate) + 0.5), gathered(message * shares)]
        return state + functional.dropout(self.update(torch.cat(views, 1)), DROPOUT, self.training)


class GatedNetwork(nn.Module):
    def __init__(self, node_features: int, edge_features: int, classes: int) -> None:
        super().__init__()
        self.nodes = nn.Sequential(nn.Linear(node_features, 2 * WIDTH), nn.SiLU(), nn.Linear(2 * WIDTH, WIDTH))
        self.edges = nn.Sequential(nn.Linear(edge_features, WIDTH), nn.SiLU())
        self.layers = nn.ModuleList(GatedLayer() for _ in range(LAYERS))
        self.norm = nn.LayerNorm(WIDTH)
        self.head = nn.Linear(WIDTH + node_features, classes)

    def forward(self, graph: Encoded, raw_edges: Tensor) -> Tensor:
        shares = raw_edges[:, 1:2] if raw_edges.shape[1] > 1 else torch.full_like(raw_edges, 0.1)
        if self.training:
            graph, shares = _disturbed(graph, shares)
        state, edges = self.nodes(graph.nodes), self.edges(graph.edges)
        for layer in self.layers:
            state = layer(state, edges, graph, shares)
        return self.head(torch.cat([self.norm(state), graph.nodes], 1))


def _disturbed(graph: Encoded, shares: Tensor) -> tuple[Encoded, Tensor]:
    """Without this it learns a few hundred plans by heart. Features that are absent stay zero."""
    nodes = graph.nodes + NOISE * torch.randn_like(graph.nodes) * (graph.nodes != 0)
    nodes *= torch.rand(len(nodes), 1) >= BLANK_NODES
    kept = torch.rand(len(graph.edges)) >= LOST_EDGES
    edges = graph.edges[kept]
    return Encoded(nodes, edges + NOISE * torch.randn_like(edges), graph.sources[kept], graph.targets[kept]), shares[
        kept
    ]
