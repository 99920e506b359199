"""These tests run in real QGIS, in a Python that has none of the engine's packages."""

import shutil
import time
from pathlib import Path

import pytest
from qgis.core import QgsApplication, QgsLayerTreeModel, QgsProject, QgsVectorLayer
from qgis.gui import QgsLayerTreeView

from floorgraph import classFactory
from floorgraph.core.base.files import SAMPLE_PLAN


@pytest.fixture(scope="session", autouse=True)
def plugin(qgis_app, qgis_processing, qgis_iface):
    # Processing adds layers through this view, which pytest-qgis leaves as a mock.
    view, model = QgsLayerTreeView(), QgsLayerTreeModel(QgsProject.instance().layerTreeRoot())
    view.setModel(model)
    qgis_iface.layerTreeView = lambda: view
    loaded = classFactory(None)
    loaded.initProcessing()
    yield loaded
    loaded.unload()


@pytest.fixture(autouse=True)
def project(qgis_app):
    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture(scope="session")
def first_result(plugin, tmp_path_factory):
    import processing

    folder = tmp_path_factory.mktemp("result")
    values = {"INPUT": shutil.copy(SAMPLE_PLAN, folder), "OUTPUT": str(folder / "sample.gpkg")}
    return Path(processing.run("floorgraph:digitize", values)["OUTPUT"])


@pytest.fixture
def result(first_result, tmp_path):
    shutil.copy(SAMPLE_PLAN, tmp_path)
    return Path(shutil.copy(first_result, tmp_path))


@pytest.fixture
def load(result, project):
    return lambda name: project.addMapLayer(QgsVectorLayer(f"{result}|layername={name}", name))


@pytest.fixture
def wait():
    def until(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline
            QgsApplication.processEvents()
            time.sleep(0.01)

    return until
