"""The stack puzzle's jobs."""
