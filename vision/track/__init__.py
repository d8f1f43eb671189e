"""Tracking: video frames in, a fused `FaceObservation` for each face that comes into view out."""
