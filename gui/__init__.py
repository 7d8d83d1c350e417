"""The panel and its map tools. Only `launcher` is loaded with QGIS, and none by qgis_process."""
