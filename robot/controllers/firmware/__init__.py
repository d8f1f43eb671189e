"""cuberig's own firmware, on an Arduino with the motors on its pins."""
