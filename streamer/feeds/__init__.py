"""Files and wire formats in, events out."""
