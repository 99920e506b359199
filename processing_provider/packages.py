"""Change a GeoPackage that this QGIS has open, without pulling it from under the layers that show it."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProject,
    QgsVectorLayer,
)

from ..core.base.files import install_sidecars
from ..core.base.locations import layer_in
from ..core.base.schema import PAGE_PICTURE, REGIONS
from .inputs import file_of, temporary
from .wording import tr


def layers_showing(path: Path, context: QgsProcessingContext) -> list[QgsVectorLayer]:
    stores = [store for store in (context.project(), context.temporaryLayerStore()) if store]
    layers = [layer for store in stores for layer in store.mapLayers().values() if isinstance(layer, QgsVectorLayer)]
    return [layer for layer in layers if file_of(layer)[0] == path.resolve()]


def sibling(layer: QgsVectorLayer, name: str) -> QgsVectorLayer | None:
    """Another layer of the same result, from the project if it is there."""
    path = file_of(layer)[0]
    if path is None:
        return None
    loaded = next((one for one in QgsProject.instance().mapLayers().values() if file_of(one) == (path, name)), None)
    found = QgsVectorLayer(layer_in(path, name), name, "ogr") if loaded is None else loaded
    return found if found.isValid() else None


def _pictures_beside(path: Path, context: QgsProcessingContext) -> list[QgsMapLayer]:
    layers = context.project().mapLayers().values() if context.project() else []
    return [layer for layer in layers if file_of(layer)[0] == path.with_suffix(PAGE_PICTURE)]


def save_edits(path: Path, context: QgsProcessingContext, feedback: QgsProcessingFeedback, only: str = "") -> None:
    """On the main thread. The engine reads the file, or `only` one layer, and must see what the user sees."""
    for layer in layers_showing(path, context):
        if layer.isModified() and only in ("", file_of(layer)[1]):
            if not layer.commitChanges(stopEditing=False):
                message = tr("Cannot save the edits to {}, so nothing was changed: {}")
                raise QgsProcessingException(message.format(layer.name(), " ".join(layer.commitErrors())))
            feedback.pushInfo(tr("Saved the edits to {}.").format(layer.name()))


def table_names(path: Path) -> list[str]:
    with closing(sqlite3.connect(path)) as package:
        return [name for (name,) in package.execute("SELECT table_name FROM gpkg_geometry_columns")]


def _systems(package: sqlite3.Connection) -> dict[str, int]:
    return dict(package.execute("SELECT table_name, srs_id FROM gpkg_geometry_columns"))


class OpenPackage:
    """The engine leaves its new version at `draft`, which then goes into the open file in one transaction."""

    def __init__(self, path: Path, context: QgsProcessingContext) -> None:
        self.path = path.resolve()
        self.draft = temporary("draft", context).with_name(self.path.name)  # in a folder of its own
        self.connection = sqlite3.connect(self.path, check_same_thread=False)
        self.version = self._version()

    def _version(self) -> int:
        return self.connection.execute("PRAGMA data_version").fetchone()[0]

    def require_unedited(self, layers: Sequence[QgsVectorLayer] = ()) -> None:
        if self._version() != self.version or any(layer.isModified() for layer in layers):
            self.connection.close()
            message = tr(
                "{} was edited while this ran. Your edits are kept and nothing else was changed. Run it again."
            )
            raise QgsProcessingException(message.format(self.path.name))

    def install(self, context: QgsProcessingContext) -> None:
        """On the main thread."""
        layers = layers_showing(self.path, context)
        self.require_unedited(layers)
        with closing(self.connection):
            before = _systems(self.connection)
            editing = [layer for layer in layers if layer.isEditable() and layer.rollBack()]
            with closing(sqlite3.connect(self.draft)) as draft:
                draft.backup(self.connection)
            moved = {name for name, system in _systems(self.connection).items() if before.get(name, system) != system}
        install_sidecars(self.draft, self.path)
        # A layer keeps the CRS that it was loaded with, and so may QGIS's connection to the file.
        systems = {name: QgsVectorLayer(layer_in(self.draft, name), "", "ogr").crs() for name in moved}
        for layer in layers:
            layer.removeSelection()
            layer.dataProvider().reloadData()
            if (name := file_of(layer)[1] or REGIONS) in systems:
                layer.setCrs(systems[name])
            layer.updateFields()
            layer.updateExtents()
            layer.reload()
            layer.triggerRepaint()
        for picture in _pictures_beside(self.path, context):
            picture.setDataSource(picture.source(), picture.name(), picture.providerType())
            picture.setCrs(picture.dataProvider().crs())
        for layer in editing:
            layer.startEditing()
