"""The algorithms of `core.commands` in QGIS Processing. This half imports only qgis and the standard library."""
