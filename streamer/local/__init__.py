"""This package runs Kafka and a sample feed on one machine, so that the service can be tried with no other set-up."""
