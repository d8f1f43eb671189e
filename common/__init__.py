"""What every other package needs. It imports nothing of ours."""

__version__ = "0.1.0"
