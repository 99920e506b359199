"""The `floorgraph` provider."""

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..core.app.algorithms import COMMANDS
from ..core.base.files import RESOURCES, version
from . import interpreter
from .algorithm import EngineAlgorithm, SetUpAlgorithm, icon


class FloorgraphProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "floorgraph"

    def name(self) -> str:
        return "Floorgraph"

    def versionInfo(self) -> str:
        return version()

    def icon(self) -> QIcon:
        return icon("floorgraph")

    def load(self) -> bool:
        interpreter.add_setting(self.icon())
        # A chain finds its steps through the registry, which has this provider only after it has loaded.
        QgsApplication.processingRegistry().providerAdded.connect(self._registered)
        return True

    def _registered(self) -> None:
        QgsApplication.processingRegistry().providerAdded.disconnect(self._registered)
        self.refreshAlgorithms()

    def unload(self) -> None:
        interpreter.remove_setting()

    def loadAlgorithms(self) -> None:
        for command in COMMANDS.values():
            self.addAlgorithm((SetUpAlgorithm if command.name == "setup" else EngineAlgorithm)(command))
        for path in sorted((RESOURCES / "chains").glob("*.model3")):
            chain = QgsProcessingModelAlgorithm()
            chain.fromFile(str(path))
            self.addAlgorithm(chain)
