"""The panel's retraining: its settings, and the chain of training and then reclassifying."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from qgis.core import Qgis, QgsApplication, QgsProcessing, QgsProcessingUtils, QgsProject, QgsVectorLayer
from qgis.PyQt import QtWidgets as widgets
from qgis.PyQt.QtCore import Qt

from ..core.base.choices import EDITIONS
from ..processing_provider.inputs import file_of
from ..processing_provider.outputs import picture_of
from ..processing_provider.wording import tr
from . import edits
from .queue import has_corrected_edges, is_checked, text_of
from .tasks import Run


class Retraining(widgets.QWidget):
    def __init__(self, tell: Callable[[str, Qgis.MessageLevel], None], finished: Callable[[], None]) -> None:
        super().__init__()
        self.tell, self.finished = tell, finished
        self.runs: list[Run] = []
        self.models, self.minutes = widgets.QComboBox(), widgets.QSpinBox()
        self.models.setSizeAdjustPolicy(widgets.QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for name, terms in EDITIONS.items():
            self._list(tr(terms), name)
        self.minutes.setSuffix(tr(" min"))
        self.minutes.setSpecialValueText(tr("no"))
        self.minutes.setToolTip(
            tr("Also teach the model where walls and doors are. Digitize again afterwards to get the new cuts.")
        )
        form = widgets.QFormLayout(self)
        form.setContentsMargins(0, 8, 0, 0)
        form.addRow(tr("Model"), self.models)
        form.addRow(tr("Learn cuts too"), self.minutes)

    def _list(self, title: str, model: str) -> None:
        if self.models.findData(model) < 0:
            self.models.addItem(title, model)
            self.models.setItemData(
                self.models.count() - 1, title if model in EDITIONS else model, Qt.ItemDataRole.ToolTipRole
            )

    def choose(self, model: str) -> None:
        self._list(Path(model).name, model)
        self.models.setCurrentIndex(self.models.findData(model))

    def show_model_of(self, sheet: QgsVectorLayer | None) -> None:
        """Training goes on from the model that made the result, until a newer one has been trained here."""
        model = next((text_of(feature, "model") for feature in sheet.getFeatures()), None) if sheet else None
        if model and self.models.currentData() in EDITIONS and (model in EDITIONS or Path(model).is_file()):
            self.choose(model)

    def start(self, layers: list[QgsVectorLayer]) -> None:
        """Learn from the layers that have corrections, and then reclassify them all."""
        corrected = [
            layer for layer in layers if any(map(is_checked, layer.getFeatures())) or has_corrected_edges(layer)
        ]
        if not self.isEnabled():
            return
        if not corrected:
            self.tell(tr("Correct or confirm some regions or edges first."), Qgis.MessageLevel.Warning)
            return
        folder = Path(QgsProject.instance().homePath() or Path(QgsApplication.qgisSettingsDirPath(), "floorgraph"))
        values = {
            "INPUT": corrected,
            "MODEL": self.models.currentData(),
            "OUTPUT": str(folder / f"floorgraph-{datetime.now():%Y%m%d-%H%M%S}.safetensors"),
        }
        if self.minutes.value():
            results = [path for layer in corrected if (path := file_of(layer)[0])]
            values |= {
                "PLANS": [str(picture) for path in results if (picture := picture_of(path))],
                "MINUTES": self.minutes.value(),
            }
        self.setEnabled(False)
        ids = [layer.id() for layer in layers]
        self.runs = [Run("train", values, lambda run: self._reclassify(run.results["OUTPUT"], ids, 0), self._failed)]

    def _reclassify(self, model: str, waiting: list[str], changed: int) -> None:
        """Layers go by id, since the user may remove one meanwhile."""
        self.choose(model)
        waiting = [name for name in waiting if QgsProject.instance().mapLayer(name)]
        if not waiting:
            self.setEnabled(True)
            self.tell(
                tr("{} regions changed class. The model is {}.").format(changed, model), Qgis.MessageLevel.Success
            )
            self.finished()
            return

        def classified(run: Run) -> None:
            layer, new = (
                QgsProject.instance().mapLayer(waiting[0]),
                QgsProcessingUtils.mapLayerFromString(run.results["OUTPUT"], run.context),
            )
            self._reclassify(
                model, waiting[1:], changed + (edits.take_predictions(layer, new, tr("Reclassify")) if layer else 0)
            )

        values = {
            "INPUT": QgsProject.instance().mapLayer(waiting[0]),
            "MODEL": model,
            "OUTPUT": QgsProcessing.TEMPORARY_OUTPUT,
        }
        self.runs.append(Run("classify", values, classified, self._failed))

    def _failed(self, message: str) -> None:
        self.setEnabled(True)
        self.tell(message, Qgis.MessageLevel.Critical)
