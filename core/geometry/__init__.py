"""Layers as arrays, transforms, coverages and overlap."""
