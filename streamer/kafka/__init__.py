"""Reading from and writing to Kafka: clients, topics, batches, commits and changelogs."""
