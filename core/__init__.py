"""Everything that computes. Nothing here imports QGIS."""
