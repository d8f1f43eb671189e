"""The 2x2, which is small enough to be solved exactly."""
