"""A generated façade whose decay is known to the pixel."""
