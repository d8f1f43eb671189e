"""Give each sample a cost for each of the six colours."""
