"""Put the styles of `core.base.styles` on layers in QGIS."""

from functools import partial
from typing import ClassVar

from qgis.core import (
    QgsMapLayer,
    QgsMapLayerStyle,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtXml import QDomDocument

from ..core.base import schema
from ..core.base.styles import styles


def apply(layer: QgsVectorLayer, name: str) -> None:
    """The first style becomes the layer's own. The others are listed under Styles in its menu."""
    fields, manager = layer.fields().names(), layer.styleManager()
    classes = (
        [value for value in layer.uniqueValues(fields.index("class")) if isinstance(value, str)]
        if "class" in fields
        else []
    )
    (first, usual), *others = styles(name, fields, classes).items()
    if not layer.loadDefaultStyle()[1]:  # a GeoPackage has it already, or has the user's own
        document = QDomDocument()
        document.setContent(usual)
        layer.importNamedStyle(document)
    manager.renameStyle(manager.currentStyle(), first)
    for title, qml in others:
        manager.addStyle(title, QgsMapLayerStyle(qml))


class Styler(QgsProcessingLayerPostProcessorInterface):
    # The context owns the C++ half. Unless the Python half is held too, it is collected and does nothing.
    alive: ClassVar[list["Styler"]] = []

    def __init__(self, name: str, shown: bool = True) -> None:
        super().__init__()
        self.name, self.shown = name, shown
        self.alive[:] = [*(one for one in self.alive if not sip.isdeleted(one)), self]

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        apply(layer, self.name)
        # Some versions of QGIS put the layer into the tree only after this.
        QTimer.singleShot(0, partial(_arrange, context.project(), layer.id(), self.shown, self.name == schema.REGIONS))


def _arrange(project: QgsProject, layer_id: str, shown: bool, expanded: bool) -> None:
    if (node := project.layerTreeRoot().findLayer(layer_id)) is not None:
        node.setItemVisibilityChecked(shown)
        node.setExpanded(expanded)
        _adopt_crs(project, node.layer())


def _adopt_crs(project: QgsProject, layer: QgsMapLayer) -> None:
    """QGIS takes the first layer's CRS. An unplaced plan has none, and would leave a placed one skewed in degrees."""
    systems = [one.crs() for one in project.mapLayers().values() if one.crs().isValid()]
    if systems and project.crs().isGeographic() and all(crs == layer.crs() for crs in systems):
        project.setCrs(layer.crs())
