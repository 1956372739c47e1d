"""Improving a model that was found on a sample, with one pass over all the rows."""
