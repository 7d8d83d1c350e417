"""A change between two campaigns as a report, a plate and a DXF. `figures` has what they share."""
