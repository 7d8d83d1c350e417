"""Class maps: their legend, their clean-up, and what is measured on them."""
