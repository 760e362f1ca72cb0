"""The Faust app."""
