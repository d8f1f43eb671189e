"""Tracking: video frames in, a fused `FaceObservation` for each face that is held steady out."""
