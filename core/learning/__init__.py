"""The graph network, its training and its model file."""
