"""Draw a result over its plan, as QGIS shows it. Usage: draw_result.py RESULT.gpkg PICTURE.png"""

import sys
from pathlib import Path

from qgis.core import QgsApplication, QgsMapRendererSequentialJob, QgsMapSettings, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import QSize

WIDTH = 1200


def draw(result: Path, picture: str) -> None:
    sheet, *layers = (QgsVectorLayer(f"{result}|layername={name}") for name in ("sheet", "rooms", "regions"))
    layers[0].setOpacity(0)  # for its labels: the regions show the same floors
    plan = QgsRasterLayer(str(result.parent / next(sheet.getFeatures())["picture"]))
    settings, extent = QgsMapSettings(), plan.extent()
    settings.setLayers([*layers, plan])
    settings.setOutputSize(QSize(WIDTH, round(WIDTH * extent.height() / extent.width())))
    settings.setExtent(extent)
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    job.renderedImage().save(picture)


application = QgsApplication([], False)
application.initQgis()
draw(Path(sys.argv[1]), sys.argv[2])
application.exitQgis()
