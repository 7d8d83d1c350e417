"""Class maps in, figures out: accuracy, combination, quantities and change."""
