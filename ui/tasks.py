"""Run algorithms in the background, with QGIS's own progress bar and cancel button."""

from collections.abc import Callable

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)


class Feedback(QgsProcessingFeedback):
    last_error = ""

    def reportError(self, error: str, fatalError: bool = False) -> None:
        self.last_error = error.strip().rpartition("\n")[2].removeprefix("_core.QgsProcessingException: ")
        super().reportError(error, fatalError)


class Run:
    """It must be kept while it runs, since the task does not own its context."""

    def __init__(
        self, name: str, values: dict, succeeded: Callable[["Run"], None], failed: Callable[[str], None]
    ) -> None:
        self.context, self.feedback = QgsProcessingContext(), Feedback()
        self.results: dict = {}
        self.context.setProject(QgsProject.instance())
        self.algorithm = QgsApplication.processingRegistry().algorithmById(f"floorgraph:{name}")
        self.task = QgsProcessingAlgRunnerTask(self.algorithm, values, self.context, self.feedback)

        def ended(ok: bool, results: dict) -> None:
            self.results = results
            if ok and results:
                succeeded(self)
            else:
                failed(self.feedback.last_error)

        self.task.executed.connect(ended)
        QgsApplication.taskManager().addTask(self.task)

    def load_layers(self) -> None:
        from processing.gui.Postprocessing import handleAlgorithmResults

        handleAlgorithmResults(self.algorithm, self.context, self.feedback)
