"""Measurements behind the published figures. Not part of the plugin."""
