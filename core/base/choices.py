"""The names that users choose among. Both halves read this, so it needs only the standard library."""

EDITIONS = {
    "default": "Default: the most accurate. Non-commercial use only (trained on CubiCasa5K, CVC-FP and KTH)",
    "open": "Open: commercial use allowed (trained on generated plans, and on sets under CC BY 4.0 and MIT)",
}
METHODS = {
    "hints": "Ink and hints: closes open doorways",
    "ink": "Ink only",
    "paper": "Song and Yu's buffer and difference",
}
NETWORKS = {
    "default": "Default (edge-gated)",
    "gcn": "GCN",
    "gin-mean": "GIN mean",
    "gin-max": "GIN max",
    "gin-sum": "GIN sum",
    "sage-pool": "GraphSAGE pool",
    "sage-lstm": "GraphSAGE LSTM",
    "dwgnn-mean": "DWGNN mean",
    "dwgnn-max": "DWGNN max",
    "dwgnn-sum": "DWGNN sum",
    "dwgnn-lstm": "DWGNN LSTM",
}
