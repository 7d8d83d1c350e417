"""An AutoCAD 2004 DXF with layers, closed outlines, patterned hatches, text and a photo.

Fill a `Drawing` and call its `write`. `tags` has the file's syntax, `skeleton` what every drawing
must hold, and `drawing` our own entities. Autodesk's "DXF Reference" describes the format.
"""

from .content import Label, Layer, Polyline, Underlay, class_layer
from .drawing import Drawing
from .skeleton import INSUNITS

__all__ = ["INSUNITS", "Drawing", "Label", "Layer", "Polyline", "Underlay", "class_layer"]
