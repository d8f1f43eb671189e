"""Read moves, states and goals as people type them."""
