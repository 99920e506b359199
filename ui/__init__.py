"""The toolbar and the review panel. This half imports only qgis and the standard library."""
