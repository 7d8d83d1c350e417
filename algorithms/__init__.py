"""Everything that imports QGIS: the provider, and one file for each algorithm."""
