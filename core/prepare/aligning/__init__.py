"""Laying a later photo on an earlier one, in place and in light.

`first_guess` finds a perspective from features or from clicked points. `registration` refines it
with `local_shifts` and `bending`, and `rivals` checks that no other place fits as well.
`relighting` then matches the light.
"""
