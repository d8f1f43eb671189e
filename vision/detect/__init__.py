"""Find the faces in one frame, and sample their stickers."""
