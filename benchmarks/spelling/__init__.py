"""Benchmarks of the spelling corrector. docs/spelling.md has their results."""
