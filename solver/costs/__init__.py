"""What turns cost on a rig, for the searches and the motion planner."""
