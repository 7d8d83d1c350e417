"""What the algorithms share: parameters, reading inputs, writing and styling outputs."""
