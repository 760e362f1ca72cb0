"""What runs the service on one machine with nothing else set up: a Kafka node, and a feed to play."""
