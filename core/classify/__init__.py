"""The graph networks that give regions their classes, and the model file."""
