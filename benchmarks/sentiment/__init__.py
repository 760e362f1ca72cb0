"""These benchmarks measure the sentiment model. Each runs as `python -m benchmarks.sentiment.NAME --data DIR`."""
