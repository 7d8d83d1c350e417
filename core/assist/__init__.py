"""Help with drawing by hand: a patch outlined from clicks, and a crack traced between its ends."""
