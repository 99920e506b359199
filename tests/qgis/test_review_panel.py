from types import SimpleNamespace

import pytest
from qgis.core import QgsPointXY
from qgis.gui import QgsGui, QgsMapCanvas, QgsMessageBar, QgsStatusBar
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QMainWindow

from floorgraph.ui.class_list import offer_classes
from floorgraph.ui.review_panel import ReviewPanel


def set_value(layer, feature, field, value):
    layer.dataProvider().changeAttributeValues({feature.id(): {layer.fields().indexOf(field): value}})


@pytest.fixture
def regions(load):
    """With three doubtful regions, of which a door matters most, and no problems."""
    layer, problems = load("regions"), load("problems")
    problems.dataProvider().truncate()
    layer.dataProvider().changeAttributeValues(
        {key: {layer.fields().indexOf("confidence"): 1.0} for key in layer.allFeatureIds()}
    )
    for name, confidence in (("door", 0.3), ("swing", 0.85), ("object", 0.88)):
        set_value(
            layer,
            max(layer.getFeatures(f"\"class\" = '{name}'"), key=lambda one: one.geometry().area()),
            "confidence",
            confidence,
        )
    return layer


@pytest.fixture
def panel(regions, project, tmp_path):
    project.setPresetHomePath(str(tmp_path))
    window, canvas, bar, status = QMainWindow(), QgsMapCanvas(), QgsMessageBar(), QgsStatusBar()
    window.setCentralWidget(canvas)
    canvas.setLayers([regions])
    iface = SimpleNamespace(
        mainWindow=lambda: window,
        mapCanvas=lambda: canvas,
        messageBar=lambda: bar,
        statusBarIface=lambda: status,
        setActiveLayer=canvas.setCurrentLayer,
        removeDockWidget=window.removeDockWidget,
    )
    made = ReviewPanel(iface)
    window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, made)
    window.resize(1200, 800)
    window.show()
    assert QTest.qWaitForWindowActive(window)
    made.widget().setFocus()
    yield made
    made.remove()
    # Left to the garbage collector, a canvas that is still drawing crashes QGIS.
    canvas.freeze()
    canvas.waitWhileRendering()
    for part in (made, window):
        sip.delete(part)


def current(panel):
    return panel.layer.getFeature(panel.items[panel.position].region)


def test_it_starts_at_what_matters_most_and_zooms_there(panel, regions):
    assert (current(panel)["class"], panel.left.text()) == ("door", "Left: 0 problems, 3 doubtful regions")
    assert panel.canvas.extent().contains(current(panel).geometry().boundingBox())
    assert panel.canvas.extent().height() < regions.extent().height() / 2


def test_one_key_sets_a_class_one_confirms_and_undo_brings_them_back(panel, regions):
    first = current(panel).id()
    QTest.keyClick(panel.widget(), Qt.Key.Key_W)
    second = current(panel)
    QTest.keyClick(panel.widget(), Qt.Key.Key_Return)
    assert [(regions.getFeature(key)["class"], regions.getFeature(key)["checked"]) for key in (first, second.id())] == [
        ("wall", True),
        (second["class"], True),
    ]
    assert len(panel.items) == 1
    regions.undoStack().undo()
    regions.undoStack().undo()
    assert (regions.getFeature(first)["class"], len(panel.items)) == ("door", 3)


def test_a_key_sets_the_selected_regions(panel, regions):
    regions.selectByExpression("\"class\" = 'window'")
    selected = regions.selectedFeatureIds()
    QTest.keyClick(panel.widget(), Qt.Key.Key_G)
    assert {regions.getFeature(key)["class"] for key in selected} == {"railing"}


def test_problems_come_first(panel, regions, wait):
    regions.selectByExpression("\"class\" = 'door'")
    panel.set_class("wall")
    panel.rebuild_button.click()
    wait(panel.rebuild_button.isEnabled)
    assert panel.about.text().startswith("Room with no door.")


def click_across(panel, kind, room):
    box = room.geometry().boundingBox()
    panel.canvas.setExtent(box.buffered(50))
    panel.start_drawing(kind)
    for x in (box.xMinimum() + 4, box.xMaximum() - 4):
        point = (
            panel.canvas.getCoordinateTransform()
            .transform(QgsPointXY(x, box.yMaximum() - 0.35 * box.height()))
            .toQPointF()
            .toPoint()
        )
        QTest.mouseClick(panel.canvas.viewport(), Qt.MouseButton.LeftButton, pos=point)


@pytest.mark.parametrize(("kind", "openings"), [("door", 1), ("wall", 0), ("divider", 0)])
def test_two_clicks_and_a_button_make_two_rooms_of_one(kind, openings, panel, load, wait):
    rooms, doors = load("rooms"), load("openings")
    before = rooms.featureCount(), doors.featureCount()
    click_across(panel, kind, next(rooms.getFeatures("name = 'OFFICE'")))
    panel.rebuild_button.click()
    wait(panel.rebuild_button.isEnabled)
    assert (rooms.featureCount(), doors.featureCount()) == (before[0] + 1, before[1] + openings)


def test_retraining_spreads_corrections_and_keeps_them(panel, regions, wait, tmp_path):
    swings = [feature.id() for feature in regions.getFeatures("\"class\" = 'swing'")]
    regions.selectByIds(swings[1:])
    panel.set_class("leaf")
    panel.retrain_button.click()
    wait(panel.retraining.isEnabled)
    assert {regions.getFeature(key)["class"] for key in swings[1:]} == {"leaf"}
    assert sum(regions.getFeature(key)["predicted"] == "leaf" for key in swings) > len(swings) / 2
    assert [panel.retraining.models.currentData()] == [str(path) for path in tmp_path.glob("*.safetensors")]


def test_the_class_column_offers_every_class_and_takes_a_new_one(regions):
    QgsGui.editorWidgetRegistry().initEditors()
    wrapper = QgsGui.editorWidgetRegistry().create(regions, regions.fields().indexOf("class"), None, None)
    editor = wrapper.widget()
    offer_classes(None, editor)
    assert "lift" in editor.completer().model().stringList()
    editor.setText("greenhouse")
    assert wrapper.value() == "greenhouse"


def test_a_dismissed_problem_stays_dismissed(panel, regions, load, wait):
    regions.selectByExpression("\"class\" = 'door'")
    panel.set_class("wall")
    counts = []
    for _ in range(2):
        panel.rebuild_button.click()
        wait(panel.rebuild_button.isEnabled)
        counts.append(sum(bool(item.problem) for item in panel.items))
        panel.set_class(None)
    assert counts[1] == counts[0] - 1 > 0


def test_retraining_starts_from_a_corrected_edge_alone(panel, regions, load, wait, tmp_path):
    edges = load("edges")
    edge = next(edges.getFeatures('"confidence" IS NOT NULL'))
    edges.startEditing()
    edges.changeAttributeValue(edge.id(), edges.fields().indexOf("separate"), not edge["separate"])
    panel.retrain_button.click()
    wait(panel.retraining.isEnabled)
    assert (len(list(tmp_path.glob("*.safetensors"))), edges.isModified()) == (1, False)
