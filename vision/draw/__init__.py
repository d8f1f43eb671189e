"""Render simulated frames, and draw overlays on real ones."""
