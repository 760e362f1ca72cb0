"""This package defines posts, labels, vocabulary entries, refusals and limits, as data with no I/O."""
