"""A rig's own cameras: scanning with them, teaching them, and their stand-ins."""
