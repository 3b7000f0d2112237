"""One database for all services: its tables, migrations and the few queries that services share."""
