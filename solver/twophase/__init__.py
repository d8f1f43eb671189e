"""Kociemba's two-phase search, for the fewest turns or the least time on a rig."""
