"""What the plugin adds to QGIS's window: a toolbar, a menu and the review panel."""

from collections.abc import Callable
from typing import Any

from qgis.core import Qgis
from qgis.PyQt import QtWidgets as widgets
from qgis.PyQt.QtCore import Qt

from ..core.base.files import SAMPLE_PLAN
from ..processing_provider import interpreter
from ..processing_provider.algorithm import icon
from ..processing_provider.wording import tr
from .class_list import offer_classes

MENU = "&Floorgraph"


class WindowParts:
    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.panel: Any = None
        self.toolbar = iface.addToolBar("Floorgraph")
        self.toolbar.setObjectName("FloorgraphToolbar")
        self.actions = [
            self._action("floorgraph", tr("Digitize plan…"), lambda: self.digitize({})),
            self._action("review", tr("Review regions"), self.review),
            self._action("floorgraph", tr("Try the sample plan…"), lambda: self.digitize({"INPUT": str(SAMPLE_PLAN)})),
            self._action("floorgraph", tr("Set up the engine…"), lambda: _open("setup", {})),
        ]
        self.toolbar.addActions(self.actions[:2])
        widgets.QApplication.instance().focusChanged.connect(offer_classes)
        if interpreter.is_missing():
            offer = iface.messageBar().createMessage("Floorgraph", tr("Its engine has to be installed once."))
            button = widgets.QPushButton(tr("Set up…"))
            button.clicked.connect(self.actions[-1].trigger)
            offer.layout().addWidget(button)
            iface.messageBar().pushWidget(offer, Qgis.MessageLevel.Info, 30)

    def _action(self, picture: str, title: str, work: Callable[[], None]) -> widgets.QAction:
        action = widgets.QAction(icon(picture), title, self.iface.mainWindow())
        action.triggered.connect(lambda: work())
        self.iface.addPluginToMenu(MENU, action)
        return action

    def digitize(self, values: dict) -> None:
        if interpreter.is_missing():
            _open("setup", {})
        if not interpreter.is_missing():
            _open("digitize", values)

    def review(self) -> None:
        if self.panel is None:
            from .review_panel import ReviewPanel

            self.panel = ReviewPanel(self.iface)
            self.iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.panel)
        self.panel.setUserVisible(True)
        self.panel.widget().setFocus()

    def remove(self) -> None:
        widgets.QApplication.instance().focusChanged.disconnect(offer_classes)
        for action in self.actions:
            self.iface.removePluginMenu(MENU, action)
            action.deleteLater()
        self.toolbar.deleteLater()
        if self.panel:
            self.panel.remove()


def _open(name: str, values: dict) -> None:
    import processing

    processing.execAlgorithmDialog(f"floorgraph:{name}", values)
