"""Read the stack puzzle's cubes, whose faces are each one colour."""
