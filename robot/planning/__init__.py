"""Shortest paths through a mechanism's states: to solve, to scan and to re-orient."""
