"""A command's parameters as Processing's."""

from qgis import core as qgs
from qgis.core import Qgis

from ..core.base import schema
from ..core.base.interface import Kind, Parameter
from .wording import tr

Source = Qgis.ProcessingSourceType
SOURCE_TYPES = {
    Kind.POLYGONS: [Source.VectorPolygon],
    Kind.LINES: [Source.VectorLine],
    Kind.SHAPES: [Source.VectorLine, Source.VectorPolygon],
}
SINK_TYPES = {schema.EDGES: Source.VectorLine, schema.NODES: Source.VectorPoint}
PLAIN = {
    Kind.PLAN: qgs.QgsProcessingParameterRasterLayer,
    Kind.RESULT: qgs.QgsProcessingParameterVectorLayer,
    Kind.TEXT: qgs.QgsProcessingParameterString,
    Kind.SWITCH: qgs.QgsProcessingParameterBoolean,
    Kind.POINT: qgs.QgsProcessingParameterPoint,
    Kind.EXTENT: qgs.QgsProcessingParameterExtent,
    Kind.CRS: qgs.QgsProcessingParameterCrs,
    Kind.NEW_FOLDER: qgs.QgsProcessingParameterFolderDestination,
}


def definition(parameter: Parameter) -> qgs.QgsProcessingParameterDefinition:
    made = _of_kind(parameter)
    made.setHelp(tr(parameter.help))
    if parameter.advanced:
        made.setFlags(made.flags() | Qgis.ProcessingParameterFlag.Advanced)
    if parameter.optional:
        made.setFlags(made.flags() | Qgis.ProcessingParameterFlag.Optional)
        if made.isDestination():
            made.setCreateByDefault(".html" in parameter.choices)
    return made


def _of_kind(parameter: Parameter) -> qgs.QgsProcessingParameterDefinition:
    kind, names = parameter.kind, (parameter.name, tr(parameter.label))
    usual = {"defaultValue": parameter.default, "optional": parameter.optional}
    filters = ";;".join(f"{tr(title)} (*{suffix})" for suffix, title in parameter.choices.items())
    if kind in PLAIN:
        return PLAIN[kind](*names, **usual)
    if kind in SOURCE_TYPES:
        return qgs.QgsProcessingParameterFeatureSource(*names, SOURCE_TYPES[kind], **usual)
    if kind in (Kind.NUMBER, Kind.INTEGER):
        types = Qgis.ProcessingNumberParameterType
        number = qgs.QgsProcessingParameterNumber(
            *names, types.Integer if kind is Kind.INTEGER else types.Double, **usual
        )
        if parameter.minimum is not None:
            number.setMinimum(parameter.minimum)
        return number
    if kind is Kind.CHOICE:
        titles, default = (
            [tr(title) for title in parameter.choices.values()],
            [*parameter.choices].index(str(parameter.default)),
        )
        return qgs.QgsProcessingParameterEnum(*names, titles, defaultValue=default)
    if kind in (Kind.POLYGON_LAYERS, Kind.RESULTS, Kind.FILES):
        layers = Source.VectorPolygon if kind is Kind.POLYGON_LAYERS else Source.File
        return qgs.QgsProcessingParameterMultipleLayers(*names, layers, **usual)
    if kind is Kind.FIELD:
        return qgs.QgsProcessingParameterField(*names, parentLayerParameterName=parameter.layer, **usual)
    if kind is Kind.NEW_LAYER:
        return qgs.QgsProcessingParameterFeatureSink(
            *names, SINK_TYPES.get(parameter.layer, Source.VectorPolygon), **usual
        )
    if kind in (Kind.NEW_RESULT, Kind.NEW_FILE):
        return qgs.QgsProcessingParameterFileDestination(*names, filters or "GeoPackage (*.gpkg)", **usual)
    behaviours = Qgis.ProcessingFileParameterBehavior
    if kind is Kind.FOLDER:
        return qgs.QgsProcessingParameterFile(*names, behaviours.Folder, **usual)
    return qgs.QgsProcessingParameterFile(*names, behaviours.File, fileFilter=filters, **usual)
