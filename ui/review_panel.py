"""The review panel: walk through what is doubtful, correct it, rebuild the rooms and retrain."""

import html
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsPointXY, QgsProcessing, QgsProject, QgsRectangle, QgsVectorLayer
from qgis.gui import QgsDockWidget, QgsMapLayerComboBox, QgsRubberBand
from qgis.PyQt import QtWidgets as widgets
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QIcon, QKeySequence, QPixmap

from ..core.base import schema
from ..core.base.classes import CLASSES, class_name, colour
from ..processing_provider import styling
from ..processing_provider.inputs import file_of
from ..processing_provider.packages import sibling
from ..processing_provider.wording import tr
from . import edits
from .queue import Item, review_queue, text_of
from .retraining import Retraining
from .tasks import Run
from .two_clicks import TwoClicks

KEYS = dict(zip(CLASSES, "WDNGSTLORPXV", strict=True))
OWN_KEYS = "123456789"
NEEDED_FIELDS = {"class", "predicted", "confidence", "checked"}
CLOSEST_VIEW = 0.2  # of the layer's extent: closer in, the drawing around a region no longer explains it


class ReviewPanel(QgsDockWidget):
    def __init__(self, iface: Any) -> None:
        super().__init__(tr("Floorgraph review"), iface.mainWindow())
        self.setObjectName("FloorgraphReview")
        self.iface, self.canvas = iface, iface.mapCanvas()
        self.items: list[Item] = []
        self.position, self.drawing = 0, ""
        self.watched: set[str] = set()
        self.run: Run | None = None
        self.highlight = QgsRubberBand(self.canvas, Qgis.GeometryType.Polygon)
        self.highlight.setStrokeColor(QColor("#ff00aa"))
        self.highlight.setFillColor(QColor(0, 0, 0, 0))
        self.highlight.setWidth(3)
        self.tool = TwoClicks(self.canvas)
        self.tool.picked.connect(self._draw)
        self.retraining = Retraining(self.tell, self.refill)
        self._lay_out()
        self.layers.layerChanged.connect(self.refill)
        self.visibilityChanged.connect(self._shown)
        QgsProject.instance().layersAdded.connect(self._list_layers)

    def _lay_out(self) -> None:
        self.layers, self.left, self.about = QgsMapLayerComboBox(), widgets.QLabel(), widgets.QLabel()
        self.layers.setFilters(Qgis.LayerFilter.PolygonLayer)
        self.about.setTextFormat(Qt.TextFormat.PlainText)
        self.about.setWordWrap(True)
        self.about.setMinimumHeight(3 * self.fontMetrics().height())
        self.class_grid = widgets.QGridLayout()
        walking = [
            self._button(tr("Back"), partial(self.step, -1), "Left"),
            self._button(tr("Confirm"), partial(self.set_class, None), "Return"),
            self._button(tr("Skip"), partial(self.step, 1), "Right"),
        ]
        tools = {"door": tr("Add door"), "wall": tr("Add wall"), "divider": tr("Divide room")}
        self.rebuild_button = self._button(tr("Rebuild rooms"), self.rebuild)
        self.retrain_button = self._button(
            tr("Retrain and reclassify"), lambda: self.retraining.start(self.all_regions())
        )
        body = widgets.QWidget()
        body.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        column = widgets.QVBoxLayout(body)
        for part in (self.layers, self.left, self.about):
            column.addWidget(part)
        column.addLayout(_row(walking))
        column.addLayout(self.class_grid)
        column.addSpacing(8)
        column.addLayout(
            _row([self._button(title, partial(self.start_drawing, kind)) for kind, title in tools.items()])
        )
        for part in (self.rebuild_button, self.retraining, self.retrain_button):
            column.addWidget(part)
        column.addStretch()
        self.setWidget(body)

    def _button(self, title: str, action: Callable[[], object], key: str = "") -> widgets.QPushButton:
        """Its key works while the panel or the map has the focus, and leaves typing elsewhere alone."""
        shown = {"Left": "←", "Right": "→", "Return": "Enter"}.get(key, key)
        button = widgets.QPushButton(title.replace("&", "&&") + (f"  [{shown}]" if key else ""))
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(lambda: (action(), self.widget().setFocus()))
        if key:
            shortcut = widgets.QAction(button)
            shortcut.setShortcut(QKeySequence(key))
            shortcut.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.triggered.connect(lambda: self.isVisible() and action())
            for host in (self, self.canvas)[: 2 if len(key) == 1 else 1]:  # the map pans with the arrows
                host.addAction(shortcut)
        return button

    def _list_classes(self, layer: QgsVectorLayer) -> None:
        while item := self.class_grid.takeAt(0):
            item.widget().setParent(None)
        typed = {
            class_name(value) for value in layer.uniqueValues(layer.fields().indexOf("class")) if isinstance(value, str)
        }
        own = sorted(name for name in typed - set(CLASSES) if name)
        keys = KEYS | dict(zip(own, OWN_KEYS, strict=False))
        for index, name in enumerate([*CLASSES, *own]):
            button, swatch = self._button(name, partial(self.set_class, name), keys.get(name, "")), QPixmap(12, 12)
            swatch.fill(QColor(colour(name)))
            button.setIcon(QIcon(swatch))
            button.setStyleSheet("text-align: left; padding: 4px")
            self.class_grid.addWidget(button, *divmod(index, 3))

    def all_regions(self) -> list[QgsVectorLayer]:
        layers = [layer for layer in QgsProject.instance().mapLayers().values() if isinstance(layer, QgsVectorLayer)]
        return [
            one
            for one in layers
            if set(one.fields().names()) >= NEEDED_FIELDS and not file_of(one)[1].startswith(schema.UNMATCHED)
        ]

    def _list_layers(self) -> None:
        regions = self.all_regions()
        self.layers.setExceptedLayerList(
            [layer for layer in QgsProject.instance().mapLayers().values() if layer not in regions]
        )

    def _shown(self, visible: bool) -> None:
        self.highlight.setVisible(visible)
        if visible:
            self._list_layers()
            self.refill()

    @property
    def layer(self) -> QgsVectorLayer | None:
        layer = self.layers.currentLayer()
        return layer if layer in self.all_regions() else None

    def _sibling(self, name: str) -> QgsVectorLayer | None:
        return sibling(self.layer, name)

    def refill(self) -> None:
        layer = self.layer
        if not self.isVisible():
            return
        self.items, self.position = review_queue(layer, self._sibling(schema.PROBLEMS)) if layer else [], 0
        if layer:
            self._list_classes(layer)
            self.retraining.show_model_of(self._sibling(schema.SHEET))
            if layer.id() not in self.watched:
                self.watched.add(layer.id())
                layer.undoStack().indexChanged.connect(self._recount)
        self._show()

    def _recount(self) -> None:
        """After any edit, an undo too: the regions that are doubtful now, from the same place in the walk."""
        if self.layer and self.isVisible():
            current = self.items[self.position] if self.position < len(self.items) else None
            self.items = [item for item in self.items if item.problem] + review_queue(self.layer, None)
            same = (
                index
                for index, item in enumerate(self.items)
                if current and (item.region, item.problem) == (current.region, current.problem)
            )
            self.position = (
                self.position
                if current and current.problem
                else next(same, min(self.position, max(len(self.items) - 1, 0)))
            )
            self._show(zoom=False)

    def step(self, by: int) -> None:
        self.position = (self.position + by) % max(len(self.items), 1)
        self._show()

    def _show(self, zoom: bool = True) -> None:
        layer, problems = self.layer, sum(bool(item.problem) for item in self.items)
        self.left.setText(tr("Left: {} problems, {} doubtful regions").format(problems, len(self.items) - problems))
        self.highlight.reset(Qgis.GeometryType.Polygon)
        if layer is None or not self.items:
            self.about.setText(
                tr("Nothing doubtful is left. Rebuild the rooms.")
                if layer
                else tr("Digitize a plan, or open a result.")
            )
            return
        item = self.items[self.position]
        view = layer.extent()
        if item.problem:
            self.about.setText(item.problem[0].upper() + item.problem[1:])
            outline = item.geometry.buffer(0.012 * max(view.width(), view.height()), 8)
        else:
            feature = layer.getFeature(item.region)
            sure = feature["confidence"] if isinstance(feature["confidence"], float) else 0
            self.about.setText(
                tr("Class: {}. The model is {:.0%} sure.").format(text_of(feature, "class") or tr("unclassified"), sure)
            )
            outline = item.geometry
        self.highlight.setToGeometry(outline, layer)
        if zoom:
            box = outline.boundingBox()
            side = max(
                1.5 * box.width(),
                1.5 * box.height(),
                CLOSEST_VIEW * (1 + bool(item.problem)) * max(view.width(), view.height()),
            )
            self.canvas.setExtent(
                self.canvas.mapSettings().layerExtentToOutputExtent(
                    layer, QgsRectangle.fromCenterAndSize(box.center(), side, side)
                )
            )
            self.canvas.refresh()

    def set_class(self, name: str | None) -> None:
        """On the selected regions, or else on the current one. With no name they are confirmed."""
        layer, item = self.layer, self.items[self.position] if self.items else None
        if layer is None:
            return
        self.iface.setActiveLayer(layer)  # Undo acts on the active layer
        if selected := layer.selectedFeatureIds():
            layer.removeSelection()
            edits.set_class(layer, selected, name, tr("Set class"))
        elif item and item.problem and name is None:
            edits.dismiss(self._sibling(schema.PROBLEMS), item.marker, tr("Dismiss problem"))
            del self.items[self.position]
            self.step(0)
        elif item and (region := edits.region_at(layer, item.geometry) if item.problem else item.region) is not None:
            edits.set_class(layer, [region], name, tr("Set class"))
            self._show()

    def start_drawing(self, kind: str) -> None:
        self.drawing = kind
        self.canvas.setMapTool(self.tool)
        self.iface.statusBarIface().showMessage(tr("Click the two sides of the gap. A right click starts again."), 8000)

    def _draw(self, start: QgsPointXY, end: QgsPointXY) -> None:
        layer = self.layer
        if layer is None:
            return
        start, end = (self.tool.toLayerCoordinates(layer, point) for point in (start, end))
        if self.drawing != "divider":
            self.iface.setActiveLayer(layer)
            if not edits.bridge(layer, start, end, self.drawing, tr("Add across a gap")):
                self.tell(tr("There is no region between those points."), Qgis.MessageLevel.Warning)
        elif (dividers := self._sibling(schema.DIVIDERS)) is None:
            self.tell(tr("Rebuild the rooms once first."), Qgis.MessageLevel.Warning)
        else:
            if QgsProject.instance().addMapLayer(dividers):
                styling.apply(dividers, schema.DIVIDERS)
            self.iface.setActiveLayer(dividers)
            edits.add_divider(dividers, start, end, tr("Divide room"))

    def rebuild(self) -> None:
        if self.layer is None:
            return
        path: Path | None = file_of(self.layer)[0]
        output = str(path) if path and path.suffix.lower() == ".gpkg" else QgsProcessing.TEMPORARY_OUTPUT

        def ended(message: str, level: Qgis.MessageLevel) -> None:
            self.rebuild_button.setEnabled(True)
            self.tell(message, level)
            self.refill()

        def rebuilt(run: Run) -> None:
            run.load_layers()
            ended(tr("The rooms are rebuilt."), Qgis.MessageLevel.Success)

        self.rebuild_button.setEnabled(False)
        self.run = Run(
            "assemble",
            {"INPUT": self.layer, "OUTPUT": output},
            rebuilt,
            partial(ended, level=Qgis.MessageLevel.Critical),
        )

    def tell(self, message: str, level: Qgis.MessageLevel) -> None:
        self.iface.messageBar().pushMessage("Floorgraph", html.escape(message), level)

    def remove(self) -> None:
        QgsProject.instance().layersAdded.disconnect(self._list_layers)
        self.canvas.unsetMapTool(self.tool)
        for band in (self.highlight, self.tool.band):
            self.canvas.scene().removeItem(band)
        self.iface.removeDockWidget(self)
        self.deleteLater()


def _row(buttons: list[widgets.QPushButton]) -> widgets.QHBoxLayout:
    row = widgets.QHBoxLayout()
    for button in buttons:
        row.addWidget(button)
    return row
