"""These benchmarks measure the spelling corrector. docs/spelling.md has their results."""
