"""Posts, labels, vocabulary entries, refusals and limits, as plain data."""
