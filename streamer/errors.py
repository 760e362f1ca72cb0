"""The error that a user can put right."""


class StreamerError(Exception):
    """Something is wrong with the input or the set-up. The message names the cause; commands print it as one line."""
