"""From observed faces to one cube, a choice of cubes, or a refusal."""
