"""Face detection: one `Frame` in, a `FaceDetection` for each of one or three faces out."""
