"""Outlines along pixel edges, made smooth so that neighbours still fit and every area stays.

1. `pinches` joins pixels that hang on to their patch by a corner with its outline.
2. `junctions` finds the points at which three regions meet, in all outlines of the map.
3. `borders` cuts the rings there. A border between two neighbours is then taken only once.
4. `simplifying` leaves out most corners of each border, and `fitting` moves the others a little,
   so that as much area lies on either side of it as before.
5. `crossings` finds where two borders now cut each other. There they get corners back.
6. `touching` parts the few corners at which a polygon still touches itself.

`smoother` runs these steps on any number of polygons, batch by batch.
"""
