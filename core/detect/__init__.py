"""Finding cracks and growth without examples."""
