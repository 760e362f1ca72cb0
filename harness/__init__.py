"""What the tests and the benchmarks share: real workers on real Kafka, made-up posts, and long scenarios."""
