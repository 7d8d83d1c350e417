"""A plate as plain data: what stands where on which page. `qgis_io` turns that into a layout."""
