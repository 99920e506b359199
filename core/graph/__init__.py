"""The region adjacency graph and its features."""
