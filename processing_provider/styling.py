"""Put the styles of `core.styles` on layers in QGIS."""

from qgis.core import (
    QgsMapLayer,
    QgsMapLayerStyle,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsVectorLayer,
)
from qgis.PyQt.QtXml import QDomDocument

from ..core.styles import styles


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
    def __init__(self, name: str, shown: bool = True) -> None:
        super().__init__()
        self.name, self.shown = name, shown

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        apply(layer, self.name)
        if node := context.project().layerTreeRoot().findLayer(layer):
            node.setItemVisibilityChecked(self.shown)
            node.setExpanded(self.name == "regions")
