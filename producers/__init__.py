"""Files and app stores into Kafka."""
