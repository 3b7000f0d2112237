"""Events: written to an outbox, carried in process or by RabbitMQ, handled by one loop."""
