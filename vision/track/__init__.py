"""Follow a face from frame to frame."""
