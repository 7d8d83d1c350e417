"""The steps of the panel, one in each file."""
