"""Image files in and out: the one reader and the one writer."""
