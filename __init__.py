"""Floorgraph: pictures of floor plans as classified vector layers."""

from typing import Any


def classFactory(iface: Any) -> Any:
    """QGIS's entry point. The import waits until here, since the engine has this package too and has no QGIS."""
    from .plugin import FloorgraphPlugin

    return FloorgraphPlugin(iface)
