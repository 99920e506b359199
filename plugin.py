"""What QGIS loads: the Processing provider and, where there is a window, the toolbar."""

from typing import Any

from qgis.core import QgsApplication

from .processing_provider import engine, wording
from .processing_provider.provider import FloorgraphProvider


class FloorgraphPlugin:
    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: FloorgraphProvider | None = None
        self.window_parts: Any = None
        self.translator = wording.install()

    def initProcessing(self) -> None:
        if self.provider is None:
            self.provider = FloorgraphProvider()
            QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        from .ui.toolbar import WindowParts

        self.initProcessing()
        self.window_parts = WindowParts(self.iface)

    def unload(self) -> None:
        if self.window_parts:
            self.window_parts.remove()
        if self.provider:
            QgsApplication.processingRegistry().removeProvider(self.provider)
        self.provider = self.window_parts = None
        QgsApplication.removeTranslator(self.translator)
        engine.stop_idle()
