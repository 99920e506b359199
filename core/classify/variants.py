"""Song and Yu's ten networks (sections 3.3, 4.2 and 4.3), on DGL."""

import os

import torch
from torch import Tensor, nn

from ..base.errors import FloorgraphError
from .encoding import Encoded

os.environ.setdefault("DGLBACKEND", "pytorch")  # or DGL writes a settings file into the user's home
try:
    import dgl
    from dgl.nn import functional as edge_functions
    from dgl.nn import pytorch as dgl_layers
except ImportError as error:
    raise FloorgraphError(
        "The paper's networks need DGL, which the engine's Python lacks. Install it there with "
        "`pip install dgl==1.1.3` (it has wheels up to Python 3.11), or use the default network."
    ) from error

WIDTH, LAYERS = 128, 6


class DistanceWeighted(nn.Module):
    """Equations 4 and 5: h' = W₁(h + AGGREGATE(W₀(h_u ⊙ softmin(e)_u))). The caller applies σ."""

    def __init__(self, inputs: int, outputs: int, aggregate: str) -> None:
        super().__init__()
        self.aggregate = aggregate
        self.w0, self.w1 = nn.Linear(inputs, inputs, bias=False), nn.Linear(inputs, outputs, bias=False)
        self.lstm = nn.LSTM(inputs, inputs, batch_first=True) if aggregate == "lstm" else None

    def forward(self, graph: dgl.DGLGraph, state: Tensor) -> Tensor:
        with graph.local_scope():
            # The attention is one number per edge, so W₀ may be applied before it, once per node.
            graph.ndata["sent"], graph.ndata["heard"] = self.w0(state), torch.zeros_like(state)
            graph.edata["attention"] = edge_functions.edge_softmax(graph, -graph.edata["distance"])
            reduce = self._in_sequence if self.lstm else getattr(dgl.function, self.aggregate)("message", "heard")
            graph.update_all(dgl.function.u_mul_e("sent", "attention", "message"), reduce)
            return self.w1(state + graph.ndata["heard"])

    def _in_sequence(self, nodes: dgl.udf.NodeBatch) -> dict[str, Tensor]:
        return {"heard": self.lstm(nodes.mailbox["message"])[1][0][0]}  # type: ignore[misc]


def _layer(family: str, aggregate: str, inputs: int) -> nn.Module:
    if family == "gcn":  # equation 6
        return dgl_layers.GraphConv(inputs, WIDTH)
    if family == "gin":  # equation 7, with ε = 0
        perceptron = nn.Sequential(nn.Linear(inputs, WIDTH), nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        return dgl_layers.GINConv(perceptron, aggregate)
    if family == "sage":  # equations 3 and 8
        return dgl_layers.SAGEConv(inputs, WIDTH, aggregate)
    return DistanceWeighted(inputs, WIDTH, aggregate)


class PaperNetwork(nn.Module):
    def __init__(self, name: str, node_features: int, classes: int) -> None:
        super().__init__()
        self.family, _, aggregate = name.partition("-")
        self.layers = nn.ModuleList(
            _layer(self.family, aggregate, WIDTH if i else node_features) for i in range(LAYERS)
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(WIDTH) for _ in range(LAYERS))
        self.head = nn.Linear(WIDTH, classes)

    def forward(self, encoded: Encoded, raw_edges: Tensor) -> Tensor:
        graph = dgl.graph((encoded.sources, encoded.targets), num_nodes=len(encoded))
        graph.edata["distance"] = encoded.edges[:, :1].contiguous()
        graph = dgl.add_self_loop(graph) if self.family == "gcn" else graph
        state = encoded.nodes
        for layer, norm in zip(self.layers, self.norms, strict=True):
            state = norm(layer(graph, state)).relu()
        return self.head(state)
