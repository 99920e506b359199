"""A command as a Processing algorithm. It hands files to the engine and computes nothing."""

import html
import re
from pathlib import Path

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingOutputVectorLayer,
)
from qgis.PyQt.QtGui import QIcon

from ..core.app import setup
from ..core.base import schema
from ..core.base.errors import FloorgraphError
from ..core.base.files import RESOURCES
from ..core.base.interface import Command, Kind, Parameter
from . import engine, interpreter, proxy
from .inputs import Inputs, file_of
from .outputs import DESTINATIONS, Outputs
from .packages import save_edits
from .parameters import definition
from .wording import tr


def icon(name: str) -> QIcon:
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))


class CommandAlgorithm(QgsProcessingAlgorithm):
    def __init__(self, command: Command) -> None:
        super().__init__()
        self.command = command

    def createInstance(self) -> "CommandAlgorithm":
        return type(self)(self.command)

    def name(self) -> str:
        return self.command.name

    def displayName(self) -> str:
        return tr(self.command.title)

    def group(self) -> str:
        return tr(self.command.group)

    def groupId(self) -> str:
        return self.command.group.lower().replace(" ", "")

    def icon(self) -> QIcon:
        return icon("floorgraph")

    def shortHelpString(self) -> str:
        return re.sub("`(.*?)`", r"<code>\1</code>", html.escape(tr(self.command.help), quote=False))

    def initAlgorithm(self, configuration: dict | None = None) -> None:
        for parameter in self.command.parameters:
            self.addParameter(definition(parameter))
        for name in self.command.layers:
            self.addOutput(QgsProcessingOutputVectorLayer(name.upper(), name))
        for name, title in self.command.figures.items():
            self.addOutput(QgsProcessingOutputNumber(name, tr(title)))


class EngineAlgorithm(CommandAlgorithm):
    def preprocessParameters(self, parameters: dict) -> dict:
        """A choice may be given by its name, as on the command line, as well as by its number."""
        choices = {one.name: [*one.choices] for one in self.command.parameters if one.kind is Kind.CHOICE}
        return parameters | {
            name: keys.index(parameters[name]) for name, keys in choices.items() if parameters.get(name) in keys
        }

    def checkParameterValues(self, parameters: dict, context: QgsProcessingContext) -> tuple[bool, str]:
        """A plan's file is left to the engine, which reads PDFs and can say what is wrong with a bad one."""
        parameters = self.preprocessParameters(parameters)
        for one in self.command.parameters:
            value = parameters.get(one.name)
            plan_file = one.kind is Kind.PLAN and isinstance(value, str) and value
            if not plan_file and not self.parameterDefinition(one.name).checkValueIsAcceptable(value, context):
                return False, tr("{} ({}) is missing or has a value that cannot be used.").format(
                    tr(one.label), one.name
                )
        return True, ""

    def validateInputCrs(self, parameters: dict, context: QgsProcessingContext) -> bool:
        return True  # the engine reprojects

    def prepareAlgorithm(
        self, parameters: dict, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        self.values = self.preprocessParameters(parameters)
        self.outputs = Outputs(self, self.command, self.values, context)
        for path in (*self.outputs.packages, *self._results_read(context)):
            save_edits(path, context, feedback)
        if self.command.parameters[0].kind is Kind.POLYGON_LAYERS:
            for layer in self.parameterAsLayerList(self.values, "INPUT", context):
                if file := file_of(layer)[0]:
                    save_edits(file, context, feedback, only=schema.EDGES)
        self.outputs.watch_open_packages(context)
        return True

    def _results_read(self, context: QgsProcessingContext) -> list[Path]:
        inputs = Inputs(self, self.values, context)
        whole = [one for one in self.command.parameters if one.kind in (Kind.RESULT, Kind.RESULTS)]
        paths = [Path(text) for one in whole for text in inputs.texts(one)]
        regions = self.command.parameters[0]
        if regions.kind is Kind.POLYGONS and self.outputs.files and (path := inputs.file_behind(regions)):
            paths.append(path)  # their whole result goes into the output
        return paths

    def processAlgorithm(
        self, parameters: dict, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict:
        inputs, named, positional = Inputs(self, self.values, context), [], []
        for one in self.command.parameters:
            texts = (self.outputs if one.kind in DESTINATIONS else inputs).texts(one)
            if one.name == "INPUT":
                positional = texts
            else:
                named += _option(one, texts)
        figures = engine.run([self.command.name, *positional, *named], self.outputs.staging, feedback)
        self.results = self.outputs.collect(context) | figures
        return self.results

    def postProcessAlgorithm(self, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> dict:
        self.outputs.finish(self.results, context)
        return self.results


def _option(parameter: Parameter, texts: list[str]) -> list[str]:
    if parameter.kind is Kind.SWITCH:
        return [parameter.option if text == "True" else parameter.option.replace("--", "--no-", 1) for text in texts]
    return [f"{parameter.option}={text}" for text in texts]  # with the sign, a value may start with a minus


class SetUpAlgorithm(CommandAlgorithm):
    """The one command that runs inside QGIS, since there is no engine yet."""

    def processAlgorithm(
        self, parameters: dict, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict:
        def progress(share: float, message: str) -> None:
            if feedback.isCanceled():
                raise FloorgraphError(tr("Cancelled."))
            feedback.setProgress(100 * share)
            if message:
                feedback.pushInfo(message)

        def path(name: str) -> Path | None:
            return Path(text) if (text := self.parameterAsString(parameters, name, context)) else None

        options = setup.Options(
            gpu=self.parameterAsBoolean(parameters, "GPU", context),
            wheels=path("WHEELS"),
            python=path("PYTHON"),
            proxy=self.parameterAsString(parameters, "PROXY", context) or proxy.from_settings(),
            folder=path("FOLDER") or interpreter.home(),
        )
        engine.stop_idle()
        try:
            self.command.run(options, progress)
        except FloorgraphError as error:
            raise QgsProcessingException(str(error)) from None
        return {}
