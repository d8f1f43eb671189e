"""Output, questions, drawings and windows."""
