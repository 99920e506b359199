"""Polygons that cover the sheet."""
