"""The ways in which joint targets reach motors."""
