"""The bill and the price list as workbooks."""
