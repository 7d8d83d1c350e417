"""Drawings to hand in: a map reduced for paper, and DXF."""
