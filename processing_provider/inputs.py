"""Hand Processing's input values to the engine, as files and text."""

import re
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsFeatureSource,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsRectangle,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ..core.base.interface import Kind, Parameter
from ..core.base.locations import Location
from ..core.base.schema import REGIONS
from .parameters import SOURCE_TYPES
from .wording import tr


def file_of(layer: QgsMapLayer) -> tuple[Path | None, str]:
    """A layer's file, if it has one, and its name within that."""
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return Path(parts["path"]).resolve() if parts.get("path") else None, parts.get("layerName") or ""


def temporary(name: str, context: QgsProcessingContext) -> Path:
    return Path(QgsProcessingUtils.generateTempFilename(name, context))


class Inputs:
    def __init__(self, algorithm: QgsProcessingAlgorithm, values: dict, context: QgsProcessingContext) -> None:
        self.algorithm, self.values, self.context = algorithm, values, context
        self.crs = (
            QgsCoordinateReferenceSystem()
        )  # of the plan or the result, which points and extents must be given in
        self.plan_has_crs = False
        self.page = ""  # of a plan that is loaded as a layer

    def texts(self, parameter: Parameter) -> list[str]:
        """The parameter's values on the command line: none if it is not set."""
        algorithm, kind = self.algorithm, parameter.kind
        asked = (self.values, parameter.name, self.context)
        if self.values.get(parameter.name) in (None, "", []):
            if parameter.name == "PAGE" and self.page:
                return [self.page]
            return [self.crs.toWkt()] if kind is Kind.CRS and self.plan_has_crs else []
        if kind is Kind.PLAN:
            return [self._plan(parameter)]
        if kind in SOURCE_TYPES:
            return [self._source(self.values[parameter.name], parameter)]
        if kind is Kind.POLYGON_LAYERS:
            listed = self.values[parameter.name]
            plain = all(isinstance(one, (str, QgsMapLayer)) for one in listed) if isinstance(listed, list) else False
            return [
                self._source(one, parameter) for one in (listed if plain else algorithm.parameterAsLayerList(*asked))
            ]
        if kind is Kind.RESULT:
            return [self._result(parameter)]
        if kind in (Kind.FILES, Kind.RESULTS):
            return [name.partition("|")[0] for name in algorithm.parameterAsFileList(*asked)]
        if kind is Kind.CHOICE:
            return [[*parameter.choices][algorithm.parameterAsEnum(*asked)]]
        if kind is Kind.POINT:
            point = algorithm.parameterAsPoint(*asked, self.crs)
            return [f"{point.x()!r},{point.y()!r}"]
        if kind is Kind.EXTENT:
            return [_extent(algorithm.parameterAsExtent(*asked, self.crs))]
        if kind is Kind.CRS:
            return [algorithm.parameterAsCrs(*asked).toWkt()]
        if kind in (Kind.FILE, Kind.FOLDER):
            return [str(Path(algorithm.parameterAsFile(*asked)).absolute())]
        readers = {
            Kind.NUMBER: algorithm.parameterAsDouble,
            Kind.INTEGER: algorithm.parameterAsInt,
            Kind.SWITCH: algorithm.parameterAsBoolean,
        }
        text = str(readers.get(kind, algorithm.parameterAsString)(*asked))
        return [str(Path(text).absolute()) if kind is Kind.MODEL and Path(text).is_file() else text]

    def _plan(self, parameter: Parameter) -> str:
        value = self.values[parameter.name]
        layer = value if isinstance(value, QgsMapLayer) else None
        if layer is None:
            text = self.algorithm.parameterAsString(self.values, parameter.name, self.context)
            # A file is the engine's to open, since it can say what is wrong with one.
            layer = QgsProcessingUtils.mapLayerFromString(text, self.context, False)
            if layer is None:
                return str(Path(text).absolute())
        path = file_of(layer)[0]
        if page := re.fullmatch(r"(?:PDF|GTIFF_DIR):(\d+):(.+)", layer.source()):
            self.page, path = page[1], Path(page[2]).resolve()
        if layer.providerType() != "gdal" or path is None:
            raise QgsProcessingException(
                tr("{} is not a file on this computer. Save it as one first.").format(layer.name())
            )
        self.plan_has_crs = layer.crs().isValid()
        if parameter.name == "INPUT":
            self.crs = layer.crs()
        # GDAL draws a PDF at a resolution of its own, which gives the coordinates that the user clicks in.
        return str(Location(path, shown_at=_extent(layer.extent()) if path.suffix.lower() == ".pdf" else ""))

    def _result(self, parameter: Parameter) -> str:
        layer = self.algorithm.parameterAsVectorLayer(self.values, parameter.name, self.context)
        path = None if layer is None else file_of(layer)[0]
        if path is None:
            raise QgsProcessingException(
                tr("{} must be a layer of a GeoPackage that Floorgraph wrote.").format(parameter.name)
            )
        self.crs = layer.crs()
        return str(path)

    def file_behind(self, parameter: Parameter) -> Path | None:
        value = self.values[parameter.name]
        if _names_a_package(value):
            return Path(value)
        layer = self._whole_layer(value, parameter)
        return None if layer is None else file_of(layer)[0]

    def _whole_layer(self, value: object, parameter: Parameter) -> QgsVectorLayer | None:
        whole = value.source if isinstance(value, QgsProcessingFeatureSourceDefinition) else value
        return self.algorithm.parameterAsVectorLayer({parameter.name: whole}, parameter.name, self.context)

    def _source(self, value: object, parameter: Parameter) -> str:
        """The layer's own file where that says everything, else a copy with its selection and its unsaved edits."""
        if _names_a_package(value):
            path = Path(str(value)).absolute()  # the engine picks the layer by its usual name; QGIS takes the first
            if parameter.name == "INPUT":
                self.crs = QgsVectorLayer(str(path), "", "ogr").crs()
            return str(path)
        layer = self._whole_layer(value, parameter)
        source = self.algorithm.parameterAsSource({parameter.name: value}, parameter.name, self.context)
        if source is None:
            raise QgsProcessingException(self.algorithm.invalidSourceError(self.values, parameter.name))
        if parameter.name == "INPUT":
            self.crs = source.sourceCrs()
        file, name = file_of(layer) if layer else (None, "")
        whole = Location(file, name) if file else None
        partial = layer and (layer.subsetString() or source.featureCount() != layer.featureCount())
        if whole and not partial and _is_as_saved(layer) and whole.path.suffix.lower() == ".gpkg":
            return str(whole)
        copy = self._copy(source, parameter.layer or "layer", _placeholders(layer) if layer else {})
        origin = str(file) if file and name in ("", REGIONS) else ""
        return str(Location(copy, part_of=origin) if partial else Location(copy, copy_of=origin))

    def _copy(self, source: QgsFeatureSource, name: str, placeholders: dict[int, str]) -> Path:
        path, options = temporary(f"{name}.gpkg", self.context), QgsVectorFileWriter.SaveVectorOptions()
        # The layer's own `fid` is then an ordinary field, which split features may share.
        options.layerOptions = ["FID=row_in_copy", "SPATIAL_INDEX=NO"]
        writer = QgsVectorFileWriter.create(
            str(path),
            source.fields(),
            Qgis.WkbType.Unknown,
            source.sourceCrs(),
            self.context.transformContext(),
            options,
        )
        features = source.getFeatures(QgsFeatureRequest(), Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks)
        for feature in features:
            for column, placeholder in placeholders.items():
                if feature[column] == placeholder:
                    feature[column] = None
            if not writer.addFeature(feature):
                raise QgsProcessingException(writer.lastError())
        del writer  # closes the file
        return path


def _names_a_package(value: object) -> bool:
    return isinstance(value, str) and value.lower().endswith(".gpkg") and Path(value).is_file()


def _extent(box: QgsRectangle) -> str:
    return f"{box.xMinimum()!r},{box.xMaximum()!r},{box.yMinimum()!r},{box.yMaximum()!r}"


def _placeholders(layer: QgsVectorLayer) -> dict[int, str]:
    """What an unsaved feature holds for a key that it will get on saving, such as "Autogenerate"."""
    return {column: layer.dataProvider().defaultValueClause(column) for column in layer.primaryKeyAttributes()}


def _is_as_saved(layer: QgsVectorLayer) -> bool:
    return layer.providerType() == "ogr" and not layer.isModified() and layer.crs() == layer.dataProvider().crs()
