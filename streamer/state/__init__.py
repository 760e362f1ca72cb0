"""The labels and the vocabulary as rows, and what is derived from them. The same code serves with and without Kafka."""
