"""What every other package needs. It imports nothing of ours."""
