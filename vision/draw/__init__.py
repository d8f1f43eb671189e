"""Drawing: cube colours in, synthetic frames out; or detections in, annotated frames out."""
