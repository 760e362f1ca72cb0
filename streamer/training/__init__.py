"""Fitting models, evaluating them, and the methods of the two papers. Nothing here runs in a worker."""
