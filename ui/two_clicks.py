"""A map tool that takes two points."""

from qgis.core import Qgis, QgsGeometry, QgsPointXY
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor


class TwoClicks(QgsMapTool):
    picked = pyqtSignal(QgsPointXY, QgsPointXY)  # in the map's coordinates

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self.first: QgsPointXY | None = None
        self.band = QgsRubberBand(canvas, Qgis.GeometryType.Line)
        self.band.setColor(QColor("#e8590c"))
        self.band.setWidth(3)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        if self.first is not None:
            self.band.setToGeometry(QgsGeometry.fromPolylineXY([self.first, event.snapPoint()]))

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        first, point = self.first, QgsPointXY(event.snapPoint())
        self._forget()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if first is None:
            self.first = point
        else:
            self.picked.emit(first, point)

    def deactivate(self) -> None:
        self._forget()
        super().deactivate()

    def _forget(self) -> None:
        self.first = None
        self.band.reset(Qgis.GeometryType.Line)
