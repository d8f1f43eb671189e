"""Colour classification: RGB samples in, a cost for each sample and each of six colours out."""
