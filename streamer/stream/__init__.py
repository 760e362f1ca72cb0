"""The Faust app: agents, tables, and Kafka in and out."""
