"""Make `class` a drop-down that also takes a new name.

QGIS's own editor for that suggests only the values in the layer, and only once something is typed. A saved style
cannot name an editor of ours, or the column could not be edited without the plugin. So the stock one gets an arrow.
"""

from qgis.core import QgsApplication
from qgis.gui import QgsEditorWidgetWrapper
from qgis.PyQt import QtWidgets as widgets
from qgis.PyQt.QtCore import QStringListModel

from ..core.base.classes import CLASSES, class_name

DONE = "floorgraph_class_list"


def offer_classes(left: widgets.QWidget | None, editor: widgets.QWidget | None) -> None:
    """For the application's `focusChanged`."""
    if not isinstance(editor, widgets.QLineEdit) or editor.completer() is None or editor.property(DONE):
        return
    wrapper = QgsEditorWidgetWrapper.fromWidget(editor)
    if wrapper is None or wrapper.field().name() != "class" or "region_id" not in wrapper.layer().fields().names():
        return
    used = {class_name(value) for value in wrapper.layer().uniqueValues(wrapper.fieldIdx()) if isinstance(value, str)}
    completer = editor.completer()
    completer.setModel(QStringListModel([*CLASSES, *sorted(name for name in used - set(CLASSES) if name)], completer))
    completer.setCompletionMode(widgets.QCompleter.CompletionMode.UnfilteredPopupCompletion)
    completer.setMaxVisibleItems(16)
    arrow = editor.addAction(
        QgsApplication.getThemeIcon("/mActionArrowDown.svg"), widgets.QLineEdit.ActionPosition.TrailingPosition
    )
    arrow.triggered.connect(lambda: completer.complete())
    editor.setProperty(DONE, True)
    if not editor.isReadOnly():
        completer.complete()
