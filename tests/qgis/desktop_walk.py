"""Run by `qgis --code`: a user's walk through the plugin in QGIS's own window. It leaves screenshots and seen.json."""

import json
import os
import shutil
import time
import traceback
from pathlib import Path

import processing
from qgis import utils
from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QDialogButtonBox, QLineEdit, QTableView

FOLDER = Path(os.environ["WALK_FOLDER"])
iface, project, seen = utils.iface, QgsProject.instance(), {}


def wait(condition=lambda: True):
    deadline = time.monotonic() + 120
    QTest.qWait(300)
    while not condition() or iface.mapCanvas().isDrawing():
        assert time.monotonic() < deadline
        QTest.qWait(50)


def picture(name, widget=None):
    wait()
    (widget or iface.mainWindow()).grab().save(str(FOLDER / f"{name}.png"))


def digitize():
    from floorgraph.core.base.files import SAMPLE_PLAN

    values = {"INPUT": str(shutil.copy(SAMPLE_PLAN, FOLDER)), "OUTPUT": str(FOLDER / "sample.gpkg")}
    dialog = processing.createAlgorithmDialog("floorgraph:digitize", values)
    dialog.show()
    picture("dialog", dialog)
    dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok).click()
    wait(lambda: project.mapLayersByName("regions"))
    dialog.close()
    iface.mapCanvas().setExtent(project.mapLayersByName("walls")[0].extent().buffered(170))
    iface.messageBar().clearWidgets()
    picture("result")
    seen["3d"] = project.mapLayersByName("walls")[0].renderer3D().type()


def review(regions, rooms):
    parts = utils.plugins["floorgraph"].window_parts
    parts.actions[1].trigger()
    iface.mainWindow().activateWindow()
    picture("review")
    before = rooms.featureCount()
    regions.selectByExpression("\"class\" = 'door'")
    doors = regions.selectedFeatureCount()
    QTest.keyClick(parts.panel.widget(), Qt.Key.Key_R)
    seen["doors after the key"] = len(list(regions.getFeatures("\"class\" = 'door'")))
    iface.mainWindow().findChild(type(parts.actions[0]), "mActionUndo").trigger()
    seen["undo restores them"] = len(list(regions.getFeatures("\"class\" = 'door'"))) == doors
    regions.selectByExpression("\"class\" = 'door'")
    QTest.keyClick(parts.panel.widget(), Qt.Key.Key_R)
    parts.panel.rebuild_button.click()
    wait(parts.panel.rebuild_button.isEnabled)
    seen["rooms joined"] = rooms.featureCount() < before
    picture("rebuilt")


def attribute_table(regions):
    table = iface.showAttributeTable(regions)
    wait()
    view = table.findChild(QTableView, "mTableView")
    column = next(index for index in range(9) if view.model().headerData(index, Qt.Orientation.Horizontal) == "class")
    table.activateWindow()
    view.edit(view.model().index(2, column))
    wait()
    seen["classes offered"] = view.findChild(QLineEdit).completer().model().rowCount()
    picture("table", table)
    QApplication.activePopupWidget().close()
    table.close()


def walk():
    try:
        iface.mainWindow().resize(1400, 900)
        utils.loadPlugin("floorgraph")
        utils.startPlugin("floorgraph")
        digitize()
        regions, rooms = (project.mapLayersByName(name)[0] for name in ("regions", "rooms"))
        review(regions, rooms)
        attribute_table(regions)
        seen["algorithms"] = len(QgsApplication.processingRegistry().providerById("floorgraph").algorithms())
        utils.unloadPlugin("floorgraph")
        seen["unloaded"] = QgsApplication.processingRegistry().providerById("floorgraph") is None
    except Exception:
        seen["error"] = traceback.format_exc()
    (FOLDER / "seen.json").write_text(json.dumps(seen))
    os._exit(0)  # quitting would ask whether to save the project


QTimer.singleShot(0, walk)
