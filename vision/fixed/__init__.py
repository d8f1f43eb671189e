"""Fixed cameras: where the cube is in their frames, and what always covers it."""
