"""Translation."""

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QTranslator

from ..core.base.files import RESOURCES


def install() -> QTranslator:
    """The translation for QGIS's language, if there is one. The caller must keep it."""
    translator = QTranslator()
    if translator.load(f"floorgraph_{QgsApplication.locale()}", str(RESOURCES / "i18n")):
        QCoreApplication.installTranslator(translator)
    return translator


def tr(text: str) -> str:
    return QCoreApplication.translate("Floorgraph", text)
