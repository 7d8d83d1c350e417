"""What changed between two surveys of one wall.

`placement` lays the later survey on the earlier one by their decay, with `offset` and `turning`.
`comparison` names each pixel's change, where `appearance` agrees that the wall looks different, and
`cracks` does so for lines. `tables` has the figures, and `stored` keeps all in the change map.
"""
