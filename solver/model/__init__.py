"""The cube: its geometry, moves, colours and pieces, and what makes a state legal."""
