"""Where the engine writes, and how what it wrote reaches Processing's outputs and the map."""

from pathlib import Path

from qgis.core import (
    QgsFeatureSink,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsVectorLayer,
)

from ..core.base import schema
from ..core.base.interface import Command, Kind, Parameter
from ..core.base.locations import layer_in
from . import styling
from .inputs import file_of, temporary
from .packages import OpenPackage, layers_showing, table_names
from .wording import tr

DESTINATIONS = (Kind.NEW_LAYER, Kind.NEW_RESULT, Kind.NEW_FILE, Kind.NEW_FOLDER)
BOTTOM_TO_TOP = (
    schema.REGIONS,
    schema.EDGES,
    schema.ROOMS,
    schema.WALLS,
    schema.WALL_LINES,
    schema.OPENINGS,
    schema.ROUTES,
    schema.TEXTS,
    schema.PROBLEMS,
)
SHOWN = (schema.REGIONS, schema.ROOMS, schema.PROBLEMS)


class Outputs:
    def __init__(
        self, algorithm: QgsProcessingAlgorithm, command: Command, values: dict, context: QgsProcessingContext
    ) -> None:
        self.algorithm, self.command, self.values = algorithm, command, values
        self.files: dict[Parameter, Path] = {}  # the user's, which the engine writes
        self.sinks: dict[Parameter, Path] = {}  # the engine's, which are copied into sinks
        self.open: dict[Path, OpenPackage] = {}
        for parameter in command.parameters:
            value = values.get(parameter.name)
            if parameter.kind not in DESTINATIONS or (value in (None, "") and parameter.optional):
                continue
            if parameter.kind is not Kind.NEW_LAYER:
                self.files[parameter] = Path(
                    algorithm.parameterAsFileOutput(values, parameter.name, context)
                ).absolute()
            elif _is_package(value, context):
                # A sink would replace the whole file, with whatever other layers it has.
                self.files[parameter] = Path(
                    algorithm.parameterAsOutputLayer(values, parameter.name, context)
                ).absolute()
            else:
                self.sinks[parameter] = temporary(f"{parameter.layer}.gpkg", context)

    @property
    def packages(self) -> set[Path]:
        return {path for path in self.files.values() if path.suffix.lower() == ".gpkg" and path.is_file()}

    def watch_open_packages(self, context: QgsProcessingContext) -> None:
        for path in self.packages:
            if layers_showing(path, context):
                self.open[path] = OpenPackage(path, context)

    @property
    def staging(self) -> dict[str, str]:
        return {str(package.path): str(package.draft.parent) for package in self.open.values()}

    def texts(self, parameter: Parameter) -> list[str]:
        path = self.files.get(parameter) or self.sinks.get(parameter)
        return [str(path)] if path else []

    def collect(self, context: QgsProcessingContext) -> dict[str, object]:
        for package in self.open.values():
            package.require_unedited()  # QGIS only logs an error that comes later, in `finish`
        results: dict[str, object] = {parameter.name: self._into_sink(parameter, context) for parameter in self.sinks}
        for parameter, path in self.files.items():
            results[parameter.name] = str(path)
            if parameter.kind in (Kind.NEW_LAYER, Kind.NEW_RESULT):
                tables = table_names(self.open[path].draft if path in self.open else path)
                if parameter.kind is Kind.NEW_RESULT:
                    results |= {name.upper(): layer_in(path, name) for name in self.command.layers if name in tables}
                elif len(tables) > 1:
                    results[parameter.name] = layer_in(path, parameter.layer)
        return results

    def _into_sink(self, parameter: Parameter, context: QgsProcessingContext) -> str:
        written = QgsVectorLayer(layer_in(self.sinks[parameter], parameter.layer), "", "ogr")
        fields = written.fields()
        fields.remove(0)  # the temporary file's row number
        sink, destination = self.algorithm.parameterAsSink(
            self.values, parameter.name, context, fields, written.wkbType(), written.crs()
        )
        if sink is None:
            raise QgsProcessingException(self.algorithm.invalidSinkError(self.values, parameter.name))
        for feature in written.getFeatures():
            feature.deleteAttribute(0)
            if not sink.addFeature(feature, QgsFeatureSink.Flag.FastInsert):
                raise QgsProcessingException(self.algorithm.writeFeatureError(sink, self.values, parameter.name))
        sink.flushBuffer()
        return destination

    def finish(self, results: dict[str, object], context: QgsProcessingContext) -> None:
        """On the main thread."""
        for package in self.open.values():
            package.install(context)
        for parameter in (*self.sinks, *self.files):
            destination = str(results[parameter.name])
            if parameter.kind is Kind.NEW_RESULT:
                _load_result(self.files[parameter], context)
            elif parameter.kind is Kind.NEW_LAYER:
                self._load_layer(parameter, destination, context)

    def _load_layer(self, parameter: Parameter, destination: str, context: QgsProcessingContext) -> None:
        loading, asked = context.layersToLoadOnCompletion(), str(self.files.get(parameter, destination))
        key = next((key for key in loading if Path(key).absolute() == Path(asked).absolute()), None)
        if key:
            details = loading.pop(key)
            details.setPostProcessor(styling.Styler(parameter.layer))
            context.setLayersToLoadOnCompletion(loading | {destination: details})
        if parameter in self.sinks and (layer := QgsProcessingUtils.mapLayerFromString(destination, context)):
            styling.apply(layer, parameter.layer)


def _is_package(value: object, context: QgsProcessingContext) -> bool:
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        if value.useRemapping():
            return False
        value = value.sink
    text = value.valueAsString(context.expressionContext())[0] if isinstance(value, QgsProperty) else str(value)
    return text != QgsProcessing.TEMPORARY_OUTPUT and text.lower().endswith(".gpkg") and not text.startswith("memory:")


def _load_result(path: Path, context: QgsProcessingContext) -> None:
    """Its layers, in a group over the picture, unless the project has them already."""
    project = context.project()
    if project is None:
        return
    present = {file_of(layer) for layer in project.mapLayers().values()}
    tables = table_names(path)
    wanted = [
        (layer_in(path, name), name)
        for name in BOTTOM_TO_TOP
        if name in tables and (path.resolve(), name) not in present
    ]
    wanted += [
        (layer_in(path, n), n) for n in tables if n.startswith(schema.UNMATCHED) and (path.resolve(), n) not in present
    ]
    for order, (source, name) in enumerate(wanted, 1):
        details = QgsProcessingContext.LayerDetails(name, project, name.upper(), QgsProcessingUtils.LayerHint.Vector)
        details.forceName, details.groupName, details.layerSortKey = True, path.stem, order
        details.setPostProcessor(
            styling.Styler(
                name, shown=name in SHOWN or name.startswith(schema.UNMATCHED) or schema.REGIONS not in tables
            )
        )
        context.addLayerToLoadOnCompletion(source, details)
    picture = picture_of(path) if schema.SHEET in tables else None
    if picture and picture.is_file() and (picture.resolve(), "") not in present:
        details = QgsProcessingContext.LayerDetails(tr("plan"), project, "", QgsProcessingUtils.LayerHint.Raster)
        details.forceName, details.groupName = True, path.stem
        context.addLayerToLoadOnCompletion(str(picture), details)


def picture_of(result: Path) -> Path | None:
    sheet = next(QgsVectorLayer(layer_in(result, schema.SHEET), "", "ogr").getFeatures(), None)
    return result.resolve().parent / sheet["picture"] if sheet and sheet["picture"] else None
