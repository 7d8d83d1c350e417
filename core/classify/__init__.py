"""Classifiers that learn from example polygons."""
